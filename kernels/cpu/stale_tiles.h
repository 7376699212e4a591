// Remembers where a stencil's cells last changed, so that it can skip the rest. Looking for changes
// costs time, so it stops for a while wherever they turn out to be widespread.
#pragma once

#include <atomic>
#include <vector>

#include "kernels/cpu/parallel_for.h"
#include "kernels/cpu/simd.h"

namespace droves::kernels::cpu {

class StaleTiles {
 public:
  /// `run_all(rows)` runs the program on rows of cells, and `run_stale(worker, pass, lines)` is
  /// `run_stencil`.
  template <class RunAll, class RunStale>
  void run(const ParallelFor& parallel, const StencilJob& job, RunAll run_all, RunStale run_stale) {
    const uint32_t lines = job.lines * job.worlds;
    if (pause_ != 0) {
      --pause_;
      return run_all(Rows{0, lines * job.columns});
    }
    const uint32_t tiles_each = (job.columns + kTile - 1) / kTile;
    const uint32_t words = (tiles_each + 63) / 64;
    last_.resize(size_t{lines} * words);
    next_.resize(last_.size());
    const StencilPass pass{job, is_known_ ? last_.data() : nullptr, next_.data(), words};
    // A few lines are tried first, since each is dearer than it would be in `run_all`.
    const uint32_t trial = is_known_ ? lines : std::min(lines, lines / 16 + 4);
    std::atomic<uint64_t> stale = 0;
    for (const Rows some : {Rows{0, trial}, Rows{trial, lines}}) {
      const uint64_t cells = is_known_ ? 3 * stale_ * kTile : uint64_t{some.size()} * job.columns;
      parallel.for_each_chunk(
          some, some.size() / (4 * parallel.size()) + 1, cells, 16,
          [&](Worker worker, Rows mine) { stale += run_stale(worker, pass, mine); });
      if (4 * stale > uint64_t{some.end} * tiles_each) {
        give_up();
        return run_all(Rows{some.end * job.columns, lines * job.columns});
      }
    }
    if (is_known_) next_pause_ = 1;
    last_.swap(next_);
    stale_ = stale;
    is_known_ = true;
  }

  void disturb() {
    if (is_known_) give_up();
  }

 private:
  void give_up() {
    constexpr uint32_t kLongestPause = 64;
    is_known_ = false;
    pause_ = next_pause_ = std::min(4 * next_pause_, kLongestPause);
  }

  std::vector<uint64_t> last_;  ///< As in `StencilPass`.
  std::vector<uint64_t> next_;
  bool is_known_ = false;  ///< Whether `last_` is true.
  uint64_t stale_ = 0;
  uint32_t pause_ = 0;  ///< Ticks until it looks for changes again.
  uint32_t next_pause_ = 1;
};

}  // namespace droves::kernels::cpu
