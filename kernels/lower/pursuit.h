// Lowers what follows a round of senses: a walker keeps to the target that it is pursuing, and a
// sense remembers where it found somebody.
#pragma once

#include "kernels/lower/scope.h"

namespace droves::kernels {

/// The sense finds that target, however far off, while it passes the rest of the filter.
void keep_pursuing(Builder& code, uint32_t round);
void remember(Builder& code, uint32_t round);

}  // namespace droves::kernels
