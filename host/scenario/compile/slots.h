// What agents and the world store: places, genes, vars and DNA, and their values at birth.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// x, y, heading, the genes and the vars.
std::vector<Slot> compile_slots(const Section& kind);

/// The world's or a kind's `vars`.
std::vector<Slot> compile_vars(const Section& owner);

/// Each slot after those that its start and bounds read, as nodes of this form.
std::vector<uint32_t> start_order(Context& context, const std::vector<Slot>& slots, Form form);

/// The length and the first letters, which expressions are checked against. Not the mutation.
Dna compile_dna_shape(const Section& kind);

}  // namespace droves::loader
