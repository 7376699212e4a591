// A short fuzz of each reader, the same on every run. scripts/fuzz does the long one.
#include <gtest/gtest.h>

#include <map>

#include "tests/fuzz/mutator.h"
#include "tests/fuzz/targets.h"

namespace droves::fuzz {
namespace {

void fuzz(std::string_view name, int tries) {
  const Target& target = target_named(name);
  const std::vector<std::string> seeds = target.seeds();
  Mutator mutator(1);
  std::map<Outcome, int> outcomes;
  for (int i = 0; i < tries; ++i) {
    const std::string& seed = seeds[mutator.below(seeds.size())];
    const std::string input = mutator.mutated(seed, seeds[mutator.below(seeds.size())]);
    ASSERT_NO_THROW(++outcomes[target.read(input)]) << testing::PrintToString(input);
  }
  // Inputs that all stopped at the first check, or passed every one, would show little.
  EXPECT_GT(outcomes[Outcome::Ran], tries / 50);
  EXPECT_GT(outcomes[Outcome::Refused], tries / 50);
}

TEST(Fuzz, Expressions) { fuzz("expression", 1500); }
TEST(Fuzz, Scenarios) { fuzz("scenario", 600); }
TEST(Fuzz, Snapshots) { fuzz("snapshot", 300); }
TEST(Fuzz, Agents) { fuzz("agent", 600); }
TEST(Fuzz, Maps) { fuzz("map", 300); }
TEST(Fuzz, EditorMaps) { fuzz("editor", 600); }

}  // namespace
}  // namespace droves::fuzz
