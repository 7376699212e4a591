#include "host/inspect/family_tree.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "model/statements.h"

namespace droves {
namespace {

/// The most steps in a history.
constexpr uint64_t kHistorySteps = 128;

/// For each kind, whether each kind can be among its descendants.
std::vector<std::vector<bool>> descendant_kinds(const Model& model) {
  const size_t kinds = model.kinds.size();
  std::vector<std::vector<bool>> leads_to(kinds, std::vector<bool>(kinds));
  const auto by = [&](KindId parent) {
    return [&leads_to, parent](const Statement& each) {
      if (each.type == Statement::Type::Breed) leads_to[parent][parent] = true;
      if (each.type == Statement::Type::Spawn) leads_to[parent][each.index] = true;
    };
  };
  for (KindId kind = 0; kind < kinds; ++kind) for_each_statement(model.kinds[kind], by(kind));
  for (const Event& event : model.events) {
    for (const Event::Call& call : event.calls) for_each_statement(call.body, by(call.kind));
  }
  for (size_t via = 0; via < kinds; ++via) {
    for (std::vector<bool>& from : leads_to) {
      for (size_t to = 0; to < kinds && from[via]; ++to) from[to] = from[to] || leads_to[via][to];
    }
  }
  return leads_to;
}

}  // namespace

std::vector<std::vector<KindId>> species_of(const Model& model) {
  const std::vector<std::vector<bool>> leads_to = descendant_kinds(model);
  std::vector<std::vector<KindId>> all;
  for (KindId kind = 0; kind < leads_to.size(); ++kind) {
    std::vector<KindId> species;
    for (KindId other = 0; other < leads_to.size(); ++other) {
      if (leads_to[kind][other] && leads_to[other][kind]) species.push_back(other);
    }
    if (!species.empty() && species.front() == kind) all.push_back(std::move(species));
  }
  return all;
}

FamilyTree::FamilyTree(const std::vector<KindId>& kinds, uint32_t first_time)
    : first_time_(first_time) {
  for (const KindId kind : kinds) living_[kind];
}

std::vector<KindId> FamilyTree::kinds() const {
  std::vector<KindId> all;
  all.reserve(living_.size());
  for (const auto& [kind, agents] : living_) all.push_back(kind);
  return all;
}

void FamilyTree::add(const Kinship& row) {
  const auto of_kind = living_.find(row.kind);
  if (of_kind == living_.end()) return;
  while (row.time - first_time_ > step_ * kHistorySteps) step_ *= 2;
  agents_ += row.death == 0 ? 1 : 0;
  add_member(row);
  if (row.death == 0) return add_birth(row);
  const auto found = of_kind->second.find(row.id);
  if (found == of_kind->second.end()) return;
  const uint32_t index = found->second;
  of_kind->second.erase(found);
  nodes_[index].is_alive = false;
  merge(nodes_[index].history, {{row.time - first_time_, -1}});
  prune(index);
}

void FamilyTree::add_member(const Kinship& row) {
  if (agents_ > kMostMembers) return members_.clear();
  const auto member = [&](KindId kind, uint64_t id) -> std::optional<size_t> {
    for (size_t i = 0; i < members_.size(); ++i) {
      if (members_[i].birth.kind == kind && members_[i].birth.id == id) return i;
    }
    return std::nullopt;
  };
  if (row.death == 0) {
    members_.push_back({row, member(row.parent_kind, row.parent_id)});
  } else if (const std::optional<size_t> dead = member(row.kind, row.id)) {
    members_[*dead].death = row;
  }
}

void FamilyTree::add_birth(const Kinship& row) {
  if (free_.empty()) {
    free_.push_back(static_cast<uint32_t>(nodes_.size()));
    nodes_.emplace_back();
  }
  const uint32_t index = free_.back();
  free_.pop_back();
  nodes_[index] = {.id = row.id,
                   .kind = row.kind,
                   .since = row.time,
                   .is_alive = true,
                   .history = {{row.time - first_time_, 1}}};
  living_[row.kind][row.id] = index;
  const auto of_kind = living_.find(row.parent_kind);
  if (of_kind == living_.end()) return;
  const auto parent = of_kind->second.find(row.parent_id);
  if (parent == of_kind->second.end()) return;
  nodes_[index].parent = parent->second;
  ++nodes_[parent->second].children;
  nodes_[parent->second].children_xor ^= index;
}

void FamilyTree::prune(uint32_t index) {
  while (!nodes_[index].is_alive && nodes_[index].children == 0) {
    const uint32_t parent = nodes_[index].parent;
    merge(parent == kNoNode ? extinct_ : nodes_[parent].history, nodes_[index].history);
    release(index);
    if (parent == kNoNode) return;
    --nodes_[parent].children;
    nodes_[parent].children_xor ^= index;
    index = parent;
  }
  Node& node = nodes_[index];
  if (node.is_alive || node.children != 1) return;
  // The only child takes its place.
  Node& child = nodes_[node.children_xor];
  std::tie(child.id, child.kind, child.since, child.parent) =
      std::tie(node.id, node.kind, node.since, node.parent);
  merge(child.history, node.history);
  if (node.parent != kNoNode) nodes_[node.parent].children_xor ^= index ^ node.children_xor;
  release(index);
}

void FamilyTree::release(uint32_t index) {
  nodes_[index] = {};
  free_.push_back(index);
}

void FamilyTree::merge(History& into, const History& more) const {
  History both;
  both.reserve(into.size() + more.size());
  for (size_t i = 0, j = 0; i < into.size() || j < more.size();) {
    const bool is_own = j == more.size() || (i < into.size() && into[i].time < more[j].time);
    const Growth& next = is_own ? into[i++] : more[j++];
    const uint64_t time = (next.time + step_ - 1) / step_ * step_;
    if (both.empty() || both.back().time != time) both.push_back({time});
    both.back().by += next.by;
    if (both.back().by == 0) both.pop_back();
  }
  into = std::move(both);
}

std::vector<uint32_t> FamilyTree::leaves_first() const {
  std::vector<uint32_t> order;
  std::vector<uint32_t> waiting(nodes_.size());
  for (uint32_t i = 0; i < nodes_.size(); ++i) {
    waiting[i] = nodes_[i].children;
    if (nodes_[i].is_alive && waiting[i] == 0) order.push_back(i);
  }
  for (size_t next = 0; next < order.size(); ++next) {
    const uint32_t parent = nodes_[order[next]].parent;
    if (parent != kNoNode && --waiting[parent] == 0) order.push_back(parent);
  }
  return order;
}

// A branch has fewer survivors than the clade that it leaves, so that is chosen before it.
std::vector<uint32_t> FamilyTree::founders_of_clades(const std::vector<uint32_t>& order,
                                                     size_t most) const {
  std::vector<int64_t> survivors(nodes_.size());
  const auto is_larger = [&](uint32_t a, uint32_t b) {
    return std::tuple(-survivors[a], nodes_[a].since, nodes_[a].kind, nodes_[a].id) <
           std::tuple(-survivors[b], nodes_[b].since, nodes_[b].kind, nodes_[b].id);
  };
  std::vector<uint32_t> heirs(nodes_.size(), kNoNode);
  for (const uint32_t index : order) {
    survivors[index] += nodes_[index].is_alive ? 1 : 0;
    const uint32_t parent = nodes_[index].parent;
    if (parent == kNoNode) continue;
    survivors[parent] += survivors[index];
    if (heirs[parent] == kNoNode || is_larger(index, heirs[parent])) heirs[parent] = index;
  }
  std::vector<uint32_t> founders;
  for (const uint32_t index : order) {
    const uint32_t parent = nodes_[index].parent;
    if (parent == kNoNode || heirs[parent] != index) founders.push_back(index);
  }
  most = std::min(most, founders.size());
  std::ranges::partial_sort(founders, founders.begin() + static_cast<ptrdiff_t>(most), is_larger);
  founders.resize(most);
  return founders;
}

FamilyTree::Clades FamilyTree::clades(size_t most, uint32_t now) const {
  const uint64_t span = now - first_time_;
  uint64_t step = step_;
  while (span > step * kHistorySteps) step *= 2;
  Clades all;
  for (uint64_t time = 0; time < span + step; time += step)
    all.times.push_back(first_time_ + static_cast<uint32_t>(std::min(time, span)));
  all.others.resize(all.times.size());
  all.extinct = all.others;
  // The sums wrap round below zero, and come back.
  const auto add_to = [&](std::vector<uint64_t>& sizes, const History& history) {
    for (const auto& [time, by] : history)
      sizes[(time + step - 1) / step] += static_cast<uint64_t>(by);
  };

  const std::vector<uint32_t> order = leaves_first();
  const std::vector<uint32_t> founders = founders_of_clades(order, most);
  all.by_node.assign(nodes_.size(), kNoNode);
  for (const uint32_t index : founders) {
    all.by_node[index] = static_cast<uint32_t>(all.largest.size());
    all.largest.push_back(
        {nodes_[index].kind, nodes_[index].id, nodes_[index].since, {}, all.others});
  }
  for (size_t i = order.size(); i-- > 0;) {
    const Node& node = nodes_[order[i]];
    const uint32_t above = node.parent == kNoNode ? kNoNode : all.by_node[node.parent];
    uint32_t& clade = all.by_node[order[i]];
    if (clade != kNoNode && above != kNoNode) all.largest[clade].parent = above;
    if (clade == kNoNode) clade = above;
    add_to(clade == kNoNode ? all.others : all.largest[clade].sizes, node.history);
  }
  add_to(all.extinct, extinct_);
  const auto total_up = [](std::vector<uint64_t>& sizes) {
    std::partial_sum(sizes.begin(), sizes.end(), sizes.begin());
  };
  for (Clade& clade : all.largest) total_up(clade.sizes);
  total_up(all.others);
  total_up(all.extinct);
  return all;
}

std::optional<size_t> FamilyTree::clade_of(const Clades& clades, KindId kind, uint64_t id) const {
  const uint32_t clade = clades.by_node[living_.at(kind).at(id)];
  return clade == kNoNode ? std::nullopt : std::optional<size_t>(clade);
}

}  // namespace droves
