// Sets of facts for the GOAP planner, with one bit for each of a kind's facts. GPU code includes
// this file, so it stands apart from model.h.
#pragma once

#include "model/portable.h"

namespace droves {

/// A precondition, an effect or a goal: facts that are true, and facts that are false.
struct Facts {
  uint32_t yes = 0;
  uint32_t no = 0;

  DROVES_INLINE bool hold_in(uint32_t beliefs) const {
    return (beliefs & yes) == yes && (beliefs & no) == 0;
  }
  DROVES_INLINE uint32_t applied_to(uint32_t beliefs) const { return (beliefs | yes) & ~no; }
  /// Whether every fact of `other` is here too.
  DROVES_INLINE bool include(Facts other) const {
    return (yes & other.yes) == other.yes && (no & other.no) == other.no;
  }
  DROVES_INLINE Facts operator|(Facts other) const { return {yes | other.yes, no | other.no}; }
};

}  // namespace droves
