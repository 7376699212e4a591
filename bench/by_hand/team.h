// Work shared between threads in fixed parts, so that a run does not depend on their timing.
#pragma once

#include <algorithm>
#include <cstdint>

namespace by_hand {

struct Part {
  int thread;
  int begin;
  int end;
};

struct Team {
  int threads = 1;

  template <class Work>
  void each_thread(Work work) const {
    if (threads == 1) return work(0);
#pragma omp parallel for num_threads(threads) schedule(static, 1)
    for (int thread = 0; thread < threads; ++thread) work(thread);
  }

  /// Cuts [0, count) at multiples of `grain`, into one part for each thread.
  template <class Work>
  void share(int count, int grain, Work work) const {
    const int64_t grains = (count + grain - 1) / grain;
    const auto cut = [&](int nth) { return static_cast<int>(grains * nth / threads) * grain; };
    each_thread(
        [&](int thread) { work(Part{thread, cut(thread), std::min(count, cut(thread + 1))}); });
  }
};

}  // namespace by_hand
