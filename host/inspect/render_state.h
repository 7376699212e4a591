// Copies out of a world all that a renderer needs to draw one frame.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/sim/bands.h"
#include "model/engine.h"

namespace droves {

class Simulation;
namespace kernels {
struct DeviceFrame;
}

struct AgentId {
  std::string kind;
  uint64_t id = 0;
  bool operator==(const AgentId&) const = default;
};

/// What to colour agents by. A kind that has no such value, or no actions, keeps its look.
struct Tint {
  enum class By : uint8_t { Look, Value, Action };

  By by = By::Look;
  std::string value = {};  ///< For `Value`: one of `value_names`.
  bool operator==(const Tint&) const = default;
};

/// One kind's agents, by ascending id. All columns but `frame` and `tint` are as long as `ids`.
struct AgentColumns {
  std::vector<uint64_t> ids;
  std::vector<float> x, y, heading, size;
  std::array<std::vector<float>, 3> color;  ///< As the look gives them: 0..255, not clamped.
  std::vector<float> frame;                 ///< Empty unless the look has several sprites.
  /// The value; or the last action chosen, as its index plus 1, with 0 for none. May be empty.
  std::vector<float> tint;
  /// In place of the columns, on a GPU: x, y, heading, size, red, green, blue and any frame.
  std::shared_ptr<const kernels::DeviceFrame> device;
};

struct RenderState {
  std::shared_ptr<const Model> model;
  Setup setup;
  Clock clock;
  std::array<float, 3> ground = {};  ///< 0..255.
  std::vector<AgentColumns> kinds;   ///< By the model's kinds.
  Tint tint;
  float lowest_tint = 0;  ///< Over all kinds, for `Tint::By::Value`.
  float highest_tint = 0;
  float light = 1;  ///< 0..1, as is `rain`.
  float rain = 0;
  std::vector<Band> bands = {};
  std::shared_ptr<const Table> walls =
      {};  ///< The terrain's own `blocked` now, if it has that key.
};

/// A kind with more agents than this has its bands left out of frames and charts.
inline constexpr uint64_t kMostBanded = 5000;

/// With `agents` false the kinds hold only `device`, which is null but on the `cuda` back end.
/// There, a kind for which the card has no room is copied instead.
RenderState take_render_state(Simulation& simulation, const Tint& tint = {}, bool agents = true);

/// The names that a kind can be coloured or counted by: its genes, vars and derived values, then
/// `age` and `generation`.
std::vector<std::string> value_names(const Kind& kind);

/// For `Engine::frame`: one of `value_names`, or `x`, `y` or `heading`. Empty if there is none.
std::optional<ExprId> value_expr(const Model& model, const Kind& kind, const std::string& name);

}  // namespace droves
