// How one scenario is laid over another.
#pragma once

#include "host/scenario/text/document.h"

namespace droves::loader {

/// Rewrites a param `side = 50` as `side = { value = 50 }`, and a var or gene likewise with
/// `start`. So a file that gives one a new value keeps the bounds of the file that it extends.
void expand_shorthand(Value& document);

/// Tables merge key by key; anything else in `top` replaces what `base` has.
void merge_over(Value& base, Value top);

}  // namespace droves::loader
