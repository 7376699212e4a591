// What `explain` prints, for people or as JSON.
#pragma once

#include <string>

#include "host/studio/explain.h"

namespace droves::cli {

std::string explanation_text(const Explanation& explanation);
std::string explanation_json(const Explanation& explanation);

}  // namespace droves::cli
