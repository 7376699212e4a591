// A program under construction: values in the order made, each made once, and a list of effects.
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
  /// As a float it is no larger than this, either way. If this is infinite, it may be NaN too.
  float most = maths::infinity();
  bool uniform = false;  ///< The same on every row.
};

/// Values point at their graph, so it stays where it is.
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

 private:
  using Key = std::tuple<Opcode, uint8_t, uint32_t, std::array<uint64_t, 4>>;

  std::vector<Node> nodes_;
  std::map<Key, uint32_t> made_;
};

/// Drops what no effect needs, fuses masks, moves what is the same on every row to the head, and
/// hands out registers. A graph with no effects gives no instructions.
Program assemble(const Graph& graph);

}  // namespace droves::kernels
