// Chooses the kinds of a random scenario before any text is written, so that each can name the
// others.
#pragma once

#include <string>
#include <vector>

#include "host/verify/random/grammar.h"

namespace droves::grammar {

struct KindSpec {
  std::string name;
  int start = 0;
  int most = 0;
  bool is_open = true;  ///< Has births after the start, and so a limit.
  int letters = 0;
  Patterns genes = {};
  Patterns vars = {};  ///< Never empty.
  Patterns derived = {};
  Patterns actions = {};
  std::string brain = {};
  bool has_roster = false;
  bool is_grid = false;
  bool has_moss = false;  ///< A grid that nobody senses, and so may be a stencil.
  bool occupies_moss = false;

  // The rest are for a kind with links. It has the trait "t": `job`, `skill`, `bag` and the links
  // `mate`, `foe` and `ward`, of which the last two hold any kind with that trait.
  bool has_links = false;
  std::string pal = {};  ///< The kinds of its plain link of this name, and of its limited one.
  std::string home = {};
  Patterns incoming_links =
      {};  ///< The links that point at it, each of which it gathers as `from0` and so on.
  bool has_turf = false;
};

/// The first is open, and has actions.
using KindSpecs = std::vector<KindSpec>;

KindSpecs random_kind_specs(Rng& rng);
/// What else a sense or an aggregate may name: the trait and the grid, if the scenario has them.
KindSpecs extras_of(const KindSpecs& kinds);

/// `prefix` followed by 0, 1, and so on.
Patterns numbered(const std::string& prefix, int count);

}  // namespace droves::grammar
