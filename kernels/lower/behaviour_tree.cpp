// Lowers the behaviour tree brain. A pass from the leaves finds what could run, and a pass from the
// root picks one path.
#include "kernels/lower/brains.h"

namespace droves::kernels {
namespace {

/// Whether a child could run: with the cursors as they are, and with all those below it reset.
struct Runnable {
  Value from_cursors;
  Value from_start;
};

/// How the pass from the root arrives at a node.
struct Visit {
  Value reached;
  Value forgotten;  ///< A node above it has failed.
};

class TreeWalk {
 public:
  explicit TreeWalk(const Thinker& thinker)
      : thinker_(thinker),
        current_(thinker.scope.code),
        nodes_(thinker.scope.code.kind().brain.nodes),
        runnable_(nodes_.size()),
        goes_on_(nodes_.size()),
        visits_(nodes_.size()) {}

  /// The action, plus 1.
  Value run() {
    for (auto i = static_cast<uint32_t>(nodes_.size()); i-- > 0;) evaluate(i);
    visits_.front().reached = kTrue;
    for (uint32_t i = 0; i < nodes_.size(); ++i) descend(i);
    return choice_;
  }

 private:
  Runnable runnable_of(TreeNode::Child child) const {
    if (child.is_node) return runnable_[child.index];
    const Value available = thinker_.may_choose(child.index);
    return {available, available};
  }

  /// Whether this child is the next of a sequence that is at `cursor`.
  static Value is_next(Value cursor, uint32_t child) {
    return child == 0 ? below(cursor, whole(2)) : same(cursor, whole(child + 1));
  }

  void evaluate(uint32_t index) {
    const TreeNode& node = nodes_[index];
    const Value cursor = current_.get(Role::Cursor, index);
    Runnable next;
    for (uint32_t i = 0; i < node.children.size(); ++i) {
      const Runnable child = runnable_of(node.children[i]);
      const Value counts = node.is_sequence ? is_next(cursor, i) : kTrue;
      next.from_cursors = next.from_cursors | (counts & child.from_cursors);
      if (!node.is_sequence || i == 0) next.from_start = next.from_start | child.from_start;
    }
    const Value when = thinker_.scope.holds(node.when);
    const Value from_start = when & next.from_start;
    goes_on_[index] = thinker_.scope.holds(node.keep) & next.from_cursors;
    runnable_[index] = {select(cursor, goes_on_[index] | from_start, when & next.from_cursors),
                        from_start};
  }

  void descend(uint32_t index) {
    const TreeNode& node = nodes_[index];
    const Visit visit = visits_[index];
    const Value old_cursor = current_.get(Role::Cursor, index);
    const Value fails = visit.reached & nonzero(old_cursor) & !goes_on_[index];
    const Value forgotten = visit.forgotten | fails;
    const Value cursor = only_if(!forgotten, old_cursor);

    Value open = visit.reached & (nonzero(cursor) | thinker_.scope.holds(node.when));
    Value new_cursor = node.resumes ? cursor : Value{};
    for (uint32_t i = 0; i < node.children.size(); ++i) {
      const TreeNode::Child child = node.children[i];
      const Runnable runnable = runnable_of(child);
      const Value reached = node.is_sequence ? open & is_next(cursor, i) : open;
      const Value taken = reached & select(forgotten, runnable.from_start, runnable.from_cursors);
      if (!node.is_sequence) open = open & !taken;
      new_cursor = select(taken, whole(i + 1), new_cursor);
      if (child.is_node) {
        visits_[child.index] = {reached, forgotten};
      } else {
        choice_ = select(taken, whole(child.index + 1), choice_);
      }
    }
    current_.set_if(thinker_.scope.used, Role::Cursor, new_cursor, index);
  }

  const Thinker& thinker_;
  RunningAction current_;
  const std::vector<TreeNode>& nodes_;
  std::vector<Runnable> runnable_;
  std::vector<Value> goes_on_;  ///< Where a node that has been entered need not fail.
  std::vector<Visit> visits_;
  Value choice_;
};

/// Returns where the node finishes, given where the finished action is below it.
Value advance(Builder& code, uint32_t index, Value on_path) {
  const RunningAction current(code);
  const TreeNode& node = code.kind().brain.nodes[index];
  const Value cursor = current.get(Role::Cursor, index);
  const auto children = static_cast<uint32_t>(node.children.size());
  Value child_finishes = kFalse;
  for (uint32_t i = 0; i < children; ++i) {
    const TreeNode::Child child = node.children[i];
    const Value here = on_path & same(cursor, whole(i + 1));
    child_finishes = child_finishes | (child.is_node ? advance(code, child.index, here) : here);
  }
  const Value has_more = node.is_sequence ? below(cursor, whole(children)) : kFalse;
  current.set_if(child_finishes, Role::Cursor, only_if(has_more, plus(cursor, whole(1))), index);
  return child_finishes & !has_more;
}

}  // namespace

void think_by_tree(const Thinker& thinker) {
  thinker.start_action(thinker.scope.used, TreeWalk(thinker).run());
}

void advance_tree(Builder& code, Value finished) {
  if (!code.kind().brain.nodes.empty()) advance(code, 0, finished);
}

}  // namespace droves::kernels
