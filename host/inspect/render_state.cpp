#include "host/inspect/render_state.h"

#include <algorithm>
#include <utility>

#include "cpu_ref/edits.h"
#include "host/sim/commands.h"
#include "host/sim/simulation.h"
#include "host/terrain/ground.h"
#include "kernels/interop.h"
#include "model/float_mode.h"

namespace droves {
namespace {

/// The loader puts every plain reading in the pool.
ExprId reading(const Model& model, Form form, uint32_t index = 0) {
  for (ExprId id = 0; id < model.exprs.size(); ++id) {
    const Expr& expr = model.exprs[id];
    if (expr.form == form && expr.index == index && expr.subject == Subject{}) return id;
  }
  return kNoExpr;
}

std::vector<ExprId> look_exprs(const Model& model, const Look& look) {
  std::vector<ExprId> exprs = {reading(model, Form::Slot, kX),
                               reading(model, Form::Slot, kY),
                               reading(model, Form::Slot, kHeading),
                               look.size,
                               look.color[0],
                               look.color[1],
                               look.color[2]};
  if (look.frame != kNoExpr) exprs.push_back(look.frame);
  return exprs;
}

AgentColumns take_agent_columns(Simulation& simulation, KindId kind, bool agents) {
  const auto exprs = look_exprs(simulation.model(), simulation.model().kinds[kind].look);
  AgentColumns group;
  if (!agents) {
    group.device = kernels::DeviceFrame::take(simulation.engine(), kind, exprs);
    if (group.device || !info_of(simulation.backend()).is_gpu) return group;
  }
  Frame frame = simulation.frame(kind, exprs);
  group.ids = std::move(frame.ids);
  auto column = frame.columns.begin();
  for (auto* values : {&group.x, &group.y, &group.heading, &group.size}) values->swap(*column++);
  for (std::vector<float>& channel : group.color) channel.swap(*column++);
  if (column != frame.columns.end()) group.frame.swap(*column);
  return group;
}

void tint_by_value(Simulation& simulation, RenderState& scene) {
  const Model& model = *scene.model;
  bool first = true;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    const std::optional<ExprId> expr = value_expr(model, model.kinds[kind], scene.tint.value);
    std::vector<float>& values = scene.kinds[kind].tint;
    if (expr) values = std::move(simulation.frame(kind, {&*expr, 1}).columns[0]);
    if (values.empty()) continue;
    const auto [low, high] = std::ranges::minmax(values);
    scene.lowest_tint = first ? low : std::min(low, scene.lowest_tint);
    scene.highest_tint = first ? high : std::max(high, scene.highest_tint);
    first = false;
  }
}

// No expression gives an action that has finished, so this reads the state.
void tint_by_action(Simulation& simulation, RenderState& scene) {
  const Model& model = *scene.model;
  const WorldState state = simulation.state();
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    const std::vector<Field> fields = fields_of(model, model.kinds[kind]);
    for (size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].role != Field::Role::Action) continue;
      const std::vector<uint32_t>& actions = state.kinds[kind].columns[i];
      scene.kinds[kind].tint.assign(actions.begin(), actions.end());
    }
  }
}

void take_sky(Simulation& simulation, RenderState& scene) {
  const Model& model = *scene.model;
  const WorldState world = without_agents(model, scene.setup, simulation.engine());
  scene.light = maths::unit(ref::world_value(model, world, model.world.light));
  scene.rain = maths::unit(ref::world_value(model, world, model.world.rain));
}

/// A copy, if they can change.
std::shared_ptr<const Table> walls_of(Simulation& simulation) {
  const Model& model = simulation.model();
  if (!model.terrain || !model.terrain->walls) return nullptr;
  const uint32_t table = *model.terrain->walls;
  return model.tables[table].is_dynamic
             ? std::make_shared<const Table>(simulation.engine().table(0, table))
             : simulation.setup().ground->walls;
}

}  // namespace

RenderState take_render_state(Simulation& simulation, const Tint& tint, bool agents) {
  const FloatMode mode;
  const Model& model = simulation.model();
  RenderState scene = {
      simulation.scenario().model, simulation.setup(), simulation.clock(), {}, {}, tint};
  for (size_t i = 0; i < scene.ground.size(); ++i) {
    scene.ground[i] =
        static_cast<float>(model.exprs.evaluate(model.world.ground[i], scene.setup.params));
  }
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    scene.kinds.push_back(take_agent_columns(simulation, kind, agents));
  }
  take_sky(simulation, scene);
  scene.walls = walls_of(simulation);
  scene.bands = read_bands(simulation.scenario(), scene.setup, simulation.engine(), kMostBanded);
  if (agents && tint.by == Tint::By::Value) tint_by_value(simulation, scene);
  if (agents && tint.by == Tint::By::Action) tint_by_action(simulation, scene);
  return scene;
}

std::vector<std::string> value_names(const Kind& kind) {
  std::vector<std::string> names;
  for (size_t slot = kHeading + 1; slot < kind.slots.size(); ++slot) {
    names.push_back(kind.slots[slot].name);
  }
  for (const Derived& derived : kind.derived) names.push_back(derived.name);
  names.insert(names.end(), {"age", "generation"});
  return names;
}

std::optional<ExprId> value_expr(const Model& model, const Kind& kind, const std::string& name) {
  for (uint32_t slot = 0; slot < kind.slots.size(); ++slot) {
    if (kind.slots[slot].name == name) return reading(model, Form::Slot, slot);
  }
  const auto derived = std::ranges::find(kind.derived, name, &Derived::name);
  if (derived != kind.derived.end()) return derived->expr;
  if (name == "age") return reading(model, Form::Age);
  if (name == "generation") return reading(model, Form::Generation);
  return std::nullopt;
}

}  // namespace droves
