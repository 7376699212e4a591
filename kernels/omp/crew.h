// Threads that one of them leads from job to job, and how they wait in between.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "kernels/omp/threads.h"

namespace droves::kernels::omp {

/// Waking a thread can take as long as a step, so one that waits spins at first. But where the
/// cores are wanted by others, a spinner keeps the very thread that it waits for from running. So
/// once the leader's spins keep running out, the whole crew goes straight to sleep for a while.
class Crew {
 public:
  /// Only while nobody waits, or to the size that it has.
  void resize(uint32_t size) { size_ = size; }
  uint32_t size() const { return size_; }

  /// For the leader, who is number 0.
  void run(Threads::Work work, const void* context);
  void dismiss();
  /// For each of the others. It returns when they are dismissed.
  void help(uint32_t number);

  /// False if it had to sleep.
  bool meet();
  /// Whether they are likely to be asleep when next they are wanted.
  bool is_crowded() const { return Clock::now().time_since_epoch().count() < crowded_until_; }

 private:
  using Clock = std::chrono::steady_clock;

  /// The others wait long whenever the leader works alone, so only its own waits say anything.
  void meet_as_leader();

  std::atomic<uint32_t> size_ = 1;
  Threads::Work work_ = nullptr;  ///< Null dismisses them.
  const void* context_ = nullptr;

  std::atomic<uint32_t> arrived_ = 0;
  alignas(64) std::atomic<uint32_t> round_ = 0;
  alignas(64) std::atomic<uint32_t> sleepers_ = 0;
  int misses_ = 0;
  std::atomic<Clock::rep> crowded_until_ = 0;
  std::mutex mutex_;
  std::condition_variable next_round_;
};

}  // namespace droves::kernels::omp
