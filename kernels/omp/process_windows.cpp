#include <process.h>

#include "kernels/omp/process.h"

namespace droves::kernels::omp {

int64_t process_id() { return _getpid(); }

}  // namespace droves::kernels::omp
