// An agent's running action as Decide, Move and Act all see it, and the counters and events that
// record what happens to it.
#pragma once

#include "kernels/lower/scope.h"

namespace droves::kernels {

inline Value status_word(Status status) { return whole(static_cast<uint32_t>(status)); }

class RunningAction {
 public:
  using Filter = std::function<bool(const Action&)>;

  explicit RunningAction(Builder& code) : code_(code) {}

  Value get(Role role, uint32_t index = 0) const { return code_.get(code_.column(role, index)); }
  void set_if(Value when, Role role, Value value, uint32_t index = 0) const {
    code_.set_if(when, code_.column(role, index), value);
  }

  Value has(Status status) const { return same(get(Role::Status), status_word(status)); }
  /// No action is `Finished` when Decide begins, nor is one asked about once it is.
  Value running() const { return nonzero(get(Role::Status)); }
  Value runs(uint32_t action) const { return same(action_number(), whole(action + 1)); }
  Value runs_any(const Filter& counts) const;
  Value seated() const { return nonzero(get(Role::Seated)); }
  /// Whether walls leave a path to within reach of its goal.
  /// It is worked out only if the action is running, or is otherwise free to begin.
  Value has_path(uint32_t action) const;
  /// By its `keep` where it has begun, and elsewhere by its `when`.
  Value is_allowed(uint32_t action, Value begun) const;
  /// Whether it is allowed, has a path and has cooled down.
  Value is_open(uint32_t action, Value begun) const;
  /// Whether it was refused last time, and would be again.
  Value is_held_back(uint32_t action) const;
  /// Where it is running: remembers whether it got its claim, or its seat at the decision.
  void note_refusal(uint32_t action, Value won, Value lost) const;
  /// Whether it has a target, if it needs one.
  Value has_target(uint32_t action) const;
  /// Whether the running action needs a target, and has none.
  Value lacks_target() const;

  /// The scope of an action's keys.
  Scope keys(uint32_t action) const { return scope_of(action, kTrue, target_ref(action)); }
  /// Those of all actions, each used where it is running and `when` holds. Elsewhere it has no
  /// target. Make them before any statement can change what they depend on.
  std::vector<Scope> running_keys(Value when = kTrue) const;
  /// Of the running action's target, if that action counts. Otherwise 0.
  Point target_position(const Filter& counts) const;
  /// Fixes the target of the running action, whose keys these are, where they are used.
  void fix_target(const Scope& keys) const;

  /// Where `when` holds, sets the status and forgets all but the action's name.
  void reset(Value when, Value status) const;

 private:
  /// The running action plus 1, or 0.
  Value action_number() const { return only_if(get(Role::Status), get(Role::Action)); }
  Value is_ready(uint32_t action) const;
  /// If it is running.
  Value has_fixed_target(const Action& action) const;
  Value target_ref(uint32_t action) const;
  Value target_part(uint32_t action) const;
  /// The ref of whichever action is running. Empty if the actions aim at few senses.
  std::optional<Value> running_target() const;
  Scope scope_of(uint32_t action, Value when, Value target) const;

  Builder& code_;
};

// These emit no instructions unless activity is counted or events are watched.

/// Counts for this action, given plus 1, or by default for the last one chosen.
void record(Builder& code, Value when, ActionCounter counter, std::optional<Value> action = {});
/// Counts the result of Decide, given the action that was running before it, plus 1.
void record_decision(Builder& code, Value earlier);
/// Any number of agents may do so at once.
void record_cause(Builder& code, AgentRef dying, uint32_t cause);
void record_emit(const Scope& scope, const Statement& statement);
void record_kill(const Scope& keys, uint32_t cause);
Stage lower_death_records(LoweredModel& lowered);
/// Computes `CommitInfo::most_reports`, once every `record` has been lowered.
void limit_reports(LoweredModel& lowered, KindId kind);

}  // namespace droves::kernels
