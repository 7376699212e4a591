// The methods of the class `Droves`. docs/godot.md lists them.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "bindings/godot/native/arguments.h"
#include "bindings/godot/native/looks.h"

namespace godot {

/// A simulation that reads its files through Godot, and so from `res://` and an exported pack too.
struct Instance : droves::Sim {
  Instance();

  std::string error;
  Looks looks;
  std::set<std::string> files;  ///< Those that the last load or update has read.
  std::optional<Variant> last_file;
};

struct Method {
  const char* name;
  Variant (*body)(Instance&, Arguments&);
};

std::span<const Method> methods();

}  // namespace godot
