// An agent's running action, as Decide, Move and Act all see it.
#pragma once

#include "kernels/rules/scope.h"

namespace droves::kernels {

inline Value status_word(Status status) { return whole(static_cast<uint32_t>(status)); }

class Activity {
 public:
  explicit Activity(Builder& code) : code_(code) {}

  Value get(Field::Role role, uint32_t index = 0) const { return code_.get(column(role, index)); }
  void set_if(Value when, Field::Role role, Value value, uint32_t index = 0) const {
    code_.set_if(when, column(role, index), value);
  }

  Value has(Status status) const { return same(get(Field::Role::Status), status_word(status)); }
  /// No action is `Finished` when Decide begins, nor is one asked about once it is.
  Value running() const { return nonzero(get(Field::Role::Status)); }
  Value runs(uint32_t action) const {
    return running() & same(get(Field::Role::Action), whole(action + 1));
  }
  Value seated() const { return nonzero(get(Field::Role::Seated)); }
  /// Whether walls leave a way to within reach of its goal.
  Value has_way(uint32_t action) const;
  /// Whether an action could be taken up, or has begun and could go on.
  Value is_available(uint32_t action, Value begun) const;

  /// The scope of an action's keys, used where `when` holds. Elsewhere it has no target.
  Scope keys(uint32_t action, Value when) const;
  /// Those of all actions, each used where it is running and `when` holds. Make them before any
  /// statement can change what they depend on.
  std::vector<Scope> running_keys(Value when = kTrue) const;
  /// Holds on to the target of the running action, whose keys these are, where they are used.
  void fix_target(const Scope& keys) const;

  /// Where `when` holds, sets the status and forgets all but the action's name.
  void reset(Value when, Value status) const;

 private:
  ColumnId column(Field::Role role, uint32_t index) const {
    return code_.columns().column(role, index);
  }

  Builder& code_;
};

}  // namespace droves::kernels
