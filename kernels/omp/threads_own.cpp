// Threads for a guest in another's program. OpenMP's would spin while the game wants the cores,
// unless the environment of the whole process were changed, and would outlive the simulation.
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "kernels/omp/process.h"
#include "kernels/omp/threads.h"

namespace droves::kernels::omp {

struct Threads::State {
  static constexpr int kSpins = 10'000;  ///< A few microseconds.

  uint32_t count = 1;
  std::vector<std::thread> helpers;
  bool started = false;
  int64_t process = process_id();
  Work work = nullptr;  ///< Null tells the helpers to end.
  const void* context = nullptr;

  std::atomic<uint32_t> arrived = 0;
  std::atomic<uint32_t> round = 0;
  std::mutex mutex;
  std::condition_variable next_round;

  void meet() {
    const uint32_t mine = round;
    if (++arrived == count) {
      arrived = 0;
      {
        const std::lock_guard lock(mutex);
        ++round;
      }
      return next_round.notify_all();
    }
    for (int spin = 0; spin < kSpins; ++spin) {
      if (round != mine) return;
    }
    std::unique_lock lock(mutex);
    next_round.wait(lock, [&] { return round != mine; });
  }

  void help(uint32_t number) {
    {
      const std::lock_guard count_is_settled(mutex);
    }
    for (meet(); work != nullptr; meet()) {
      work(context, number, count);
      meet();
    }
  }

  /// A forked child has none of the helpers, and must not wait for them, not even to end.
  void begin_afresh_if_forked() {
    if (process == process_id()) return;
    const uint32_t wanted = count;
    std::construct_at(this)->count = wanted;
  }

  /// Goes on with those that it can get.
  void start() {
    const std::lock_guard lock(mutex);
    const uint32_t wanted = count;
    helpers.reserve(wanted - 1);
    started = true;
    for (count = 1; count < wanted; ++count) {
      try {
        helpers.emplace_back(&State::help, this, count);
      } catch (const std::system_error&) {
        break;
      }
    }
  }
};

Threads::Threads(uint32_t count) : state_(std::make_unique<State>()) { state_->count = count; }

Threads::~Threads() {
  state_->begin_afresh_if_forked();
  if (state_->helpers.empty()) return;
  state_->work = nullptr;
  state_->meet();
  for (std::thread& helper : state_->helpers) helper.join();
}

void Threads::run(Work work, const void* context) const {
  state_->begin_afresh_if_forked();
  if (!state_->started) state_->start();
  state_->work = work;
  state_->context = context;
  state_->meet();
  work(context, 0, state_->count);
  state_->meet();
}

void Threads::meet() const { state_->meet(); }

}  // namespace droves::kernels::omp
