// Works out, from `was`, what a later version of a scenario has renamed.
#pragma once

#include "model/model.h"

namespace droves {

/// The earlier model, with the names that the later one has for its params, kinds, vars, genes,
/// labels, actions and links. All keep their places, so its lists may no longer be in name order.
/// A thing whose name has gone to another is called "NAME (old)".
Model with_later_names(const Model& earlier, const Model& later);

}  // namespace droves
