#pragma once

#include <cstdint>

namespace droves::kernels::omp {

/// It differs in a child that was forked.
int64_t process_id();

}  // namespace droves::kernels::omp
