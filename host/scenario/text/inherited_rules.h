// What becomes of the rules in a file that another extends.
#pragma once

#include <vector>

#include "host/scenario/text/document.h"

namespace droves::loader {

/// Prepares for `top` to be laid over `base`. Their `more_rules` add up, unless `top` has `rules`
/// of its own. Warns of the rules and traits that a list in `top` drops.
void inherit_rules(Value& base, Value& top, std::vector<Diagnostic>& warnings);

/// Works each `more_rules` of a whole scenario into its `rules`. Throws an InputError if it cannot.
void apply_more_rules(Value& document);

}  // namespace droves::loader
