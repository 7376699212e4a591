// What a planner believes: one bit for each of a kind's facts.
#pragma once

#include "model/portable.h"

namespace droves {

/// Some facts said to be true, and others said to be false.
struct Facts {
  uint32_t yes = 0;
  uint32_t no = 0;

  DROVES_INLINE bool hold_in(uint32_t beliefs) const {
    return (beliefs & yes) == yes && (beliefs & no) == 0;
  }
  DROVES_INLINE uint32_t applied_to(uint32_t beliefs) const { return (beliefs | yes) & ~no; }
  /// Whether all that `other` says is said here too.
  DROVES_INLINE bool include(Facts other) const {
    return (yes & other.yes) == other.yes && (no & other.no) == other.no;
  }
  DROVES_INLINE Facts operator|(Facts other) const { return {yes | other.yes, no | other.no}; }
};

}  // namespace droves
