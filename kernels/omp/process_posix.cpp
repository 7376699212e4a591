#include <unistd.h>

#include "kernels/omp/process.h"

namespace droves::kernels::omp {

int64_t process_id() { return getpid(); }

}  // namespace droves::kernels::omp
