// What the simplifier may leave out, and what it may not.
#include "kernels/bytecode/graph.h"

#include <gtest/gtest.h>

#include <cmath>

namespace droves::kernels {
namespace {

/// With this word in every column.
uint32_t worked_out(Value value, uint32_t word) {
  if (value.is_literal()) return value.word;
  const Node& node = value.graph->nodes()[value.word];
  if (node.code == Opcode::Load) return word;
  const auto arg = [&](size_t i) { return whole(worked_out(node.args[i], word)); };
  return compute(node.code, arg(0), arg(1), arg(2), arg(3)).word;
}

TEST(Simplifier, ChecksOnlyWhatCanOverflow) {
  Graph graph;
  const Value var = graph.add({.code = Opcode::Load, .known = Known::Storable});
  const Value anything = graph.add({.code = Opcode::Load, .immediate = 1});
  const auto is_checked = [](Value value) { return !compute(Opcode::NotFinite, value).is_zero(); };
  for (const Value safe : {var + 25.0F, 1.0F - var / 150.0F, var * -0.5F, var * (var < 3.0F),
                           compute(Opcode::Unit, var) * 1e38F})
    EXPECT_FALSE(is_checked(safe)) << safe.word;
  for (const Value unsafe :
       {var + 1e32F, var + var, var * 1.001F, var / 0.5F, var / 0.0F, 1.0F / var, anything * 0.0F,
        compute(Opcode::Unit, anything), select(var, var, anything), var + maths::nan()})
    EXPECT_TRUE(is_checked(unsafe)) << unsafe.word;
  EXPECT_EQ(worked_out(storable(var * -0.5F), 0), 0) << "-0 is never stored";
}

TEST(Simplifier, AsksOfARunOfNumbersAtOnce) {
  Graph graph;
  const Value number = graph.add({.code = Opcode::Load});
  const Value is_even = same(number & whole(1), {});
  const auto is_listed = [](uint32_t i) { return i == 1 || (i >= 3 && i < 100 && i != 50); };
  Value any = kFalse;
  for (uint32_t i = 0; i < 110; ++i) {
    if (is_listed(i)) any = any | (same(number, whole(i)) & is_even);
  }
  for (uint32_t i = 0; i < 110; ++i)
    EXPECT_EQ(worked_out(any, i), is_listed(i) && i % 2 == 0 ? kTrueBits : 0) << i;
  graph.effect(Opcode::Store, 1, any);
  EXPECT_LT(assemble(graph).instructions.size(), 20);
}

TEST(Simplifier, ComparesADistanceByTheLeastSquareThatIsNotNearer) {
  Graph graph;
  const Value squared = graph.add({.code = Opcode::Input, .immediate = kSquaredDistance});
  for (const float bound : {0.1F, 1.0F, 2.2F, 1e9F}) {
    const Value nearer = root(squared) < bound;
    const Node test = graph.nodes()[nearer.word];
    ASSERT_TRUE(test.args[0].is(squared));
    EXPECT_GE(std::sqrt(from_bits(test.args[1].word)), bound);
    EXPECT_LT(std::sqrt(from_bits(test.args[1].word - 1)), bound);
  }
}

}  // namespace
}  // namespace droves::kernels
