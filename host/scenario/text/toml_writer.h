// Writes a document as TOML that reads back to the same values.
#pragma once

#include <string>

#include "host/scenario/text/document.h"

namespace droves::loader {

/// Keys come in order, and comments are gone.
std::string write_toml(const Value& document);

/// One value, on one line.
std::string write_inline(const Value& value);

}  // namespace droves::loader
