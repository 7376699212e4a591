// Pruned landmark labelling. Each corner in turn becomes a hub, and is added to the labels of the
// corners whose cheapest paths to it no earlier hub covers. The order of the hubs decides only how
// long the labels are: the costs that they give are exact, so it changes no result.
#include <functional>
#include <queue>

#include "host/terrain/pathfinding/corner_graph.h"
#include "model/pathfinding/route.h"

namespace droves::pathfinding {
namespace {

class HubLabeller {
 public:
  explicit HubLabeller(const CornerGraph& corners)
      : corners_(corners),
        labels_(corners.tiles.size()),
        states_(corners.tiles.size()),
        root_costs_(corners.tiles.size(), kNoPath) {}

  std::optional<HubLabels> run(uint64_t most_entries) && {
    for (uint32_t corner = 0; corner < states_.size(); ++corner) queue_up(corner);
    uint64_t entries = 0;
    while (!waiting_.empty()) {
      const auto [merit, corner] = waiting_.top();
      waiting_.pop();
      State& state = states_[corner];
      if (state.is_hub || merit != state.queued_merit) continue;
      if (state.merit < merit) {
        queue_up(corner);
        continue;
      }
      state.is_hub = true;
      spread_from(corner);
      entries += tree_.size();
      if (entries > most_entries) return std::nullopt;
      rate_tree();
      sizes_.push_back(tree_.size());
    }
    tidy();
    return std::move(labels_);
  }

 private:
  struct State {
    uint32_t cost = kNoPath;  ///< From the present root.
    uint32_t parent = 0;
    uint32_t below = 0;   ///< The corners in its subtree.
    uint32_t branch = 0;  ///< Those in the subtree of the root's child that it is under.
    float merit = 1e30F;  ///< A guess at the paths that it would cover, for each entry.
    float queued_merit = 0;
    bool is_hub = false;
  };

  void queue_up(uint32_t corner) {
    states_[corner].queued_merit = states_[corner].merit;
    waiting_.emplace(states_[corner].merit, corner);
  }

  bool is_covered(uint32_t corner, uint32_t cost) const {
    const std::vector<HubEntry>& label = labels_[corner];
    // The latest hubs are the nearest, and so the likeliest.
    return std::any_of(label.rbegin(), label.rend(), [&](const HubEntry& entry) {
      return root_costs_[entry.hub] + entry.cost <= cost;
    });
  }

  /// Dijkstra's search, which stops at covered corners. Leaves the others in `tree_`.
  void spread_from(uint32_t root) {
    for (const HubEntry& entry : labels_[root]) root_costs_[entry.hub] = entry.cost;
    tree_.clear();
    touched_ = {root};
    states_[root].cost = 0;
    for (frontier_.push(root); !frontier_.empty();) {
      const uint32_t corner = low_word(frontier_.top());
      const uint32_t cost = high_word(frontier_.top());
      frontier_.pop();
      if (cost != states_[corner].cost || is_covered(corner, cost)) continue;
      labels_[corner].push_back({static_cast<uint32_t>(sizes_.size()), cost});
      tree_.push_back(corner);
      for (const Edge& edge : corners_.edges_of(corner)) {
        State& next = states_[edge.corner];
        if (next.cost <= cost + edge.cost || next.is_hub) continue;
        if (next.cost == kNoPath) touched_.push_back(edge.corner);
        next.cost = cost + edge.cost;
        next.parent = corner;
        frontier_.push(join_words(edge.corner, next.cost));
      }
    }
    for (const uint32_t corner : touched_) states_[corner].cost = kNoPath;
    for (const HubEntry& entry : labels_[root]) root_costs_[entry.hub] = kNoPath;
  }

  /// A corner that parts its branch of the tree evenly would make a good hub.
  void rate_tree() {
    for (const uint32_t corner : tree_) states_[corner].below = 1;
    for (size_t i = tree_.size(); i-- > 1;)
      states_[states_[tree_[i]].parent].below += states_[tree_[i]].below;
    for (size_t i = 1; i < tree_.size(); ++i) {
      State& state = states_[tree_[i]];
      state.branch = state.parent == tree_[0] ? state.below : states_[state.parent].branch;
      const float pairs =
          static_cast<float>(state.below) * static_cast<float>(state.branch - state.below + 1);
      state.merit = std::min(2 * state.merit, pairs / static_cast<float>(tree_.size()));
      if (state.merit > state.queued_merit) queue_up(tree_[i]);
    }
  }

  /// Numbers the commonest hubs first, and puts each label in order of cost.
  void tidy() {
    std::vector<uint32_t> order(sizes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](uint32_t hub) { return sizes_[hub]; });
    std::vector<uint32_t> numbers(order.size());
    for (uint32_t i = 0; i < order.size(); ++i) numbers[order[i]] = i;
    for (std::vector<HubEntry>& label : labels_) {
      for (HubEntry& entry : label) entry.hub = numbers[entry.hub];
      std::ranges::sort(label, {}, &HubEntry::cost);
    }
  }

  const CornerGraph& corners_;
  HubLabels labels_;
  std::vector<State> states_;
  std::vector<uint32_t> root_costs_;  ///< By hub.
  std::vector<size_t> sizes_;         ///< By hub: how many labels it is in.
  std::priority_queue<std::pair<float, uint32_t>> waiting_;
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> frontier_;
  std::vector<uint32_t> tree_;  ///< Each corner after its parent.
  std::vector<uint32_t> touched_;
};

}  // namespace

std::optional<HubLabels> build_hub_labels(const CornerGraph& corners, uint64_t most_entries) {
  return HubLabeller(corners).run(most_entries);
}

}  // namespace droves::pathfinding
