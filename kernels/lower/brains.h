// Lowers the three types of brain: utility, behaviour tree and GOAP. Every action is evaluated on
// every row, and masks replace branches.
#pragma once

#include "kernels/lower/running_action.h"

namespace droves::kernels {

/// An agent that decides where its scope is used.
struct Thinker {
  Scope scope;
  bool lost_seat = false;  ///< It decides again, without actions that take a "decision" seat.

  Value may_choose(uint32_t action) const;
  /// Runs `choice`, an action plus 1, where `when` holds. It goes on if it is running already, and
  /// for 0 the agent idles.
  void start_action(Value when, Value choice) const;
};

void think_by_score(const Thinker& thinker);

void think_by_tree(const Thinker& thinker);
/// Moves on where the running action has finished. It does nothing for another type of brain.
void advance_tree(Builder& code, Value finished);

/// GOAP takes two programs, with the search between them.
PlanJob lay_out_planning(const Model& model, Layout& layout, KindId kind);
void prepare_planning(const Thinker& thinker, const PlanJob& job);
void adopt_plans(Builder& code, const PlanJob& job);

}  // namespace droves::kernels
