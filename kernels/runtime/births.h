// The host's part in births and deaths: its ledgers, and room in the tables.
#pragma once

#include "kernels/runtime/engine_state.h"

namespace droves::kernels {

/// The host's copy of `WorldLayout::census`.
struct Census {
  std::vector<uint32_t> words;
  size_t words_each = 0;

  uint32_t at(uint32_t world, uint32_t place) const { return words[world * words_each + place]; }
};

/// Notes one kind's deaths and births, and adds rows for the children that are about to be made.
void apply_census(EngineState& state, KindId kind, const Census& census);
/// Makes the tables of requests, reports and bids large enough for whatever the next phases can
/// add.
void make_room_for_requests(EngineState& state);

}  // namespace droves::kernels
