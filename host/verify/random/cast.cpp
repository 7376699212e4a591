#include "host/verify/random/cast.h"

#include <algorithm>
#include <array>
#include <utility>

namespace droves::grammar {
namespace {

Role random_role(Dice& dice, std::string name, int most, bool leads) {
  // Each side of a word of sixteen letters.
  constexpr std::array kLengths = {0, 0, 0, 1, 5, 16, 17, 40};
  Role role{.name = std::move(name), .most = most};
  role.is_open = leads || dice.percent(75);
  const bool grows = role.is_open && dice.percent(50);
  role.start = grows ? dice.between(leads ? 2 : 0, 6) : dice.between(most / 2, most);
  role.letters = dice.pick(kLengths);
  role.genes = numbered("g", dice.between(0, 2));
  role.vars = numbered("v", dice.between(1, 3));
  role.derived = numbered("d", dice.between(0, 2));
  role.actions = numbered("a", leads || dice.percent(60) ? dice.between(1, 5) : 0);
  role.brain = Grammar().expand("@{utility|utility|goap|tree}", dice);
  role.has_roster = dice.percent(8);
  return role;
}

void tie_together(Dice& dice, Cast& cast) {
  const bool has_turf = dice.percent(45);
  for (Role& role : cast) {
    role.has_ties = true;
    role.has_turf = has_turf;
    for (const auto& [name, link] : {std::pair{".pal", &Role::pal}, {".home", &Role::home}}) {
      Role& held = cast[static_cast<size_t>(dice.between(0, static_cast<int>(cast.size()) - 1))];
      role.*link = held.name;
      if (dice.percent(60)) held.crowds.push_back(role.name + name);
    }
  }
}

}  // namespace

Cast random_cast(Dice& dice) {
  // The reference compares all pairs, so few scenarios can afford a crowd.
  const bool crowded = dice.percent(8);
  const int count = dice.between(1, 3);
  Patterns names = numbered("k", count);
  // Births and lotteries go by the kinds' names, so the lead must not always come first.
  std::rotate(names.begin(), names.begin() + dice.between(0, count - 1), names.end());
  Cast cast;
  for (std::string& name : names) {
    const bool leads = cast.empty();
    const int fewest = crowded ? 130 : 20;
    const int most = leads ? dice.between(fewest, crowded ? 280 : 80) : dice.between(1, 20);
    cast.push_back(random_role(dice, std::move(name), most, leads));
  }
  if (dice.percent(65)) tie_together(dice, cast);
  return cast;
}

Cast extras_of(const Cast& cast) {
  Cast extras;
  int most = 0;
  for (const Role& role : cast) most += role.most;
  if (cast.front().has_ties)
    extras.push_back({.name = "t", .most = most, .vars = {"v0"}, .has_ties = true});
  if (cast.front().has_turf)
    extras.push_back({.name = "turf", .most = 49, .vars = {"v0"}, .is_grid = true});
  return extras;
}

Patterns numbered(const std::string& prefix, int count) {
  Patterns names;
  names.reserve(static_cast<size_t>(std::max(count, 0)));
  for (int i = 0; i < count; ++i) names.push_back(prefix + std::to_string(i));
  return names;
}

}  // namespace droves::grammar
