#include <omp.h>

#include "kernels/omp/threads.h"

namespace droves::kernels::omp {

struct Threads::State {
  int count;
};

Threads::Threads(uint32_t count) : state_(new State{static_cast<int>(count)}) {}

Threads::~Threads() = default;

void Threads::run(Work work, const void* context) const {
#pragma omp parallel num_threads(state_->count)
  work(context, static_cast<uint32_t>(omp_get_thread_num()),
       static_cast<uint32_t>(omp_get_num_threads()));
}

void Threads::meet() const {
#pragma omp barrier
}

}  // namespace droves::kernels::omp
