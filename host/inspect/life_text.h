// What `explain --life` prints, for people or as JSON.
#pragma once

#include <string>

#include "host/inspect/life.h"

namespace droves {

// The life must have begun.
std::string biography_text(const Life& life);
std::string biography_json(const Life& life);

}  // namespace droves
