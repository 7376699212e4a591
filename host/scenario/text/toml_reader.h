// The one place that knows the TOML library.
#pragma once

#include <memory>

#include "host/scenario/text/document.h"

namespace droves::loader {

/// Reads TOML 1.1. Throws an InputError at the first fault in the syntax.
Value read_toml(const std::shared_ptr<const Source>& source);

}  // namespace droves::loader
