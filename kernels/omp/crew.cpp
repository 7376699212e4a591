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
  meet();
  work(context, 0, size_);
  meet();
}

void Crew::dismiss() {
  work_ = nullptr;
  meet();
}

void Crew::help(uint32_t number) {
  for (meet(); work_ != nullptr; meet()) {
    work_(context_, number, size_);
    meet();
  }
}

void Crew::meet() {
  const uint32_t round = round_;
  if (++arrived_ == size_) {
    arrived_ = 0;
    ++round_;
    if (sleepers_ == 0) return;
    {
      const std::lock_guard they_are_asleep(mutex_);
    }
    return next_round_.notify_all();
  }
  if (spin_through(round)) return;
  std::unique_lock lock(mutex_);
  ++sleepers_;
  next_round_.wait(lock, [&] { return round_ != round; });
  --sleepers_;
}

bool Crew::spin_through(uint32_t round) {
  const bool is_brief = is_crowded();
  const Clock::time_point end = Clock::now() + (is_brief ? kShortSpin : kLongSpin);
  while (round_ == round && Clock::now() < end) hwy::Pause();
  const bool ended = round_ != round;
  if (is_brief) return ended;
  const int misses = std::clamp(misses_ + (ended ? -1 : kMiss), 0, kMostMisses);
  if (misses != misses_) misses_ = misses;
  if (misses == kMostMisses) crowded_until_ = (end + kCrowdedFor).time_since_epoch().count();
  return ended;
}

}  // namespace droves::kernels::omp
