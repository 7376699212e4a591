// The layout in which collision avoidance weighs several neighbours at once.
#pragma once

#include "model/pathfinding/detour.h"
#include "model/pathfinding/steering.h"

namespace droves::pathfinding {

/// A walker's encounters with a few other walkers, as a struct of arrays.
template <uint32_t kLanes>
struct Encounters {
  DROVES_INLINE void set(uint32_t lane, const Body& other, Vec offset) {
    const Vec going = Detour::from_word(other.detour).turned(other.intent);
    offset_x[lane] = offset.x;
    offset_y[lane] = offset.y;
    going_x[lane] = going.x;
    going_y[lane] = going.y;
    velocity_x[lane] = other.velocity.x;
    velocity_y[lane] = other.velocity.y;
    radius[lane] = other.radius;
    lag[lane] = other.gait != Gait::None ? other.lag : kMostLag;
    detour[lane] = other.detour;
  }

  float offset_x[kLanes], offset_y[kLanes];
  float going_x[kLanes], going_y[kLanes];  ///< The other's intent, as its detour has turned it.
  float velocity_x[kLanes], velocity_y[kLanes];
  float radius[kLanes];
  uint32_t lag[kLanes];
  uint32_t detour[kLanes];

  // What `Avoidance` makes of them.
  uint32_t octant[kLanes], limit[kLanes];
  uint32_t forward[kLanes], rightward[kLanes];
  float hindrance[kLanes], opposition[kLanes];
  uint32_t is_close[kLanes];
  float course[kLanes];  ///< Of one in front: above 0 if it goes the same way, and below if not.
};

}  // namespace droves::pathfinding
