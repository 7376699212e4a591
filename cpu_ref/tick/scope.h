// Evaluates expressions by walking their trees.
#pragma once

#include <map>
#include <optional>

#include "cpu_ref/tick/world.h"

namespace droves::ref {

/// The current agent, and the agents that the names in an expression refer to. A scope named `keys`
/// is for the keys of an action, and so has its target.
struct Scope {
  World& world;
  KindId kind = 0;
  Agent* self = nullptr;  ///< Null in the world's own rules and in metrics.
  const Agent* other = nullptr;
  const Agent* target = nullptr;
  KindId target_kind = 0;
  KindId other_kind = 0;
  bool target_is_blank = false;  ///< A plan's later step has no target yet.
  float travel = 0;
  uint32_t child_index = 0;
  Clock draw_clock = world.clock;
  /// Inside an aggregate: the values of the aggregates nested in it.
  const std::map<uint32_t, double>* inner_aggregates = nullptr;
  /// In a metric, an empty aggregate reads as NaN and sets this.
  bool* met_empty = nullptr;

  const Kind& own_kind() const { return world.model.kinds[kind]; }
  uint64_t id() const { return self != nullptr ? self->id : 0; }

  /// Null for nobody.
  const Agent* agent(Subject subject) const;
  const Agent* linked_agent(const Linked& linked) const;
  Reference reference(const Linked& linked) const;
  /// As a float32.
  float value(ExprId id) const;
  /// With its low part, if its type is extended.
  DoubleFloat exact(ExprId id) const;
  /// As precisely as a number of this type can hold it.
  DoubleFloat value_for(const NumberType& type, ExprId id) const {
    return type.extended ? exact(id) : DoubleFloat{value(id)};
  }
  bool holds(ExprId expr) const { return maths::holds(value(expr)); }
  /// 0 and a warning in place of NaN or infinity.
  float checked(const Formula& formula) const;
  DoubleFloat checked(DoubleFloat raw, SiteId site) const;
  DoubleFloat checked_exact(const Formula& formula) const {
    return checked(exact(formula.expr), formula.site);
  }
  /// False, with a warning, for NaN or infinity.
  bool is_writable(double raw, SiteId site) const;
  /// 0 and a warning in place of NaN.
  DoubleFloat checked_bound(const Formula& formula) const;
  /// These are rounded down, but for `duration`, which is rounded up. The last two may be inf.
  uint32_t count(const Formula& formula) const;
  uint32_t count_bound(const Formula& formula) const;
  uint32_t duration(const Formula& formula) const;
  /// A point in the world. The agent's own coordinate stands in for one that is not finite.
  Point point(const std::array<Formula, 2>& to, bool warns = true) const;

  /// The scope of an action's keys. Empty if it needs a target and has none.
  std::optional<Scope> for_action(uint32_t action) const;
  /// This scope, with the draws of the tick on which the running action was chosen.
  Scope at_choice() const;
  /// In the scope of the running action's keys: fixes its target.
  void fix_target() const;
};

/// The kind of a fixed target.
KindId fixed_kind(const Kind& kind, const RunningAction& current);

/// Empty if there are no members, except for a count or a sum.
std::optional<double> evaluate_aggregate(World& world, uint32_t index);

}  // namespace droves::ref
