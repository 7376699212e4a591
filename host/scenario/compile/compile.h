// From a document to a checked model.
#pragma once

#include "host/scenario/scenario.h"
#include "host/scenario/text/attachments.h"
#include "host/scenario/text/document.h"

namespace droves::loader {

/// All of a scenario but its text. Throws an InputError with every fault.
Scenario compile(const Value& document, Attachments& attachments, const Overrides& overrides);

}  // namespace droves::loader
