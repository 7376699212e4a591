// The passes that compile a kind's AI: senses, actions, adverts, and a utility, GOAP or behaviour
// tree brain. `kind` is always the kind's own table.
#pragma once

#include <span>

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// Fills in the model's senses where they lie: a reader may have marked one `counted` already.
void compile_senses(const Section& kind, KindId id);
std::vector<Action> compile_actions(const Section& kind, KindId id);
/// After the actions.
Brain compile_brain(const Section& kind, KindId id);

/// Adds the action's `relief` to its finish and its considerations. `section` is its own table.
void add_relief(const Section& section, Action& action);
/// Reports the faults in a brain's `needs`, used or not. `kind` is the kind's own table.
void check_needs(const Section& kind);
/// Gives the senses of the adverts for this kind their filters and scores. After its brain.
void compile_advert_senses(const Section& kind);

/// `kind` is the kind's own table, in the scope of its brain. `actions` are each in their own.
void compile_goals(const Section& kind, std::span<const Section> actions, Brain& brain);

/// `kind` is the kind's own table, in the scope of its brain. Every node is checked, used or not.
void compile_tree(const Section& kind, Brain& brain);

}  // namespace droves::loader
