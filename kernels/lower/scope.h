// Lowers expressions to bytecode values.
#pragma once

#include <functional>
#include <vector>

#include "kernels/lower/builder.h"

namespace droves::kernels {

/// Another agent. A ref of 0 is nobody, all of whose values are 0.
struct AgentRef {
  KindId kind = 0;
  Value ref;
};

/// What a sense has found, of whichever kind.
struct SenseHit {
  Value ref;
  Value part;  ///< Of the sense. It may be anything where the ref is 0.

  Value ref_in(uint32_t one_part) const { return only_if(same(part, whole(one_part)), ref); }
};

/// For any part of a sense.
SenseHit hit_of(Builder& code, uint32_t sense);

struct Point {
  Value x;
  Value y;
};

/// The agents that the names in an expression refer to. It is cheap to copy and adjust. A scope
/// named `keys` is for the keys of an action, and so has its target.
struct Scope {
  Builder& code;
  /// Where this holds, the expression is really used, and so is checked.
  Value used = kTrue;
  /// Elsewhere a costly value may come out as anything, for it will be thrown away.
  Value needed = kTrue;
  SenseHit target = {};
  std::vector<AgentRef> targets = {};  ///< The same, by the parts of its sense.
  AgentRef other = {};
  std::optional<Value> squared_to_other = {};  ///< Outside a scan's pair program.
  /// The part of a filter that reads only `other` is computed by the candidate, on itself.
  bool other_is_self = false;
  Value child_index = {};
  Value travel = {};
  bool draws_at_choice = false;
  /// May answer for a whole expression, by having another program compute it, with its low part if
  /// that is asked for.
  std::function<std::optional<Number>(ExprId, bool)> elsewhere = {};
  /// In a child's program: the scope of the caller, on whom the names are read, and what brings a
  /// value across from there.
  const Scope* caller = nullptr;
  std::function<Value(Value)> carry = {};
  /// Inside `around`: the cells for which it is being worked out, whose neighbours are in nearby
  /// rows.
  struct Region {
    Value holds;
    bool is_interior = false;
  };
  std::optional<Region> region = {};
  /// In a metric, an empty aggregate reads as NaN, and this gathers where one was used.
  Value* met_empty = nullptr;

  /// This scope, used only where the condition holds as well.
  Scope where(Value condition) const;
  Scope at_choice() const;

  SubjectKinds subject_kinds() const;
  /// As a float32.
  Value value(ExprId id) const;
  /// With its low part, if its type is extended.
  Number exact(ExprId id) const;
  Number number(ExprId id, bool with_low_part) const {
    return with_low_part ? exact(id) : Number{value(id)};
  }
  Value holds(ExprId expr) const { return kernels::holds(value(expr)); }
  /// 0 and a warning in place of NaN or infinity.
  Value checked(const Formula& formula) const { return checked(value(formula.expr), formula.site); }
  Value checked(Value raw, SiteId site) const;
  Number checked(Number raw, SiteId site) const { return {checked(raw.high, site), raw.low}; }
  Number checked_exact(const Formula& formula) const {
    return checked(exact(formula.expr), formula.site);
  }
  /// This scope, used only where the value is finite. Elsewhere it warns.
  Scope if_writable(Value raw, SiteId site) const;
  /// 0 and a warning in place of NaN.
  Number checked_bound(const Formula& formula) const;
  /// Whole numbers, rounded down but for `duration`. The last two may be inf.
  Value count(const Formula& formula) const { return to_count(checked_exact(formula)); }
  Value count_bound(const Formula& formula) const { return to_count(checked_bound(formula)); }
  Value duration(const Formula& formula) const;
  /// A point in the world. The agent's own coordinate stands in for one that is not finite.
  Point point(const std::array<Formula, 2>& to) const;

  Value field(Role role, uint32_t index = 0, Subject subject = {}) const;
  /// A field that may have a low part.
  Number number_field(Role role, uint32_t index, Subject subject = {}) const;
  Long id(Subject subject = {}) const;
  Point position(Subject subject = {}) const;
  AgentRef reach(Subject subject) const;
  Value ref_of(const Linked& linked) const;
  /// In the column that `column_of` gives for whichever kind the target is.
  Value of_target(const std::function<ColumnId(const KindLayout&)>& column_of) const;
  Point target_position() const;
  /// Calls `visit` with each var that the statement may write, and this scope where it does.
  void each_slot(const Statement& statement,
                 const std::function<void(uint32_t, const Scope&)>& visit) const;
  /// Whether it writes any.
  Value picks_a_slot(const Statement& statement) const;

  /// One of the engine's own draws for this agent, on this tick.
  Value draw(std::string_view purpose) const { return draw_for(purpose, id()); }
  Value draw_for(std::string_view purpose, Long id) const;
  /// This agent's lottery ticket. The lowest wins.
  Long ticket(std::string_view lottery) const;

  Point offset(Point from, Point to) const;
  Point confined(Point point) const;
  /// What a slot of this agent would hold if it were given this value.
  Number fitted(uint32_t slot, Number value) const;
  Long fitted_world_var(uint32_t index, Long value) const;
};

/// The nearest that a number of this type can hold.
inline Number rounded_for(const NumberType& type, Long value) {
  return type.extended ? split(value) : Number{narrow(value)};
}
inline Value squared(Point offset) { return offset.x * offset.x + offset.y * offset.y; }
inline Point select(Value when, Point yes, Point no) {
  return {select(when, yes.x, no.x), select(when, yes.y, no.y)};
}

// Aggregates: see aggregates.cpp.

/// The float64 value of an aggregate.
struct AggregateValue {
  Long value;   ///< 0 for nobody.
  Value empty;  ///< It is a mean, sd, lowest or highest of nobody.
};

/// Appends the steps that compute every aggregate in the expression.
void lower_aggregates(LoweredModel& lowered, ExprId expr, Stage& stage);

/// Reads a computed aggregate. In the world's scope, it also warns of members' bad values.
AggregateValue read_aggregate(const Scope& scope, uint32_t index);

}  // namespace droves::kernels
