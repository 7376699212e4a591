// The CPU's JIT, against the formulas of the bytecode.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>

#include "kernels/bytecode/graph.h"
#include "kernels/cpu/jit/jit.h"
#include "kernels/cpu/simd.h"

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

std::unique_ptr<JitProgram> compiled(const Program& program) {
  return compile(program, JitMode::Consecutive);
}

/// Runs a program as machine code. The columns must have a vector's room past `rows`.
void run_compiled(const Graph& graph, std::vector<Column>& columns, uint32_t rows) {
  const Program program = assemble(graph);
  const std::unique_ptr<JitProgram> jit = compiled(program);
  ASSERT_NE(jit, nullptr);
  const Routine routine{program, jit.get()};
  std::vector<uint32_t*> addresses(columns.size());
  std::ranges::transform(columns, addresses.begin(), [](Column& column) { return column.data(); });
  std::vector<Register> own(routine.registers());
  std::vector<Source> sources(own.size());
  run_rows(routine, {addresses.data(), {}}, {0, rows}, {own.data(), sources.data()});
}

/// The inputs are the first columns, and the result is the next.
Column result_of(const Graph& graph, std::vector<Column> columns) {
  const auto rows = static_cast<uint32_t>(columns.front().size());
  columns.emplace_back();
  for (Column& column : columns) column.resize(rows + 16);
  run_compiled(graph, columns, rows);
  columns.back().resize(rows);
  return columns.back();
}

Value load(Graph& graph, uint32_t column) {
  return graph.add({.code = Opcode::Load, .immediate = column});
}

/// For the widest instruction set, and for AVX2.
class Jit : public testing::TestWithParam<int64_t> {
  void SetUp() override {
    hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & -GetParam());
    Graph graph;
    graph.effect(Opcode::Store, 1, -load(graph, 0));
    if (!compiled(assemble(graph))) GTEST_SKIP() << "this build or processor only interprets";
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};
INSTANTIATE_TEST_SUITE_P(From, Jit, testing::Values(1, HWY_AVX2));

void expect_formula(Opcode code, uint8_t part, const std::vector<Column>& inputs) {
  Graph graph;
  graph.effect(Opcode::Store, 4,
               graph.add({.code = code,
                          .args = {load(graph, 0), load(graph, 1), load(graph, 2), load(graph, 3)},
                          .part = part}));
  const Column results = result_of(graph, inputs);
  for (size_t i = 0; i < results.size(); ++i) {
    const auto half = [&](uint8_t which) {
      return compute(code, whole(inputs[0][i]), whole(inputs[1][i]), whole(inputs[2][i]),
                     whole(inputs[3][i]), which)
          .word;
    };
    const uint32_t expected = half(part);
    // Arithmetic may give another NaN, of either width.
    if (results[i] != expected && maths::is_nan(from_bits(expected)) &&
        maths::is_nan(from_bits(results[i])))
      continue;
    if (results[i] != expected && half(0) != half(1) &&
        std::isnan(std::bit_cast<double>(join_words(half(0), half(1)))))
      continue;
    ASSERT_EQ(results[i], expected)
        << "instruction " << static_cast<int>(code) << " of " << std::hex << inputs[0][i] << " "
        << inputs[1][i] << " " << inputs[2][i] << " " << inputs[3][i];
  }
}

TEST_P(Jit, EveryInstructionGivesItsFormulasBits) {
  const Column words = awkward_words();
  const size_t count = words.size();
  std::vector<Column> inputs(4);
  for (size_t i = 0; i < count * count * count; ++i) {
    inputs[0].push_back(words[i % count]);
    inputs[1].push_back(words[i / count % count]);
    inputs[2].push_back(words[i / count / count]);
    inputs[3].push_back(words[i * 7 / 3 % count]);
  }
  for (auto code = Opcode{}; code < Opcode::OwnRef;
       code = static_cast<Opcode>(static_cast<int>(code) + 1)) {
    for (const uint8_t part : {0, 1}) expect_formula(code, part, inputs);
  }
}

