// Merges one scenario over another, as `extends` does, with the rules that it inherits.
#pragma once

#include "host/scenario/text/document.h"

#include <vector>

namespace droves::loader {

/// Rewrites a param `side = 50` as `side = { value = 50 }`, and a var or gene likewise with
/// `start`. So a file that gives one a new value keeps the bounds of the file that it extends.
void expand_shorthand(Value& document);

/// Tables merge key by key; anything else in `top` replaces what `base` has.
void merge_over(Value& base, Value top);

/// Prepares for `top` to be merged over `base`. Their `more_rules` are concatenated, unless `top`
/// has `rules` of its own. Warns of the rules and traits that a list in `top` drops.
void inherit_rules(Value& base, Value& top, std::vector<Diagnostic>& warnings);

/// Folds each `more_rules` of a whole scenario into its `rules`. Throws an InputError if it cannot.
void apply_more_rules(Value& document);

}  // namespace droves::loader
