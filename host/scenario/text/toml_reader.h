// The one place that knows the TOML library.
#pragma once

#include <memory>
#include <string_view>

#include "host/scenario/text/document.h"

namespace droves::loader {

/// Throws an InputError at the first fault in the syntax.
Value read_toml(const std::shared_ptr<const Source>& source);

/// The length of the comment or string that starts the text; 1 if neither does.
size_t opaque_length(std::string_view text);

}  // namespace droves::loader
