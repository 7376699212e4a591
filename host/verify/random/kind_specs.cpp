#include "host/verify/random/kind_specs.h"

#include <algorithm>
#include <array>
#include <utility>

namespace droves::grammar {
namespace {

KindSpec random_kind_spec(Rng& rng, std::string name, int most, bool leads) {
  // Each side of a word of sixteen letters.
  constexpr std::array kLengths = {0, 0, 0, 1, 5, 16, 17, 40};
  KindSpec spec{.name = std::move(name), .most = most};
  spec.is_open = leads || rng.percent(75);
  const bool grows = spec.is_open && rng.percent(50);
  spec.start = grows ? rng.between(leads ? 2 : 0, 6) : rng.between(most / 2, most);
  spec.letters = rng.pick(kLengths);
  spec.genes = numbered("g", rng.between(0, 2));
  spec.vars = numbered("v", rng.between(1, 3));
  spec.derived = numbered("d", rng.between(0, 2));
  spec.actions = numbered("a", leads || rng.percent(60) ? rng.between(1, 5) : 0);
  spec.brain = Grammar().expand("@{utility|utility|goap|tree}", rng);
  spec.has_roster = rng.percent(8);
  return spec;
}

void link_kinds(Rng& rng, KindSpecs& kinds) {
  const bool has_turf = rng.percent(45);
  for (KindSpec& spec : kinds) {
    spec.has_links = true;
    spec.has_turf = has_turf;
    for (const auto& [name, link] :
         {std::pair{".pal", &KindSpec::pal}, {".home", &KindSpec::home}}) {
      KindSpec& held =
          kinds[static_cast<size_t>(rng.between(0, static_cast<int>(kinds.size()) - 1))];
      spec.*link = held.name;
      if (rng.percent(60)) held.incoming_links.push_back(spec.name + name);
    }
  }
}

}  // namespace

KindSpecs random_kind_specs(Rng& rng) {
  // The reference compares all pairs, so few scenarios can afford a crowd.
  const bool crowded = rng.percent(8);
  const int count = rng.between(1, 3);
  Patterns names = numbered("k", count);
  // Births and lotteries go by the kinds' names, so the first kind's name must not always sort
  // first.
  std::rotate(names.begin(), names.begin() + rng.between(0, count - 1), names.end());
  KindSpecs kinds;
  for (std::string& name : names) {
    const bool leads = kinds.empty();
    const int fewest = crowded ? 130 : 20;
    const int most = leads ? rng.between(fewest, crowded ? 280 : 80) : rng.between(1, 20);
    kinds.push_back(random_kind_spec(rng, std::move(name), most, leads));
  }
  if (rng.percent(65)) link_kinds(rng, kinds);
  if (rng.percent(30)) {
    for (KindSpec& spec : kinds) spec.has_moss = true;
    kinds[static_cast<size_t>(rng.between(0, count - 1))].occupies_moss = rng.percent(70);
  }
  return kinds;
}

KindSpecs extras_of(const KindSpecs& kinds) {
  KindSpecs extras;
  int most = 0;
  for (const KindSpec& spec : kinds) most += spec.most;
  if (kinds.front().has_links)
    extras.push_back({.name = "t", .most = most, .vars = {"v0"}, .has_links = true});
  if (kinds.front().has_turf)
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
