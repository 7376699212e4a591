// What `explain --life` prints, for people or as JSON.
#pragma once

#include <string>

#include "host/inspect/life.h"

namespace droves {

// The life must have begun.
std::string life_text(const Life& life);
std::string life_json(const Life& life);

}  // namespace droves
