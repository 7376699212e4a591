// A scenario's expressions as a graph of nodes, with every name resolved.
//
// The loader expands derived values, curves and `ground`, so no back end sees them.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include <algorithm>
#include "model/extended.h"
#include "model/limits.h"

namespace droves {

using ExprId = uint32_t;  ///< An index into `ExprPool`.
inline constexpr ExprId kNoExpr = 0xffffffffU;

/// Whose value a node reads. Anyone but `Self` is read as the phase began.
enum class Who : uint8_t {
  Self,    ///< The current agent, an aggregate's member, or the world, whose id is 0.
  Other,   ///< The candidate, in a sense's `where` and `best`.
  Target,  ///< The action's target. It exists whenever an action's keys are evaluated.
  Find,    ///< The agent that a sense found.
};

/// The agent that a node reads. If it may be nobody, the read must be inside `if(Found, ..., 0)`.
struct Subject {
  Who who = Who::Self;
  /// For `Find`, an index into the kind's senses. For `Target`, a kind; a target of any other kind
  /// counts as nobody.
  uint32_t which = 0;
  /// The links to follow from there. Each is 1 plus an index into the links of the kind reached so
  /// far, and 0 ends the list.
  std::array<uint16_t, limits::kLinkHops> via = {};

  uint32_t hops() const {
    return static_cast<uint32_t>(std::find(via.begin(), via.end(), 0) - via.begin());
  }
  /// This subject with one more link. It must have fewer than `kLinkHops`.
  Subject through(uint32_t link) const;
  /// The agent that holds the last link, or the current agent if there is no link.
  Subject holder() const;

