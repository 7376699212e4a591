// What agents and the world store: places, genes, vars and DNA, and their values at birth.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// x, y, heading, the genes and the vars.
std::vector<Slot> compile_slots(const Section& kind);

/// Each slot after those that its start and bounds read, as nodes of this form.
std::vector<uint32_t> start_order(Context& context, const std::vector<Slot>& slots, Form form);

/// Marks the params that the expression reads, at any remove, as ones that shape the state.
void mark_shaping_params(Model& model, ExprId expr);

/// The length and the first letters, which expressions are checked against. Not the mutation.
Dna compile_dna_shape(const Section& kind);

}  // namespace droves::loader
