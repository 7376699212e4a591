#include "host/verify/coverage.h"

#include <algorithm>

namespace droves {

// Several contenders may count the same event, so their counts must not be added together.
void Coverage::add(const Comparison& comparison) {
  const auto most = [&](auto read) {
    uint64_t count = 0;
    for (const Comparison::Result& result : comparison.results) {
      count = std::max(count, read(result.statistics));
    }
    return count;
  };
  const auto add_each = [&](auto counts) {
    for (size_t i = 0; i < (total_.*counts).size(); ++i) {
      (total_.*counts)[i] += most([&](const Statistics& seen) { return (seen.*counts)[i]; });
    }
  };
  add_each(&Statistics::ops);
  add_each(&Statistics::forms);
  add_each(&Statistics::reducers);
  add_each(&Statistics::statements);
  for (const auto count :
       {&Statistics::births,           &Statistics::contested_kills, &Statistics::contested_writes,
        &Statistics::contested_births, &Statistics::contested_seats, &Statistics::contested_claims,
        &Statistics::contested_bags,   &Statistics::contested_pairs, &Statistics::contested_homes,
        &Statistics::rival_finds,      &Statistics::two_parents,     &Statistics::death_rules,
        &Statistics::orders,           &Statistics::later_steps,     &Statistics::long_plans,
        &Statistics::seam_crossings,   &Statistics::detours,         &Statistics::bent_steps,
        &Statistics::second_steps,     &Statistics::low_parts,       &Statistics::skipped_writes,
        &Statistics::held_back,        &Statistics::seats_by_turn,   &Statistics::buffer_growths}) {
    total_.*count += most([&](const Statistics& seen) { return seen.*count; });
  }
}

std::vector<std::string> Coverage::unused_ops() const {
  std::vector<std::string> spellings;
  for (const OpInfo& op : kOps) {
    if (total_.ops[static_cast<size_t>(op.op)] == 0) spellings.emplace_back(op.spelling);
  }
  return spellings;
}

}  // namespace droves