  auto operator<=>(const Subject&) const = default;
};

/// The type of an expression node.
enum class Form : uint8_t {
  Constant,   ///< `value` plus `low`.
  Param,      ///< `index` into the model's params.
  Operation,  ///< `op` of `args`.
  Width,
  Height,
  Tick,
  Day,
  Time,
  WorldVar,   ///< `index` into the world's vars.
  Aggregate,  ///< `index` into the model's aggregates.
  Noise,      ///< At `args[0]` and `args[1]`, from `stream`.
  Same,  ///< Whether the subjects of `args`, two `Found`s of one kind, are one and the same agent.
  LookUp,  ///< At index `args[0]` of the model's table `index`: see `table_value`.
  TableSize,
  Point,  ///< `args[0]` and `args[1]`, for a `Clear`. It has no value of its own.
  Clear,  ///< Whether two `Point`s have a line of sight, in table `index`.
  /// The value of `args[0]`, which is worked out from a cell's neighbours. It is within the range
  /// of `args[1]`.
  Around,
  /// Slot `index` of the cell of the grid `subject.which` that is at `args[0]` and `args[1]`, as
  /// the phase began. The point is wrapped or clamped into the world.
  Sample,
  // These read `subject`.
  Slot,  ///< `index` into its kind's slots: x, y, heading, a gene or a var.
  Id,
  Age,
  Generation,
  Index,
  Moved,
  Skipped,    ///< The ticks since its last turn, less 1.
  Allowance,  ///< The ticks that its action has on this turn. Only the loader writes this.
  Doing,      ///< `index` into its kind's actions.
  Performing,
  Dna,  ///< The sum of `args[1]` letters from `args[0]`. Letters off either end count 0.
  Conceived,
  Refused,   ///< Whether action `index` lost its last claim or seat. Only the loader writes this.
  Cooldown,  ///< The ticks until action `index` has cooled down.
  Tally,     ///< `index` into its kind's tallies.
  Distance,  ///< From its `holder`, as the phase began. A plain `Find`: as sensed.
  Offset,    ///< Likewise, along axis `index`, but always as the phase began.
  Found,
  Count,   ///< A plain `Find` only, as is `Sum`.
  Sum,     ///< `index` into the kind's sums.
  Memory,  ///< Of a sense's first part: the `MemoryWord` numbered `index`. The last is read as a
           ///< truth.
  Free,    ///< Not `Self`. The seats that were not held as Sense began.
  // Random numbers. Each depends on `stream`, the id of `subject`, and `salt`.
  Random,
  Luck,
  Normal,
  Travel,      ///< In a planned action's `cost`.
  ChildIndex,  ///< `index`, in the arguments of `spawn` and `breed`.
};
inline constexpr size_t kFormCount = static_cast<size_t>(Form::ChildIndex) + 1;

/// What a sense that `remembers` keeps. The last is the tick on which it forgets.
enum MemoryWord : uint8_t { kLastX, kLastY, kForgetsAt, kMemoryWords };

/// What else a random number depends on.
enum class Salt : uint8_t { None, OtherId, ChildIndex };

struct Expr {
  Form form = Form::Constant;
  Op op = {};
  Salt salt = Salt::None;
  Subject subject = {};
  uint32_t index = 0;
  float value = 0;
  float low = 0;
  uint64_t stream = 0;  ///< Identifies a random call: see `stream_named`.
  std::array<ExprId, 3> args = {kNoExpr, kNoExpr, kNoExpr};
};

/// The bits of `ExprPool::uses`, which say what an expression reads. An aggregate's members are not
/// looked into.
namespace uses {
inline constexpr uint32_t kParam = 1U << 0U;
inline constexpr uint32_t kWorld = 1U << 1U;  ///< Its size, clock or vars.
inline constexpr uint32_t kAggregate = 1U << 2U;
inline constexpr uint32_t kSelf = 1U << 3U;
inline constexpr uint32_t kOther = 1U << 4U;
inline constexpr uint32_t kTarget = 1U << 5U;
inline constexpr uint32_t kSense = 1U << 6U;
inline constexpr uint32_t kDraw = 1U << 7U;
inline constexpr uint32_t kChild = 1U << 8U;
inline constexpr uint32_t kTravel = 1U << 9U;
inline constexpr uint32_t kLink = 1U << 10U;
inline constexpr uint32_t kFree = 1U << 11U;
}  // namespace uses

/// All of a model's expressions. Equal nodes are stored once, so they form a graph without cycles.
class ExprPool {
 public:
  /// The arguments must be in the pool already.
  ExprId add(const Expr& expr);
  /// The value is rounded by `as_given`.
  ExprId constant(double value);
  ExprId operation(Op op, ExprId a, ExprId b = kNoExpr, ExprId c = kNoExpr);

  const Expr& operator[](ExprId id) const { return nodes_[id].expr; }
  size_t size() const { return nodes_.size(); }

  uint32_t uses(ExprId id) const { return nodes_[id].uses; }
  /// Its node count and depth if it were written out as a tree. Both saturate at 2^32-1.
  uint32_t tree_size(ExprId id) const { return nodes_[id].tree_size; }
  uint32_t depth(ExprId id) const { return nodes_[id].depth; }

  /// Splits it at its outermost `and`s, in order. Without any, the one term is the expression.
  std::vector<ExprId> terms(ExprId id) const;
  /// Every node of these expressions once, each after its arguments. Skips any `kNoExpr`.
  std::vector<ExprId> nodes_of(std::vector<ExprId> roots) const;
  /// The value of an expression that uses nothing but params, in extended precision.
  double evaluate(ExprId id, std::span<const double> params) const;

 private:
  DoubleFloat work_out(ExprId id, std::span<const double> params) const;

  struct Node {
    Expr expr;
    uint32_t uses;
    uint32_t tree_size;
    uint32_t depth;
  };
  using Key =
      std::tuple<Form, Op, Salt, Subject, uint32_t, uint64_t, uint64_t, std::array<ExprId, 3>>;

  std::vector<Node> nodes_;
  std::map<Key, ExprId> known_;
};

}  // namespace droves
