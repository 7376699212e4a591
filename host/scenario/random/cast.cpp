#include "host/scenario/random/cast.h"

#include <algorithm>
#include <array>
#include <utility>

namespace droves::generator {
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
  return role;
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
  return cast;
}

Patterns numbered(const std::string& prefix, int count) {
  Patterns names;
  names.reserve(static_cast<size_t>(count));
  for (int i = 0; i < count; ++i) names.push_back(prefix + std::to_string(i));
  return names;
}

}  // namespace droves::generator
