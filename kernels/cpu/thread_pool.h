// A thread pool. One thread, the leader, posts each job, and the others spin or sleep between jobs.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

namespace droves::kernels::cpu {

/// A count that threads can wait for to go up.
class alignas(64) Signal {
 public:
  uint32_t count() const { return count_; }
  void raise();
  /// Until the count is not `seen`. False if it had to sleep, after spinning for so long.
  bool await(uint32_t seen, std::chrono::microseconds spin);

 private:
  std::atomic<uint32_t> count_ = 0;
  std::atomic<uint32_t> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable raised_;
};

/// Waking a thread can take as long as a step, so one that waits spins at first. But where the
/// cores are wanted by others, a spinner keeps the very thread that it waits for from running. So
/// once the leader's spins keep running out, the whole pool goes straight to sleep for a while.
class ThreadPool {
 public:
  using Work = void (*)(const void* context, uint32_t number, uint32_t of);

  ThreadPool();

  /// Only while nobody works, or to the size that it has.
  void resize(uint32_t size) { size_ = size; }
  uint32_t size() const { return size_; }
  /// The number of jobs posted so far, counting dismissals.
  uint32_t jobs() const { return posted_.count(); }

  /// For the leader, who is number 0.
  void run(Work work, const void* context);
  void dismiss();
  /// For each of the others: does the jobs after the first so many, until they are dismissed.
  void worker_loop(uint32_t number, uint32_t jobs);

  /// From within a job: waits for the others.
  void barrier();
  /// Whether other programs want the cores, so that idle threads sleep at once.
  bool is_oversubscribed() const;

 private:
  using Clock = std::chrono::steady_clock;

  std::chrono::microseconds spin() const;

  Signal posted_;
  Signal done_;
  Signal barrier_passed_;
  Work work_ = nullptr;  ///< Null dismisses them.
  const void* context_ = nullptr;
  std::atomic<Clock::rep> oversubscribed_until_ = 0;
  std::atomic<uint32_t> size_ = 1;
  std::atomic<uint32_t> working_ = 0;
  std::atomic<uint32_t> arrived_ = 0;
  uint32_t cores_;
  int misses_ = 0;
};

/// Supplies a pool with threads. A program links threads_openmp.cpp, and a shared library links
/// threads_own.cpp.
class Threads {
 public:
  /// The caller of `run` counts as one.
  explicit Threads(uint32_t count);
  ~Threads();

  /// Calls `lead` on this thread, with the others ready for its calls of `run`.
  void run_session(const std::function<void()>& lead) const;
  /// Calls `work` on every thread at once. There may be fewer than were asked for.
  void run(ThreadPool::Work work, const void* context) const;
  ThreadPool& pool() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace droves::kernels::cpu
