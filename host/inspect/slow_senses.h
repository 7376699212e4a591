// Warns of senses whose neighbour queries look at so many agents that the run is slow.
#pragma once

#include <set>
#include <vector>

#include "host/sim/simulation.h"

namespace droves {

class SlowSenses {
 public:
  /// After each tick. Each sense is named once.
  std::vector<Diagnostic> look(Simulation& simulation);

 private:
  uint32_t ticks_ = 0;  ///< Since the engine was last asked.
  uint32_t period_ = 1;
  std::set<SiteId> named_;
};

}  // namespace droves
