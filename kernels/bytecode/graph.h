// A program under construction, as a graph of values and a list of effects. It folds constants,
// simplifies, and shares common subexpressions as nodes are added.
#pragma once

#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "kernels/bytecode/value.h"

namespace droves::kernels {

/// What is known of a value on every row. Each implies the one before it.
enum class Known : uint8_t { Nothing, Storable, Truth };

struct Node {
  Opcode code = Opcode::OwnRef;
  std::array<Value, 4> args = {};
  uint32_t immediate = 0;
  uint8_t part = 0;
  Known known = Known::Nothing;
  /// A bound on its magnitude as a float. If this is infinite, the value may be NaN too.
  float most = maths::infinity();
  bool uniform = false;  ///< The same on every row.
};

/// Values point at their graph, so it cannot be moved.
class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  /// A read, or a pure instruction. The program must not write what it reads, except by a `Store`
  /// made after the `Load`.
  Value add(Node node);
  /// `Reserve` or `Mark`. Two of them are never merged.
  Value update(Opcode code, ColumnId column, Value ref);
  /// Dropped if its first input, which switches it on, is a literal 0.
  void effect(Opcode code, uint32_t immediate, Value a, Value b = {}, Value c = {}, Value d = {});

  const std::vector<Node>& nodes() const { return nodes_; }

  /// The CPU can branch over most of an `ExactAdd`. A GPU does better with its steps in the open.
  bool keeps_sums_whole = false;

 private:
  using Key = std::tuple<Opcode, uint8_t, uint32_t, std::array<uint64_t, 4>>;

  std::vector<Node> nodes_;
  std::map<Key, uint32_t> made_;
};

/// Drops what no effect needs, fuses mask operations, hoists what is the same on every row into the
/// prologue, and allocates registers. A graph with no effects gives no instructions.
Program assemble(const Graph& graph);

}  // namespace droves::kernels
