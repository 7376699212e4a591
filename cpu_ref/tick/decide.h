// The steps of one agent's decision, so that a trace can watch the very code that decides.
#pragma once

#include "cpu_ref/tick/scope.h"
#include "cpu_ref/trace.h"

namespace droves::ref {

inline const Kind& kind_of(const Scope& scope) { return scope.world.model.kinds[scope.kind]; }

bool is_running(const Scope& scope, uint32_t action);
/// Remembers whether the running action was refused its claim, or its seat at the decision.
void note_refusal(const Scope& scope, bool refused);
Blocker blocker_of(const Scope& scope, uint32_t index);
/// Whether a brain may choose it now.
bool is_available(const Scope& scope, uint32_t action);
/// Makes it the running action, unless it is that already.
void start_action(const Scope& scope, uint32_t action);
/// Ends the running action, if there is one, for want of anything to choose.
Verdict go_idle(const Scope& scope);

/// A decision is these two. The first ends a running action that is not available, and says why.
Blocker drop_failed_action(const Scope& scope);
Verdict decide_for(const Scope& scope);

}  // namespace droves::ref
