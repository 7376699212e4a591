// To and from the form of state that all back ends share.
#pragma once

#include "cpu_ref/world.h"

namespace droves::ref {

WorldState state_of(const World& world);
void restore(World& world, const WorldState& state);
void write_field(Agent& agent, const Field& field, uint32_t bits);

}  // namespace droves::ref
