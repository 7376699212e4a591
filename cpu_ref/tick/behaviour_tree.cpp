// The behaviour tree brain. Each node has a cursor, which is the child that it has reached.
#include <algorithm>
#include <ranges>

#include "cpu_ref/tick/brains.h"

namespace droves::ref {
namespace {

/// Each search returns the action that would run, and sets the cursors that lead to it.
class TreeWalk {
 public:
  explicit TreeWalk(const Scope& scope)
      : scope_(scope), nodes_(scope.own_kind().brain.nodes), cursors_(scope.self->cursors) {}

  std::optional<uint32_t> enter(TreeNode::Child child) {
    if (!child.is_node) {
      return is_available(scope_, child.index) ? std::optional(child.index) : std::nullopt;
    }
    const TreeNode& node = nodes_[child.index];
    if (cursors_[child.index] != 0) {
      const auto action = scope_.holds(node.keep) ? next_child(child.index) : std::nullopt;
      if (action) return action;
      forget(child.index);
    }
    return scope_.holds(node.when) ? next_child(child.index) : std::nullopt;
  }

 private:
  std::optional<uint32_t> next_child(uint32_t index) {
    const TreeNode& node = nodes_[index];
    const uint32_t first = node.is_sequence ? std::max(cursors_[index], 1U) - 1 : 0;
    const size_t end = node.is_sequence ? first + 1 : node.children.size();
    for (uint32_t i = first; i < end; ++i) {
      const std::optional<uint32_t> action = enter(node.children[i]);
      if (!action) continue;
      cursors_[index] = i + 1;
      if (node.is_sequence && i > 0) ++scope_.world.coverage->later_steps;
      return action;
    }
    return std::nullopt;
  }

  void forget(uint32_t index) {
    cursors_[index] = 0;
    for (const TreeNode::Child child : nodes_[index].children) {
      if (child.is_node) forget(child.index);
    }
  }

  const Scope& scope_;
  const std::vector<TreeNode>& nodes_;
  std::vector<uint32_t>& cursors_;
};

}  // namespace

std::vector<uint32_t> path_of(const Scope& scope) {
  const std::vector<TreeNode>& nodes = scope.own_kind().brain.nodes;
  const std::vector<uint32_t>& cursors = scope.self->cursors;
  std::vector<uint32_t> path;
  for (TreeNode::Child at = {!nodes.empty(), 0}; at.is_node && cursors[at.index] != 0;) {
    path.push_back(at.index);
    at = nodes[at.index].children[cursors[at.index] - 1];
  }
  return path;
}

Verdict think_by_tree(const Scope& scope) {
  const std::optional<uint32_t> action = TreeWalk(scope).enter({true, 0});
  const std::vector<TreeNode>& nodes = scope.own_kind().brain.nodes;
  const std::vector<uint32_t> path = path_of(scope);
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i].resumes && std::ranges::find(path, i) == path.end()) scope.self->cursors[i] = 0;
  }
  if (!action) return go_idle(scope);
  const bool goes_on = is_running(scope, *action);
  start_action(scope, *action);
  return goes_on ? Verdict::Held : Verdict::Picked;
}

void advance_tree(const Scope& scope) {
  const std::vector<uint32_t> path = path_of(scope);
  for (const uint32_t index : std::views::reverse(path)) {
    const TreeNode& node = scope.own_kind().brain.nodes[index];
    uint32_t& cursor = scope.self->cursors[index];
    if (node.is_sequence && cursor < node.children.size()) {
      ++cursor;
      return;
    }
    cursor = 0;
  }
}

}  // namespace droves::ref
