// The passes that compile a kind's AI: senses, actions, adverts, and a utility, GOAP or behaviour
// tree brain. `kind` is always the kind's own table.
#pragma once

#include <span>

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// Fills in the model's senses in place, since an expression may already have marked one `counted`.
void compile_senses(const Section& kind, KindId id);
/// Sets `Sense::picks`, once all that can read a sense has been compiled.
void find_picking_senses(Context& context, KindId id);
std::vector<Action> compile_actions(const Section& kind, KindId id);
/// Call it after the actions are compiled.
Brain compile_brain(const Section& kind, KindId id);

/// Call it once the action has its `begin` and `lasts`. `section` is its own table.
void add_undo(const Section& section, Action& action);
/// Adds the action's `relief` to its finish and its considerations. `section` is its own table.
void add_relief(const Section& section, Action& action);
/// Reports the errors in a brain's `needs`, whether or not they are used.
void check_needs(const Section& kind);
/// Gives the sense of each advert for this kind its filter and score. Call it after the brain.
void compile_advert_senses(const Section& kind);

/// `kind` is in the scope of its brain, and each of `actions` is in its own scope.
void compile_goals(const Section& kind, std::span<const Section> actions, Brain& brain);

/// `kind` is in the scope of its brain. Every node is checked, whether or not it is used.
void compile_tree(const Section& kind, Brain& brain);

}  // namespace droves::loader