TEST_P(Jit, PicksTheGreaterAsAComparisonWould) {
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
  const Column results = result_of(graph, inputs);
  for (size_t i = 0; i < results.size(); ++i)
    ASSERT_EQ(results[i], inputs[from_bits(inputs[0][i]) > from_bits(inputs[1][i]) ? 0 : 1][i]);
}

// Protection goes by pages, and on Windows the code lies in the heap among other objects.
TEST(JitCode, SharesNoPageWithOtherObjects) {
  for (size_t steps = 0; steps <= 100; ++steps) {
    EXPECT_GT(code_capacity(steps), 0);
    EXPECT_EQ(code_capacity(steps) % 4096, 0) << steps << " steps";
  }
}

TEST_P(Jit, KeepsMoreValuesThanThereAreRegisters) {
  constexpr uint32_t kTerms = 300;
  Graph graph;
  std::vector<Value> terms;
  for (uint32_t i = 1; i <= kTerms; ++i) terms.push_back(times(load(graph, 0), whole(i)));
  Value sum;
  for (const Value term : terms) sum = plus(sum, term);
  // The interpreter has to do this one. It counts the first of the inputs, which is 0.
  sum = plus(sum, graph.add({.code = Opcode::Search, .args = {whole(1), sum}, .immediate = 0}));
  for (const Value term : terms) sum = plus(sum, term);
  graph.effect(Opcode::Store, 1, sum);

  Column inputs(1000);
  for (uint32_t i = 0; i < inputs.size(); ++i) inputs[i] = i;
  const Column results = result_of(graph, {inputs});
  for (uint32_t i = 0; i < inputs.size(); ++i) ASSERT_EQ(results[i], i * kTerms * (kTerms + 1) + 1);
}

TEST_P(Jit, ReadsAColumnsOldValuesWhereverItStoresNewOnes) {
  Graph graph;
  const Value a = load(graph, 0);
  const Value b = load(graph, 1);
  const Value c = load(graph, 2);
  graph.effect(Opcode::Store, 0, plus(a, b));
  graph.effect(Opcode::Store, 1, minus(a, b));
  graph.effect(Opcode::Store, 2, plus(c, whole(1)));
  graph.effect(Opcode::Store, 3, c);

  constexpr uint32_t kRows = kBlock + 3;
  std::vector<Column> columns;
  for (const uint32_t word : {7, 2, 10, 0}) columns.emplace_back(kRows + 16, word);
  run_compiled(graph, columns, kRows);
  for (uint32_t row = 0; row <= kRows; ++row) {
    ASSERT_EQ((Column{columns[0][row], columns[1][row], columns[2][row], columns[3][row]}),
              (row < kRows ? Column{9, 5, 11, 10} : Column{7, 2, 10, 0}));
  }
}

// The costly work under the mask is skipped for some vectors, and its result is then used as a ref.
TEST_P(Jit, FollowsNoRefThatItHasSkipped) {
  Graph graph;
  const Value asks = nonzero(load(graph, 0));
  Value ref = load(graph, 1);
  for (uint32_t i = 0; i < 40; ++i) ref = ref ^ plus(load(graph, 0), whole(i / 2));
  graph.effect(Opcode::Store, 3, only_if(asks, ref));
  graph.effect(Opcode::Store, 4,
               only_if(asks, graph.add({.code = Opcode::Follow, .args = {ref}, .immediate = 2})));

  constexpr uint32_t kRows = 100;
  std::vector<Column> columns(5, Column(kRows + 16));
  for (uint32_t row = 0; row < kRows; ++row) {
    columns[0][row] = row % 37 == 36 ? 1 : 0;
    columns[1][row] = kRows - row;
    columns[2][row] = 3 * row;
  }
  run_compiled(graph, columns, kRows);
  for (uint32_t row = 0; row < kRows; ++row)
    ASSERT_EQ(columns[4][row], columns[0][row] * 3 * (kRows - row - 1));
}

}  // namespace
}  // namespace droves::kernels::cpu
