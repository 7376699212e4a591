// The tree brain. A pass from the leaves finds what could run, and one from the root follows it.
#include "kernels/lower/brains.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

/// Whether a child could run: from the places as they stand, and if all below it were forgotten.
struct Prospect {
  Value as_it_stands;
  Value afresh;
};

/// How the descent comes to a node.
struct Visit {
  Value reached;
  Value forgotten;  ///< A node above it has failed.
};

class Descent {
 public:
  explicit Descent(const Thinker& thinker)
      : thinker_(thinker),
        activity_(thinker.scope.code),
        nodes_(thinker.scope.code.kind().brain.nodes),
        prospects_(nodes_.size()),
        goes_on_(nodes_.size()),
        visits_(nodes_.size()) {}

  /// The action, plus 1.
  Value run() {
    for (auto i = static_cast<uint32_t>(nodes_.size()); i-- > 0;) survey(i);
    visits_.front().reached = kTrue;
    for (uint32_t i = 0; i < nodes_.size(); ++i) descend(i);
    return choice_;
  }

 private:
  Prospect prospect_of(TreeNode::Child child) const {
    if (child.is_node) return prospects_[child.index];
    const Value available = thinker_.may_choose(child.index);
    return {available, available};
  }

  /// Whether this child is the next of a sequence that is at `place`.
  static Value is_next(Value place, uint32_t child) {
    return child == 0 ? below(place, whole(2)) : same(place, whole(child + 1));
  }

  void survey(uint32_t index) {
    const TreeNode& node = nodes_[index];
    const Value place = activity_.get(Role::Cursor, index);
    Prospect next;
    for (uint32_t i = 0; i < node.children.size(); ++i) {
      const Prospect child = prospect_of(node.children[i]);
      const Value counts = node.is_sequence ? is_next(place, i) : kTrue;
      next.as_it_stands = next.as_it_stands | (counts & child.as_it_stands);
      if (!node.is_sequence || i == 0) next.afresh = next.afresh | child.afresh;
    }
    const Value when = thinker_.scope.holds(node.when);
    const Value afresh = when & next.afresh;
    goes_on_[index] = thinker_.scope.holds(node.keep) & next.as_it_stands;
    prospects_[index] = {select(place, goes_on_[index] | afresh, when & next.as_it_stands), afresh};
  }

  void descend(uint32_t index) {
    const TreeNode& node = nodes_[index];
    const Visit visit = visits_[index];
    const Value old_place = activity_.get(Role::Cursor, index);
    const Value fails = visit.reached & nonzero(old_place) & !goes_on_[index];
    const Value forgotten = visit.forgotten | fails;
    const Value place = only_if(!forgotten, old_place);

    Value open = visit.reached & (nonzero(place) | thinker_.scope.holds(node.when));
    Value new_place = node.resumes ? place : Value{};
    for (uint32_t i = 0; i < node.children.size(); ++i) {
      const TreeNode::Child child = node.children[i];
      const Prospect prospect = prospect_of(child);
      const Value reached = node.is_sequence ? open & is_next(place, i) : open;
      const Value taken = reached & select(forgotten, prospect.afresh, prospect.as_it_stands);
      if (!node.is_sequence) open = open & !taken;
      new_place = select(taken, whole(i + 1), new_place);
      if (child.is_node) {
        visits_[child.index] = {reached, forgotten};
      } else {
        choice_ = select(taken, whole(child.index + 1), choice_);
      }
    }
    activity_.set_if(thinker_.scope.used, Role::Cursor, new_place, index);
  }

  const Thinker& thinker_;
  Activity activity_;
  const std::vector<TreeNode>& nodes_;
  std::vector<Prospect> prospects_;
  std::vector<Value> goes_on_;  ///< Where a node that has been entered need not fail.
  std::vector<Visit> visits_;
  Value choice_;
};

/// Returns where the node finishes, given where the finished action is below it.
Value advance(Builder& code, uint32_t index, Value on_path) {
  const Activity activity(code);
  const TreeNode& node = code.kind().brain.nodes[index];
  const Value place = activity.get(Role::Cursor, index);
  const auto children = static_cast<uint32_t>(node.children.size());
  Value child_finishes = kFalse;
  for (uint32_t i = 0; i < children; ++i) {
    const TreeNode::Child child = node.children[i];
    const Value here = on_path & same(place, whole(i + 1));
    child_finishes = child_finishes | (child.is_node ? advance(code, child.index, here) : here);
  }
  const Value has_more = node.is_sequence ? below(place, whole(children)) : kFalse;
  activity.set_if(child_finishes, Role::Cursor, only_if(has_more, plus(place, whole(1))), index);
  return child_finishes & !has_more;
}

}  // namespace

void think_by_tree(const Thinker& thinker) {
  thinker.start_action(thinker.scope.used, Descent(thinker).run());
}

void advance_tree(Builder& code, Value finished) {
  if (!code.kind().brain.nodes.empty()) advance(code, 0, finished);
}

}  // namespace droves::kernels
