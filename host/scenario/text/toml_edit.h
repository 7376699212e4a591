// Changes one value in a TOML file, and leaves every other byte as its author saved it.
#pragma once

#include <string>

#include "host/scenario/scenario_document.h"

namespace droves {

/// The file's bytes with `value` at `path`, in the same encoding and with the same line ends. Keys
/// and value must be ASCII. Throws an InputError that names `file` if it cannot be done.
std::string with_value(const std::string& bytes, const std::string& file, const KeyPath& path,
                       const loader::Value& value);

}  // namespace droves
