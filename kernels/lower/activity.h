// Entries in the books. Each leaves no instruction unless they are kept, or it is news
// that is watched for.
#pragma once

#include "kernels/lower/scope.h"

namespace droves::kernels {

/// Of this action, given plus 1, or of the last one chosen.
void record(Builder& code, Value when, ActionCounter counter, std::optional<Value> action = {});
/// How Decide has left each agent, given the action that was running before it, plus 1.
void record_decision(Builder& code, Value earlier);
/// Any number of agents may do so at once.
void record_cause(Builder& code, AgentRef dying, uint32_t cause);
Stage lower_death_records(const Model& model, LoweredModel& lowered);
/// Works out `CommitInfo::most_reports`, once all the notes have been made.
void limit_reports(LoweredModel& lowered, KindId kind);

}  // namespace droves::kernels
