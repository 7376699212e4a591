// Compiles what a scenario leaves to the game that it runs in, and what it shows to it: `external`
// actions and a kind's `expose`.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// Adds the var `kExternalResult` to each kind that has an external action.
void declare_external_results(Expansion& expansion, Diagnostics& diagnostics);

/// If the action is external, makes it announce itself, and perform until the game ends it. Call it
/// after its `begin`, and before its `undo` and its claim.
void make_external(const Section& section, Action& action);

/// Adds a hidden link for each agent that the kind exposes, and the statements that set them. Call
/// it after the kind's actions and rules.
void compile_exposed(const Section& kind, KindId id);

}  // namespace droves::loader
