// What an agent senses, what it can do and how it chooses. `kind` is the kind's own table.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// Fills in the model's senses where they lie: a reader may have marked one `counted` already.
void compile_senses(const Section& kind, KindId id);
std::vector<Action> compile_actions(const Section& kind, KindId id);
/// After the actions.
Brain compile_brain(const Section& kind, KindId id);

}  // namespace droves::loader
