// Turns a kind's agents into the buffer of a MultiMesh that has colours.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "bindings/godot/native/variant.h"
#include "droves.hpp"

namespace godot {

/// It keeps its working space from call to call.
class Looks {
 public:
  enum class Space : uint8_t { Plane, Ground };

  /// What a kept frame needs besides positions and headings.
  static constexpr std::array kColumns = {"look.size", "look.red", "look.green", "look.blue"};

  /// With a blend it reads the kept frame, and otherwise the world as it is. On the `Ground`, which
  /// is for TRANSFORM_3D, the world's y is Godot's z.
  Variant buffer(droves::Sim& sim, const char* kind, std::optional<float> blend, Space space,
                 bool turns);

 private:
  std::vector<float> x_, y_, heading_, size_, red_, green_, blue_;
};

}  // namespace godot
