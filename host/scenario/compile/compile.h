// From a document to a checked model.
#pragma once

#include "host/scenario/report.h"
#include "host/scenario/scenario.h"
#include "host/scenario/text/document.h"

namespace droves::loader {

/// Throws an InputError with every fault. Otherwise leaves the warnings in `report`.
Model compile(const Value& document, const Overrides& overrides, Report& report);

}  // namespace droves::loader
