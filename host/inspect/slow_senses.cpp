#include "host/inspect/slow_senses.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace droves {
namespace {

constexpr uint64_t kSlowForEach = 1000;
constexpr uint64_t kSlowInAll = 5'000'000;  ///< Pairs in a tick. Fewer take milliseconds.
constexpr uint32_t kLongestPeriod = 64;

}  // namespace

std::vector<Diagnostic> SlowSenses::look(Simulation& simulation) {
  if (++ticks_ < period_) return {};
  const uint32_t ticks = std::exchange(ticks_, 0);
  period_ = std::min(2 * period_, kLongestPeriod);

  const Model& model = simulation.model();
  std::vector<Diagnostic> warnings;
  for (const SenseCost& cost : simulation.engine().take_sense_costs()) {
    const Kind& kind = model.kinds[cost.kind];
    const Sense& sense = kind.senses[cost.sense];
    const uint64_t pairs = cost.pairs / ticks;
    const uint64_t each = pairs / std::max<uint64_t>(simulation.engine().count(0, cost.kind), 1);
    if (pairs < kSlowInAll || each < kSlowForEach || !named_.insert(sense.within.site).second)
      continue;
    const bool sums = std::ranges::count(kind.sums, cost.sense, &SenseSum::sense) != 0;
    const char* cause = sense.counted || sense.best || sums
                            ? "a count, a sum or a 'best' must look at all in range"
                            : "a search for the nearest goes on until someone passes";
    warnings.push_back(
        {model.sites[sense.within.site].location,
         fmt::format("the sense '{}' of '{}' is slow: each looks at about {} of '{}' on "
                     "every tick, as {}. A shorter 'within' or a 'when' would help",
                     sense.name, kind.name, each, model.kinds[sense.of].name, cause)});
  }
  return warnings;
}

}  // namespace droves
