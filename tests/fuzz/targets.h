// The readers of what users bring, each as a function of any bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace droves::fuzz {

enum class Outcome : unsigned char {
  Refused,  ///< With an InputError, or for want of memory.
  Read,     ///< And no more, since it is too large to run or has no place in a world.
  Ran,      ///< The reference and `cpu` agreed on it.
};

struct Target {
  std::string_view name;
  /// Any exception is a fault.
  Outcome (*read)(std::string_view input);
  /// Inputs to start from, made of the project's own files.
  std::vector<std::string> (*seeds)();
};

/// Throws std::invalid_argument if there is none.
const Target& target_named(std::string_view name);

}  // namespace droves::fuzz
