// Infers the type of every number that a run stores. model/precision.h types expressions from them.
#pragma once

#include "model/model.h"

namespace droves::loader {

/// Fills in the `type` of each param, slot, tally and sense sum of a model that has no faults.
void infer_number_types(Model& model);

}  // namespace droves::loader
