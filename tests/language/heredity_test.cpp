// Genes and DNA.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Heredity);

/// Two thousand parents, each of which leaves one child on each tick and dies.
std::string generations(const std::string& keys) {
  return "[kinds.dot]\nstart = 2000\nrules = [{ do = ['breed()', 'die()'] }]\n" + keys;
}

TEST_P(Heredity, AGeneIsInheritedAndNotDrawnAgain) {
  auto run = start(generations("genes.pace.start = 'random()'"));
  const Values parents = run.all("dot", "pace");
  EXPECT_GT(distinct(parents), 1900U);
  EXPECT_EQ(run.tick(2).all("dot", "pace"), parents);
}

TEST_P(Heredity, WithItsChanceAGeneStepsUpOrDown) {
  auto run = start(generations("genes.pace = { start = 1, chance = 0.3, step = 0.25 }"));
  EXPECT_EQ(run.all("dot", "pace"), Values(2000, 1));
  const Values paces = run.tick().all("dot", "pace");
  EXPECT_THAT(paces, Each(testing::AnyOf(0.75, 1, 1.25)));
  EXPECT_THAT(how_many(paces, 0.75), AsByChance(0.15, 2000));
  EXPECT_THAT(how_many(paces, 1.25), AsByChance(0.15, 2000));
}

TEST_P(Heredity, GenesMutateIndependently) {
  auto run = start(generations(R"toml(
    genes.pace = { start = 0, chance = 0.5, step = 1 }
    genes.size = { start = 0, chance = 0.5, step = 1 }
    derived.agreement = "pace * size"
  )toml"));
  const Values agreement = run.tick().all("dot", "agreement");
  EXPECT_THAT(how_many(agreement, 1), AsByChance(0.125, 2000));
  EXPECT_THAT(how_many(agreement, -1), AsByChance(0.125, 2000));
}

TEST_P(Heredity, AMutationStaysWithinBounds) {
  auto run =
      start(generations("genes.pace = { start = 1, chance = 1, step = 5, min = 0, max = 3 }"));
  const Values paces = run.tick().all("dot", "pace");
  EXPECT_THAT(paces, Each(testing::AnyOf(0, 3)));
  EXPECT_THAT(how_many(paces, 3), AsByChance(0.5, 2000));
}

TEST_P(Heredity, AGeneIsReadOnly) {
  const std::string rule = "\nkinds.dot.rules = [{ do = 'pace += 1' }]";
  EXPECT_NO_THROW(start("kinds.dot.vars.pace.start = 1" + rule));
  EXPECT_THROW(start("kinds.dot.genes.pace.start = 1" + rule), InputError);
}

TEST_P(Heredity, ASpawnStartsAfreshEvenFromItsOwnKind) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    genes.pace = { start = "10 + id", chance = 1, step = 0.5 }
    dna = { start = "CC", mutation = 1 }
    rules = [{ do = ["shift_dna(0, 1)", "spawn(dot)"] }]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "pace"), ElementsAre(10, 11));
  EXPECT_THAT(run.dna("dot"), ElementsAre("GC", "CC"));
}

TEST_P(Heredity, DnaIsAllAUnlessGiven) {
  EXPECT_THAT(start("kinds.dot = { start = 1, dna.length = 5 }").dna("dot"), ElementsAre("AAAAA"));
}

TEST_P(Heredity, RandomDnaIsDrawnLetterByLetterAndThenInherited) {
  auto run = start(generations(R"toml(
    dna = { length = 20, start = "random" }
    derived = { last = "dna(19)", words_agree = "dna(0) == dna(16)" }
  )toml"));
  for (const int letter : {0, 1, 2, 3})
    EXPECT_THAT(how_many(run.all("dot", "last"), letter), AsByChance(0.25, 2000));
  EXPECT_THAT(how_many(run.all("dot", "words_agree"), 1), AsByChance(0.25, 2000));
  const Names parents = run.dna("dot");
  EXPECT_EQ(run.save_and_resume().tick().dna("dot"), parents);
}

TEST_P(Heredity, LettersAreWorthZeroToThreeAndAddUp) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 4
    dna.start = "ACGTAAAAAAAAAAGTCTAAAAAAAAAAAAAAAG"
    derived = { own = "dna(id)", across = "dna(14, 4)", so_many = "dna(14, id)", all = "dna(0, 34)" }
  )toml");
  EXPECT_THAT(run.all("dot", "own"), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(run.all("dot", "so_many"), ElementsAre(0, 2, 5, 6));
  EXPECT_EQ(run.first("dot", "across"), 2 + 3 + 1 + 3);
  EXPECT_EQ(run.first("dot", "all"), 6 + 9 + 2);
}

TEST_P(Heredity, EachLetterMutatesOnItsOwnToOneOfTheOtherThree) {
  auto run = start(generations(R"toml(
    dna = { length = 20, mutation = 0.3 }
    derived.letter = "dna(19)"
    derived.both = "dna(0) > 0 and dna(1) > 0"
    derived.words_apart = "dna(0) > 0 and dna(16) > 0"
  )toml"));
  const Values letters = run.tick().all("dot", "letter");
  for (const int to : {1, 2, 3}) EXPECT_THAT(how_many(letters, to), AsByChance(0.1, 2000));
  EXPECT_THAT(how_many(run.all("dot", "both"), 1), AsByChance(0.09, 2000));
  EXPECT_THAT(how_many(run.all("dot", "words_apart"), 1), AsByChance(0.09, 2000));
}

TEST_P(Heredity, AShiftIsClampedSeenAtOnceAndInherited) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    vars.read = 0
    dna.start = "CCCCCCCCCCCCCCCCCC"
    [[kinds.dot.rules]]
    do = ["shift_dna(0, -5)", "shift_dna(15, 5)", "shift_dna(17 + id, 1)", "read = dna(17)", "breed()"]
  )toml");
  EXPECT_EQ(run.tick().dna("dot"), Names(2, "ACCCCCCCCCCCCCCTCG"));
  EXPECT_EQ(run.first("dot", "read"), 2);
}

TEST_P(Heredity, AStartValueReadsTheChildsOwnMutatedGenesAndDna) {
  auto run = start(generations(R"toml(
    genes.pace = { start = 1, chance = 1, step = 1 }
    dna = { length = 1, mutation = 1 }
    vars.recorded = "pace + 10 * dna(0)"
    derived.own = "pace + 10 * dna(0)"
  )toml"));
  run.tick();
  EXPECT_EQ(distinct(run.all("dot", "own")), 6U);
  EXPECT_EQ(run.all("dot", "recorded"), run.all("dot", "own"));
}

}  // namespace
}  // namespace droves::language
