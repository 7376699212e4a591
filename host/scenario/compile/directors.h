// Directors, written out as vars, metrics and dusk rules. docs/director.md states the rule.
#pragma once

#include <vector>

#include "host/scenario/compile/context.h"
#include "host/scenario/director.h"

namespace droves::loader {

/// Adds each director's vars and metrics to the document, so that any expression can name them.
void declare_directors(Expansion& expansion, Diagnostics& diagnostics);

/// Appends the rules. Every kind and the world's rules must have been compiled.
std::vector<Director> compile_directors(Context& context);

}  // namespace droves::loader
