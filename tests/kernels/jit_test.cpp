// The CPU's JIT, against the formulas of the bytecode.
#include <gtest/gtest.h>

#include "kernels/bytecode/graph.h"
#include "kernels/cpu/jit/jit.h"
#include "kernels/cpu/jit/lanes.h"

namespace droves::kernels::cpu {
namespace {

using Column = std::vector<uint32_t>;

/// Words on both sides of every edge that some formula has, as floats and as whole numbers.
Column awkward_words() {
  Column words = {1, 2, 31, 32, 0xffffU, 0x1000001U, 0x7fffffffU, 0x80000081U, 0xffffffffU};
  for (const float value : {0.0F, 1e-30F, 0.5F, 1.0F, 2.75F, maths::kPi, 1024.0F, 0x1p30F, 0x1p31F,
                            0x1.8p31F, 0x1p32F, 3e38F, maths::infinity()}) {
    words.insert(words.end(), {to_bits(value), to_bits(-value)});
  }
  return words;
}

/// Runs a program, as machine code, with the inputs in the first columns and its result in the
/// next.
Column run_compiled(const JitProgram& jit, std::vector<Column> columns) {
  const auto rows = static_cast<uint32_t>(columns.front().size());
  columns.emplace_back();
  std::vector<uint32_t*> addresses;
  for (Column& column : columns) {
    column.resize(rows + 16);
    addresses.push_back(column.data());
  }
  std::vector<Register> own(jit.rest.registers);
  std::vector<Source> sources(jit.rest.registers);
  run_rows(jit.routine(), {addresses.data(), {}}, {0, rows}, {own.data(), sources.data()});
  columns.back().resize(rows);
  return columns.back();
}

Value load(Graph& graph, uint32_t column) {
  return graph.add({.code = Opcode::Load, .immediate = column});
}

class Jit : public testing::Test {
  void SetUp() override {
    Graph graph;
    graph.effect(Opcode::Store, 1, -load(graph, 0));
    if (!compile(assemble(graph))) GTEST_SKIP() << "this build or processor only interprets";
  }
};

TEST_F(Jit, EveryInstructionGivesItsFormulasBits) {
  const Column words = awkward_words();
  const size_t count = words.size();
  std::vector<Column> inputs(4);
  for (size_t i = 0; i < count * count * count; ++i) {
    inputs[0].push_back(words[i % count]);
    inputs[1].push_back(words[i / count % count]);
    inputs[2].push_back(words[i / count / count]);
    inputs[3].push_back(words[i * 7 / 3 % count]);
  }
  int tried = 0;
  for (auto code = Opcode{}; code < Opcode::OwnRef;
       code = static_cast<Opcode>(static_cast<int>(code) + 1)) {
    if (!VectorLoop::can_compute(code)) continue;
    ++tried;
    Graph graph;
    graph.effect(
        Opcode::Store, 4,
        graph.add({.code = code,
                   .args = {load(graph, 0), load(graph, 1), load(graph, 2), load(graph, 3)}}));
    const Column results = run_compiled(*compile(assemble(graph)), inputs);
    // Only arithmetic on floats may give another NaN.
    const bool makes_floats = code <= code_of(Op::Unit) || code == Opcode::Shortest;
    for (size_t i = 0; i < results.size(); ++i) {
      const uint32_t expected = compute(code, whole(inputs[0][i]), whole(inputs[1][i]),
                                        whole(inputs[2][i]), whole(inputs[3][i]))
                                    .word;
      if (makes_floats && maths::is_nan(from_bits(expected)) &&
          maths::is_nan(from_bits(results[i])))
        continue;
      ASSERT_EQ(results[i], expected)
          << "instruction " << static_cast<int>(code) << " of " << std::hex << inputs[0][i] << " "
          << inputs[1][i] << " " << inputs[2][i];
    }
  }
  EXPECT_GE(tried, 50);
}

TEST_F(Jit, PicksTheGreaterAsAComparisonWould) {
  const Column words = awkward_words();
  std::vector<Column> inputs(2);
  for (size_t i = 0; i < words.size() * words.size(); ++i) {
    inputs[0].push_back(words[i % words.size()]);
    inputs[1].push_back(words[i / words.size()]);
  }
  Graph graph;
  const Value a = load(graph, 0);
  const Value b = load(graph, 1);
  graph.effect(Opcode::Store, 2, select(a > b, a, b));
  const Column results = run_compiled(*compile(assemble(graph)), inputs);
  for (size_t i = 0; i < results.size(); ++i)
    ASSERT_EQ(results[i], inputs[from_bits(inputs[0][i]) > from_bits(inputs[1][i]) ? 0 : 1][i]);
}

// Protection goes by pages, and on Windows the code lies in the heap among other objects.
TEST_F(Jit, SharesNoPageWithOtherObjects) {
  for (uint32_t steps = 1; steps <= 40; ++steps) {
    Graph graph;
    Value value = load(graph, 0);
    for (uint32_t i = 0; i < steps; ++i) value = value * value;
    graph.effect(Opcode::Store, 1, value);
    const size_t bytes = code_capacity(split(assemble(graph)).value());
    EXPECT_GT(bytes, 0);
    EXPECT_EQ(bytes % 4096, 0) << steps << " steps";
  }
}

TEST_F(Jit, KeepsMoreValuesThanThereAreVectorsAcrossLoops) {
  constexpr uint32_t kTerms = 300;
  Graph graph;
  std::vector<Value> terms;
  for (uint32_t i = 1; i <= kTerms; ++i) terms.push_back(times(load(graph, 0), whole(i)));
  Value sum;
  for (const Value term : terms) sum = plus(sum, term);
  // The interpreter has to do this one.
  sum = compute(Opcode::SaturatingAdd, sum, whole(1));
  for (const Value term : terms) sum = plus(sum, term);
  graph.effect(Opcode::Store, 1, sum);

  Column inputs(1000);
  for (uint32_t i = 0; i < inputs.size(); ++i) inputs[i] = i;
  const std::unique_ptr<JitProgram> jit = compile(assemble(graph));
  EXPECT_GE(jit->loops.size(), 3);
  const Column results = run_compiled(*jit, {inputs});
  for (uint32_t i = 0; i < inputs.size(); ++i) ASSERT_EQ(results[i], i * kTerms * (kTerms + 1) + 1);
}

TEST_F(Jit, ReadsAColumnsOldValuesWhereverItStoresNewOnes) {
  Graph graph;
  const Value a = load(graph, 0);
  const Value b = load(graph, 1);
  const Value c = load(graph, 2);
  graph.effect(Opcode::Store, 0, plus(a, b));
  graph.effect(Opcode::Store, 1, minus(a, b));
  graph.effect(Opcode::Store, 2, plus(c, whole(1)));
  graph.effect(Opcode::Store, 3, c);
  const std::unique_ptr<JitProgram> jit = compile(assemble(graph));
  EXPECT_EQ(jit->loops.back().stores.size(), 2);

  constexpr uint32_t kRows = kBlock + 3;
  std::vector<Column> columns;
  for (const uint32_t word : {7, 2, 10, 0}) columns.emplace_back(kRows + 16, word);
  const std::array addresses = {columns[0].data(), columns[1].data(), columns[2].data(),
                                columns[3].data()};
  std::vector<Register> own(jit->rest.registers);
  std::vector<Source> sources(jit->rest.registers);
  run_rows(jit->routine(), {addresses.data(), {}}, {0, kRows}, {own.data(), sources.data()});
  for (uint32_t row = 0; row <= kRows; ++row) {
    ASSERT_EQ((Column{columns[0][row], columns[1][row], columns[2][row], columns[3][row]}),
              (row < kRows ? Column{9, 5, 11, 10} : Column{7, 2, 10, 0}));
  }
}

}  // namespace
}  // namespace droves::kernels::cpu
