#include "kernels/cpu/thread_pool.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <thread>

namespace droves::kernels::cpu {
namespace {

using std::chrono::microseconds;

constexpr microseconds kSpin{400};
constexpr microseconds kOversubscribedFor{50'000};
/// A spin that runs out counts so much, and one that does not takes 1 away.
constexpr int kMiss = 4;
constexpr int kMostMisses = 4 * kMiss;

}  // namespace

void Signal::raise() {
  ++count_;
  if (sleepers_ == 0) return;
  {
    const std::lock_guard they_are_asleep(mutex_);
  }
  raised_.notify_all();
}

bool Signal::await(uint32_t seen, microseconds spin) {
  const auto end = std::chrono::steady_clock::now() + spin;
  while (count_ == seen && std::chrono::steady_clock::now() < end) hwy::Pause();
  if (count_ != seen) return true;
  std::unique_lock lock(mutex_);
  ++sleepers_;
  raised_.wait(lock, [&] { return count_ != seen; });
  --sleepers_;
  return false;
}

ThreadPool::ThreadPool() : cores_(std::thread::hardware_concurrency()) {}

void ThreadPool::run(Work work, const void* context) {
  const uint32_t done = done_.count();
  work_ = work;
  context_ = context;
  working_ = size_.load();
  posted_.raise();
  work(context, 0, size_);
  // The others wait long whenever the leader works alone, so only its own waits say anything.
  const microseconds patience = spin();
  const bool in_time = --working_ == 0 || done_.await(done, patience);
  if (patience != kSpin) return;
  misses_ = std::clamp(misses_ + (in_time ? -1 : kMiss), 0, kMostMisses);
  if (misses_ == kMostMisses)
    oversubscribed_until_ = (Clock::now() + kOversubscribedFor).time_since_epoch().count();
}

void ThreadPool::dismiss() {
  work_ = nullptr;
  posted_.raise();
}

void ThreadPool::worker_loop(uint32_t number, uint32_t jobs) {
  for (posted_.await(jobs, spin()); work_ != nullptr; posted_.await(++jobs, spin())) {
    work_(context_, number, size_);
    if (--working_ == 0) done_.raise();
  }
}

void ThreadPool::barrier() {
  const uint32_t passed = barrier_passed_.count();
  if (++arrived_ != size_) {
    barrier_passed_.await(passed, spin());
    return;
  }
  arrived_ = 0;
  barrier_passed_.raise();
}

bool ThreadPool::is_oversubscribed() const {
  return size_ > cores_ || Clock::now().time_since_epoch().count() < oversubscribed_until_;
}

microseconds ThreadPool::spin() const { return is_oversubscribed() ? microseconds{0} : kSpin; }

}  // namespace droves::kernels::cpu
