// What `explain --life` prints, for people or as JSON.
#pragma once

#include <string>

#include "host/studio/life.h"

namespace droves::cli {

// The life must have begun.
std::string biography_text(const Life& life);
std::string biography_json(const Life& life);

}  // namespace droves::cli
