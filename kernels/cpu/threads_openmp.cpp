// Takes the threads from OpenMP. Its spin time is fixed for a whole process, so within a session
// they wait in a `ThreadPool` instead.
#include <omp.h>

#include <exception>

#include "kernels/cpu/thread_pool.h"

namespace droves::kernels::cpu {

struct Threads::State {
  int count = 1;
  bool in_session = false;
  ThreadPool pool;
};

Threads::Threads(uint32_t count) : state_(std::make_unique<State>()) {
  state_->count = static_cast<int>(count);
}

Threads::~Threads() = default;

void Threads::run_session(const std::function<void()>& lead) const {
  State& state = *state_;
  std::exception_ptr failure;
  const uint32_t jobs = state.pool.jobs();
  state.in_session = true;
#pragma omp parallel num_threads(state.count)
  {
    state.pool.resize(static_cast<uint32_t>(omp_get_num_threads()));
    if (const int number = omp_get_thread_num(); number != 0) {
      state.pool.worker_loop(static_cast<uint32_t>(number), jobs);
    } else {
      try {
        lead();
      } catch (...) {
        failure = std::current_exception();
      }
      state.pool.dismiss();
    }
  }
  state.in_session = false;
  if (failure) std::rethrow_exception(failure);
}

void Threads::run(ThreadPool::Work work, const void* context) const {
  if (state_->in_session) return state_->pool.run(work, context);
  run_session([&] { state_->pool.run(work, context); });
}

ThreadPool& Threads::pool() const { return state_->pool; }

}  // namespace droves::kernels::cpu
