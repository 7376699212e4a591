#include "host/save/codec.h"

#include "host/save/serialise.h"
#include "host/sim/metric_rows.h"
#include "tests/sim/support.h"

namespace droves::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

std::string count_bytes(char count) { return count + "\0\0\0\0\0\0\0"s; }

TEST(Codec, WritesLittleEndianValuesWithNoPadding) {
  EXPECT_EQ(to_bytes(true, uint32_t{0x01020304}, 1.0F), "\1\4\3\2\1\0\0\x80\x3f"s);
  EXPECT_EQ(to_bytes(-2.0), "\0\0\0\0\0\0\0\xc0"s);
  EXPECT_EQ(to_bytes(std::optional<uint8_t>(), std::optional<uint8_t>(7)), "\0\1\7"s);
  EXPECT_EQ(to_bytes(std::map<std::string, uint8_t>{{"ab", 7}}),
            count_bytes(1) + count_bytes(2) + "ab\7");
  EXPECT_EQ(to_bytes(Command{Kill{"ox", {5}}}),
            count_bytes(4) + "kill" + count_bytes(2) + "ox" + count_bytes(1) + count_bytes(5));
  EXPECT_EQ(to_bytes(Command{SetValues{"ox", {5}, {"x"}, {-2.0}}}),
            count_bytes(6) + "values" + count_bytes(2) + "ox" + count_bytes(1) + count_bytes(5) +
                count_bytes(1) + count_bytes(1) + "x" + count_bytes(1) + to_bytes(-2.0));
}

TEST(Codec, StoresAListOfManyBlocksAsItsItemsOneByOne) {
  std::vector<uint32_t> words(40'001);
  std::string expected = "\7" + to_bytes(uint64_t{words.size()});
  for (uint32_t i = 0; i < words.size(); ++i) expected += to_bytes(words[i] = i * 0x9e3779b9U);
  expected += "\1";
  ASSERT_TRUE(to_bytes(uint8_t{7}, words, true) == expected);

  Decoder in(expected);
  EXPECT_EQ(in.next<uint8_t>(), 7);
  EXPECT_TRUE(in.next<std::vector<uint32_t>>() == words);
  EXPECT_TRUE(in.next<bool>());
  EXPECT_THROW(from_bytes<std::vector<uint32_t>>(expected.substr(1, expected.size() - 3)),
               MachineError);
}

TEST(Codec, ReadsBackEveryCommandAndRefusesEveryTruncation) {
  const Genome genome = {"ox", {{"pace", 2.5F}}, "ACGT"};
  const std::vector<Command> commands = {
      SetParam{"gain", 0.1},
      Reseed{7},
      DropAgent{genome, 1, 2},
      RemoveAgent{"ox", 3},
      Populate{genome, 4},
      ChangeScenario{"text", {{"gain", 0.2}}},
      Order{"ox", 5, "graze", {{"fat", 0.3}, {"foe.wolf", 0x1p40 + 1}}},
      SetVar{"gold", 6},
      SetValue{"ox", 8, "fat", 9},
      SetValues{"ox", {16, 17}, {"fat", "x"}, {0.1, 18, 19, 20}},
      MoveAgent{"ox", 10, 11, 12},
      Spawn{"ox", {{"x", 13}}, "TT"},
      Kill{"ox", {14, 15}},
      Gap{}};
  ASSERT_EQ(commands.size(), std::variant_size_v<Command>);
  const std::string bytes = to_bytes(commands);
  EXPECT_EQ(from_bytes<std::vector<Command>>(bytes), commands);
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(from_bytes<std::vector<Command>>(bytes.substr(0, size)), MachineError) << size;
}

TEST(Codec, RefusesANameThatComesTwice) {
  const std::vector<std::pair<std::string, double>> twins = {{"a", 1}, {"a", 2}};
  EXPECT_THROW(from_bytes<Overrides>(to_bytes(twins)), MachineError);
}

void add_to(int& sum, const int& later) { sum += later; }

TEST(HalvingSeries, MergesNeighboursWhenItIsFull) {
  HalvingSeries<int, 4, add_to> sums;
  for (const int value : {1, 2, 3, 4}) sums.add(value);
  EXPECT_THAT(sums.buckets, ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(sums.closed_buckets(), ElementsAre(1 + 2, 3 + 4));
  for (const int value : {5, 6, 7, 8, 9}) sums.add(value);
  EXPECT_THAT(sums.buckets, ElementsAre(1 + 2 + 3 + 4, 5 + 6 + 7 + 8, 9));
  EXPECT_THAT(sums.closed_buckets(), ElementsAre(10, 26));
}

}  // namespace
}  // namespace droves::test
