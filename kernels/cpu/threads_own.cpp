// Starts threads of its own, for use inside another program. OpenMP's would spin for milliseconds
// after each tick unless the whole process's environment were changed, and would outlive the
// simulation.
#include <system_error>
#include <thread>
#include <vector>

#include "kernels/cpu/thread_pool.h"
#include "model/process.h"

namespace droves::kernels::cpu {

struct Threads::State {
  uint32_t wanted = 1;
  std::vector<std::thread> workers;
  bool started = false;
  int64_t process = process_id();
  std::mutex starting;
  ThreadPool pool;

  void worker_loop(uint32_t number) {
    {
      const std::lock_guard size_is_settled(starting);
    }
    pool.worker_loop(number, 0);
  }

  /// A forked child has none of the workers, and must not wait for them, not even to end.
  void begin_afresh_if_forked() {
    if (process == process_id()) return;
    const uint32_t count = wanted;
    std::construct_at(this)->wanted = count;
  }

  /// Carries on with fewer threads if the system refuses some.
  void start() {
    const std::lock_guard lock(starting);
    workers.reserve(wanted - 1);
    started = true;
    while (pool.size() < wanted) {
      try {
        workers.emplace_back(&State::worker_loop, this, pool.size());
      } catch (const std::system_error&) {
        break;
      }
      pool.resize(pool.size() + 1);
    }
  }
};

Threads::Threads(uint32_t count) : state_(std::make_unique<State>()) { state_->wanted = count; }

Threads::~Threads() {
  state_->begin_afresh_if_forked();
  if (state_->workers.empty()) return;
  state_->pool.dismiss();
  for (std::thread& worker : state_->workers) worker.join();
}

void Threads::run_session(const std::function<void()>& lead) const { lead(); }

void Threads::run(ThreadPool::Work work, const void* context) const {
  state_->begin_afresh_if_forked();
  if (!state_->started) state_->start();
  state_->pool.run(work, context);
}

ThreadPool& Threads::pool() const { return state_->pool; }

}  // namespace droves::kernels::cpu
