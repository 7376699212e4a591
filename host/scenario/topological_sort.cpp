#include "host/scenario/topological_sort.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

namespace droves::loader {
namespace {

/// `unmet` counts each one's needs that could not be placed. Following those must lead to a cycle.
void report_cycles(const std::vector<Dependent>& list, const std::vector<size_t>& unmet,
                   std::string_view what, Report& report) {
  const auto is_stuck = [&](uint32_t place) { return unmet[place] != 0; };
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
    report.error(list[at].location,
                 fmt::format("a cycle among {}: {}{}", what, chain, list[at].name));
  }
}

}  // namespace

std::vector<uint32_t> dependency_order(const std::vector<Dependent>& list, std::string_view what,
                                       Report& report) {
  std::vector<size_t> unmet(list.size());
  std::vector<std::vector<uint32_t>> needed_by(list.size());
  std::set<std::pair<std::string_view, uint32_t>> ready;
  for (uint32_t place = 0; place < list.size(); ++place) {
    unmet[place] = list[place].needs.size();
    for (const uint32_t need : list[place].needs) needed_by[need].push_back(place);
    if (unmet[place] == 0) ready.emplace(list[place].name, place);
  }

  std::vector<uint32_t> order;
  while (!ready.empty()) {
    order.push_back(ready.begin()->second);
    ready.erase(ready.begin());
    for (const uint32_t place : needed_by[order.back()]) {
      if (--unmet[place] == 0) ready.emplace(list[place].name, place);
    }
  }
  report_cycles(list, unmet, what, report);
  return order;
}

std::vector<uint32_t> indices_read(const ExprPool& pool, std::vector<ExprId> exprs, Form form) {
  std::set<ExprId> seen = {kNoExpr};
  std::set<uint32_t> indices;
  while (!exprs.empty()) {
    const ExprId id = exprs.back();
    exprs.pop_back();
    if (!seen.insert(id).second) continue;
    if (pool[id].form == form) indices.insert(pool[id].index);
    exprs.insert(exprs.end(), pool[id].args.begin(), pool[id].args.end());
  }
  return {indices.begin(), indices.end()};
}

}  // namespace droves::loader
