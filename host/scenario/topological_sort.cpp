#include "host/scenario/topological_sort.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

namespace droves::loader {
namespace {

/// `unmet` counts each one's needs that could not be placed. Following those must lead to a cycle.
void report_cycles(const std::vector<DependencyNode>& list, const std::vector<size_t>& unmet,
                   std::string_view what, Diagnostics& diagnostics) {
  const auto is_stuck = [&](uint32_t index) { return unmet[index] != 0; };
  std::vector<bool> seen(list.size());
  for (uint32_t first = 0; first < list.size(); ++first) {
    if (!is_stuck(first)) continue;
    std::vector<uint32_t> walk;
    uint32_t at = first;
    for (; !seen[at]; at = *std::ranges::find_if(list[at].needs, is_stuck)) {
      seen[at] = true;
      walk.push_back(at);
    }
    std::string chain;
    for (auto step = std::ranges::find(walk, at); step != walk.end(); ++step) {
      chain += fmt::format("{} -> ", list[*step].name);
    }
    if (chain.empty()) continue;
    diagnostics.error(list[at].location, "a cycle among {}: {}{}", what, chain, list[at].name);
  }
}

}  // namespace

std::vector<uint32_t> dependency_order(const std::vector<DependencyNode>& list,
                                       std::string_view what, Diagnostics& diagnostics) {
  std::vector<size_t> unmet(list.size());
  std::vector<std::vector<uint32_t>> needed_by(list.size());
  std::set<std::pair<std::string_view, uint32_t>> ready;
  for (uint32_t index = 0; index < list.size(); ++index) {
    unmet[index] = list[index].needs.size();
    for (const uint32_t need : list[index].needs) needed_by[need].push_back(index);
    if (unmet[index] == 0) ready.emplace(list[index].name, index);
  }

  std::vector<uint32_t> order;
  while (!ready.empty()) {
    order.push_back(ready.begin()->second);
    ready.erase(ready.begin());
    for (const uint32_t index : needed_by[order.back()]) {
      if (--unmet[index] == 0) ready.emplace(list[index].name, index);
    }
  }
  report_cycles(list, unmet, what, diagnostics);
  return order;
}

std::vector<uint32_t> indices_read(const ExprPool& pool, std::vector<ExprId> exprs, Form form) {
  std::set<uint32_t> indices;
  for (const ExprId id : pool.nodes_of(std::move(exprs))) {
    if (pool[id].form == form) indices.insert(pool[id].index);
  }
  return {indices.begin(), indices.end()};
}

}  // namespace droves::loader
