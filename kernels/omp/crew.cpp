#include "kernels/omp/crew.h"

#include <hwy/cache_control.h>

#include <algorithm>

namespace droves::kernels::omp {
namespace {

using std::chrono::microseconds;

constexpr microseconds kLongSpin{400};
constexpr microseconds kShortSpin{4};
constexpr microseconds kCrowdedFor{50'000};
/// A spin that runs out counts so much, and one that does not takes 1 away.
constexpr int kMiss = 4;
constexpr int kMostMisses = 4 * kMiss;

}  // namespace

void Crew::run(Threads::Work work, const void* context) {
  work_ = work;
  context_ = context;
  meet_as_leader();
  work(context, 0, size_);
  meet_as_leader();
}

void Crew::dismiss() {
  work_ = nullptr;
  meet_as_leader();
}

void Crew::help(uint32_t number) {
  for (meet(); work_ != nullptr; meet()) {
    work_(context_, number, size_);
    meet();
  }
}

bool Crew::meet() {
  const uint32_t round = round_;
  if (++arrived_ == size_) {
    arrived_ = 0;
    ++round_;
    if (sleepers_ == 0) return true;
    {
      const std::lock_guard they_are_asleep(mutex_);
    }
    next_round_.notify_all();
    return true;
  }
  const Clock::time_point end = Clock::now() + (is_crowded() ? kShortSpin : kLongSpin);
  while (round_ == round && Clock::now() < end) hwy::Pause();
  if (round_ != round) return true;
  std::unique_lock lock(mutex_);
  ++sleepers_;
  next_round_.wait(lock, [&] { return round_ != round; });
  --sleepers_;
  return false;
}

void Crew::meet_as_leader() {
  const bool spins_long = !is_crowded();
  const bool in_time = meet();
  if (!spins_long) return;
  misses_ = std::clamp(misses_ + (in_time ? -1 : kMiss), 0, kMostMisses);
  if (misses_ == kMostMisses)
    crowded_until_ = (Clock::now() + kCrowdedFor).time_since_epoch().count();
}

}  // namespace droves::kernels::omp
