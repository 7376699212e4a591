// Counts how much of the language a set of comparisons really ran.
#include <algorithm>

#include "host/verify/compare.h"

namespace droves {

// Several contenders may count the same event, so their counts must not be added together.
void Coverage::add(const Comparison& comparison) {
  using Counts = ref::CoverageCounts;
  const auto most = [&](auto read) {
    uint64_t count = 0;
    for (const Comparison::Result& result : comparison.results) {
      count = std::max(count, read(result.coverage));
    }
    return count;
  };
  const auto add_each = [&](auto counts) {
    for (size_t i = 0; i < (total_.*counts).size(); ++i) {
      (total_.*counts)[i] += most([&](const Counts& seen) { return (seen.*counts)[i]; });
    }
  };
  add_each(&Counts::ops);
  add_each(&Counts::forms);
  add_each(&Counts::reducers);
  add_each(&Counts::statements);
  for (const auto count : {&Counts::contested_lists,  &Counts::undos,
                           &Counts::births,           &Counts::contested_kills,
                           &Counts::contested_writes, &Counts::contested_births,
                           &Counts::contested_seats,  &Counts::contested_claims,
                           &Counts::contested_bags,   &Counts::contested_pairs,
                           &Counts::contested_homes,  &Counts::rival_finds,
                           &Counts::two_parents,      &Counts::death_rules,
                           &Counts::orders,           &Counts::later_steps,
                           &Counts::long_plans,       &Counts::seam_crossings,
                           &Counts::detours,          &Counts::bent_steps,
                           &Counts::second_steps,     &Counts::low_parts,
                           &Counts::skipped_writes,   &Counts::held_back,
                           &Counts::seats_by_turn,    &Counts::pursuits,
                           &Counts::map_changes,      &Counts::stopped_steps,
                           &Counts::walks_compared,   &Counts::wakings}) {
    total_.*count += most([&](const Counts& seen) { return seen.*count; });
  }
  uint64_t growths = 0;
  for (const Comparison::Result& result : comparison.results)
    growths = std::max(growths, result.statistics.buffer_growths);
  buffer_growths_ += growths;
}

std::vector<std::string> Coverage::unused_ops() const {
  std::vector<std::string> spellings;
  for (const OpInfo& op : kOps) {
    if (total_.ops[static_cast<size_t>(op.op)] == 0) spellings.emplace_back(op.spelling);
  }
  return spellings;
}

}  // namespace droves
