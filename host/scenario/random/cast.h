// The kinds of a random scenario. They are settled before any text, so that each can name the
// others.
#pragma once

#include <string>
#include <vector>

#include "host/scenario/random/grammar.h"

namespace droves::generator {

struct Role {
  std::string name;
  int start = 0;
  int most = 0;
  bool is_open = true;  ///< Has births after the start, and so a limit.
  int letters = 0;
  Patterns genes = {};
  Patterns vars = {};  ///< Never empty.
  Patterns derived = {};
  Patterns actions = {};
};

/// The first is open, and has actions.
using Cast = std::vector<Role>;

Cast random_cast(Dice& dice);

/// `prefix` followed by 0, 1, and so on.
Patterns numbered(const std::string& prefix, int count);

}  // namespace droves::generator
