// Compiles a behaviour tree: inlines a kind's `nodes`, starting from its brain's `root`.
#include <fmt/format.h>

#include <algorithm>

#include "host/scenario/compile/brains.h"
#include "host/scenario/keys.h"
#include "host/scenario/limits.h"
#include "host/scenario/topological_sort.h"

namespace droves::loader {
namespace {

/// Its children index the table of nodes, not a tree.
TreeNode compile_node(const Section& section, const KindSymbols& kind) {
  Diagnostics& diagnostics = section.context().diagnostics;
  const Table& table = section.table();
  table.allow(keys::kNode);
  TreeNode node;
  node.is_sequence = table.has("sequence");
  node.resumes = table.flag("resume", false);
  node.when = section.expr("when", 1);
  node.keep = table.has("keep") ? section.expr("keep", 1) : node.when;

  const std::string_view key = node.is_sequence ? "sequence" : "selector";
  const std::span<const Value> children = one_or_many(table.find(key));
  if (children.empty() || (node.is_sequence && table.has("selector"))) {
    section.error(key,
                  "'{}' needs either a 'selector' or a 'sequence', which lists at "
                  "least one node or action",
                  table.path());
  }
  for (const Value& child : children) {
    if (!expect(child, Value::Type::Text, diagnostics)) continue;
    if (const auto index = kind.nodes.index_of(child.text)) {
      node.children.push_back({true, *index});
    } else if (const auto action = kind.actions.index_of(child.text)) {
      node.children.push_back({false, *action});
    } else {
      Words known = kind.nodes.keys();
      for (const Value& entry : kind.actions.entries()) known.emplace_back(entry.key);
      diagnostics.error(locate(child, 0), "'{}' has no node or action '{}'{}", kind.name,
                        child.text, suggestion(child.text, known));
    }
  }
  return node;
}

/// The size of each node once its children are inlined. Empty if some are in a cycle.
std::vector<size_t> sizes_of(const std::vector<TreeNode>& nodes, const Table& table,
                             Diagnostics& diagnostics) {
  std::vector<DependencyNode> list;
  for (size_t i = 0; i < nodes.size(); ++i) {
    list.push_back({nodes[i].name, locate(table.entries()[i].key_at), {}});
    for (const TreeNode::Child child : nodes[i].children) {
      if (child.is_node) list.back().needs.push_back(child.index);
    }
  }
  const std::vector<uint32_t> order = dependency_order(list, "nodes", diagnostics);
  if (order.size() != nodes.size()) return {};
  std::vector<size_t> sizes(nodes.size(), 1);
  for (const uint32_t i : order) {
    for (const TreeNode::Child child : nodes[i].children) {
      sizes[i] =
          std::min(sizes[i] + (child.is_node ? sizes[child.index] : 1), limits::kTreeParts + 1);
    }
  }
  return sizes;
}

uint32_t inline_node(const std::vector<TreeNode>& declared, uint32_t index, const std::string& path,
                     std::vector<TreeNode>& tree) {
  const auto own = static_cast<uint32_t>(tree.size());
  tree.push_back(declared[index]);
  tree.back().path = path;
  std::map<uint32_t, int> uses;
  for (size_t i = 0; i < declared[index].children.size(); ++i) {
    const TreeNode::Child child = declared[index].children[i];
    if (!child.is_node) continue;
    const int nth = ++uses[child.index];
    const std::string name = declared[child.index].name + (nth > 1 ? fmt::format("#{}", nth) : "");
    const uint32_t written = inline_node(declared, child.index, path + "/" + name, tree);
    tree[own].children[i].index = written;
  }
  return own;
}

}  // namespace

void compile_tree(const Section& kind, Brain& brain) {
  Context& context = kind.context();
  const KindSymbols& symbols = context.symbols.kinds[kind.scope().kind.value()];
  std::vector<TreeNode> declared;
  for (const Value& entry : symbols.nodes.entries()) {
    declared.push_back(compile_node(kind.child("nodes").child(entry.key), symbols));
    declared.back().name = entry.key;
  }
  const std::vector<size_t> sizes = sizes_of(declared, symbols.nodes, context.diagnostics);

  const Section section = kind.child("brain");
  const Value* root = section.table().find("root");
  if (root == nullptr) {
    if (brain.type == Brain::Type::Tree)
      section.error("type", "a tree needs a 'root': the name of a node");
    return;
  }
  if (!expect(*root, Value::Type::Text, context.diagnostics)) return;
  const std::optional<uint32_t> index = symbols.nodes.index_of(root->text);
  if (!index) {
    section.error("root", "a root is a node, and '{}' has no node '{}'{}", symbols.name, root->text,
                  suggestion(root->text, symbols.nodes.keys()));
  } else if (!sizes.empty() && sizes[*index] > limits::kTreeParts) {
    section.error("root", "written out, this tree has more than {} nodes and actions",
                  limits::kTreeParts);
  } else if (!sizes.empty()) {
    inline_node(declared, *index, root->text, brain.nodes);
  }
}

}  // namespace droves::loader
