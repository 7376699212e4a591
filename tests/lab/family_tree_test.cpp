// The pruned family tree, against a family worked by hand and against plain counting.
#include "host/inspect/family_tree.h"

#include <gmock/gmock.h>

#include <random>

namespace droves {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

Kinship born_at(uint32_t time, uint64_t id, std::optional<uint64_t> parent = {}) {
  return {id, parent.value_or(0), 0, 0, parent ? 0 : kNoKind, time};
}
Kinship died_at(uint32_t time, uint64_t id) { return {.id = id, .time = time, .death = 1}; }

// 0 has 3 and 4. 3 has 5 and 6. 4 has 7 and dies. 1 dies childless, and 2 stays single.
TEST(FamilyTree, ASmallFamilyByHand) {
  FamilyTree tree({0}, 10);
  for (const Kinship& row : {born_at(10, 0), born_at(10, 1), born_at(10, 2), born_at(11, 3, 0),
                             born_at(12, 4, 0), died_at(12, 0), born_at(13, 5, 3),
                             born_at(13, 6, 3), born_at(13, 7, 4), died_at(13, 1), died_at(14, 4)})
    tree.add(row);
  EXPECT_EQ(tree.members().at(7).parent, 4);
  EXPECT_EQ(tree.members().at(4).death.value().time, 14);

  const FamilyTree::Clades all = tree.clades(3, 14);
  EXPECT_THAT(all.times, ElementsAre(10, 11, 12, 13, 14));
  EXPECT_THAT(all.largest,
              ElementsAre(FieldsAre(0, 0, 10, std::nullopt, ElementsAre(1, 2, 1, 3, 3)),
                          FieldsAre(0, 2, 10, std::nullopt, ElementsAre(1, 1, 1, 1, 1)),
                          FieldsAre(0, 4, 12, 0, ElementsAre(0, 0, 1, 2, 1))));
  EXPECT_THAT(all.extinct, ElementsAre(1, 1, 1, 0, 0));
  EXPECT_EQ(tree.clade_of(all, 0, 7), 2);
  EXPECT_EQ(tree.clade_of(all, 0, 6), 0);

  const FamilyTree::Clades one = tree.clades(1, 14);
  EXPECT_THAT(one.largest.at(0).sizes, ElementsAre(1, 2, 2, 5, 4));
  EXPECT_THAT(one.others, ElementsAre(1, 1, 1, 1, 1));
}

TEST(FamilyTree, StaysAsSmallAsThePopulationAndCountsEveryClade) {
  constexpr uint32_t kLiving = 60;
  constexpr uint32_t kTicks = 3001;
  std::mt19937 random(1);
  FamilyTree tree({0}, 0);
  std::vector<Kinship> births;
  std::vector<uint32_t> ends;
  std::vector<uint64_t> living;
  const auto add = [&](uint32_t time, std::optional<uint64_t> parent) {
    living.push_back(births.size());
    tree.add(births.emplace_back(born_at(time, living.back(), parent)));
    ends.push_back(UINT32_MAX);
  };
  for (uint32_t i = 0; i < kLiving; ++i) add(0, {});
  for (uint32_t time = 1; time <= kTicks; ++time) {
    add(time, living[random() % kLiving]);
    std::swap(living[random() % kLiving], living.back());
    tree.add(died_at(time, living.back()));
    ends[living.back()] = time;
    living.pop_back();
    ASSERT_LT(tree.nodes(), 2 * kLiving);
  }
  EXPECT_TRUE(tree.members().empty());

  // Each agent belongs to the nearest of its ancestors that begins a clade.
  const FamilyTree::Clades all = tree.clades(8, kTicks);
  ASSERT_EQ(all.largest.size(), 8);
  std::vector<size_t> clade_by_id;
  std::vector<std::vector<uint64_t>> sizes(9, std::vector<uint64_t>(all.times.size()));
  for (const Kinship& birth : births) {
    auto clade = static_cast<size_t>(
        std::ranges::find(all.largest, birth.id, &FamilyTree::Clade::id) - all.largest.begin());
    if (clade == 8 && birth.parent_kind != kNoKind) clade = clade_by_id[birth.parent_id];
    clade_by_id.push_back(clade);
    for (size_t i = 0; i < all.times.size(); ++i)
      sizes[clade][i] += birth.time <= all.times[i] && all.times[i] < ends[birth.id] ? 1 : 0;
  }
  for (size_t clade = 0; clade < 8; ++clade) EXPECT_EQ(all.largest[clade].sizes, sizes[clade]);
  for (size_t i = 0; i < all.times.size(); ++i)
    EXPECT_EQ(all.others[i] + all.extinct[i], sizes[8][i]);
}

TEST(FamilyTree, ASpeciesIsKindsThatLeadToEachOther) {
  const Scenario scenario = parse_scenario(R"-(
    kinds.ant = { start = 1, rules = [{ do = "breed()" }] }
    kinds.egg.rules = [{ do = "spawn(hen)" }]
    kinds.feather = {}
    kinds.hen = { start = 1, rules = [{ do = ["spawn(egg)", "spawn(feather)"] }] }
    )-",
                                           "test.toml");
  EXPECT_THAT(species_of(*scenario.model), ElementsAre(ElementsAre(0), ElementsAre(1, 3)));
}

}  // namespace
}  // namespace droves
