// Parallel loops for the `cpu` back end, with work stealing. Small jobs stay on the calling thread.
#pragma once

#include <algorithm>
#include <atomic>

#include "kernels/cpu/thread_pool.h"
#include "kernels/device/device.h"
#include "model/float_mode.h"

namespace droves::kernels::cpu {

/// One of the threads that are running a parallel job.
struct Worker {
  uint32_t number = 0;
  uint32_t of = 1;

  /// Its even share. Shares meet a multiple of 16 rows from the start, so no vector spans two.
  Rows share(Rows rows) const {
    const auto edge = [&](uint32_t nth) {
      const uint64_t vectors = (uint64_t{rows.size()} + 15) / 16 * nth / of;
      return static_cast<uint32_t>(std::min<uint64_t>(rows.begin + vectors * 16, rows.end));
    };
    return {edge(number), edge(number + 1)};
  }
};

class ParallelFor {
 public:
  explicit ParallelFor(const EngineOptions& options)
      : size_(static_cast<uint32_t>(std::max(options.threads, 1))),
        threads_(size_),
        jobs_(options.jobs),
        least_work_(options.least_parallel_work) {}

  uint32_t size() const { return size_; }

  /// Calls `phase`. If the threads had work in the last tick, they stay awake meanwhile.
  void run_phase(const std::function<void()>& phase) const {
    in_session_ = jobs_.run == nullptr && idle_phases_ < kPhases.size();
    if (!in_session_) return phase();
    ++idle_phases_;
    threads_.run_session(phase);
    in_session_ = false;
  }

  /// Calls `first(worker)` on every thread, and each of `later` once all have done the one before.
  /// None may throw. A job too small to be worth waking the threads for stays on this one. It uses
  /// all of them or one, because OpenMP ends those that a smaller team leaves out. `cost` is a
  /// row's, in instructions of bytecode.
  template <class Work, class... Later>
  void run(uint64_t rows, uint64_t cost, Work first, Later... later) const {
    if (size_ == 1 || rows <= 16 || !is_worth_sharing(rows * cost)) {
      first(Worker{});
      (later(Worker{}), ...);
      return;
    }
    if (jobs_.run != nullptr) {
      run_as_jobs(first);
      (run_as_jobs(later), ...);
      return;
    }
    if (rows * cost >= least_work_) idle_phases_ = 0;
    const auto share = [&](uint32_t number, uint32_t of) {
      const FloatMode mode;
      first(Worker{number, of});
      ((threads_.pool().barrier(), later(Worker{number, of})), ...);
    };
    threads_.run([](const void* context, uint32_t number,
                    uint32_t of) { (*static_cast<decltype(&share)>(context))(number, of); },
                 &share);
  }

  /// Calls `work(worker, some)` until all the items are done, in multiples of `grain`. Items differ
  /// in cost and cores in speed, so a thread begins with its own share, which is in its cache, and
  /// then steals from the others.
  template <class Work>
  void for_each_chunk(Rows items, uint32_t grain, uint64_t rows, uint64_t cost, Work work) const {
    const uint64_t grains = (uint64_t{items.size()} + grain - 1) / grain;
    const uint64_t batch = std::max<uint64_t>(1, grains / (uint64_t{16} * size_));
    const auto item_at = [&](uint64_t nth) {
      return static_cast<uint32_t>(std::min<uint64_t>(items.begin + nth * grain, items.end));
    };
    for (uint32_t share = 0; share < size_; ++share)
      next_[share].grain.store(grains * share / size_, std::memory_order_relaxed);
    run(rows, cost, [&](Worker worker) {
      if (worker.of == 1) return work(worker, items);
      for (uint32_t turn = 0; turn < size_; ++turn) {
        const uint32_t share = (worker.number + turn) % size_;
        const uint64_t end = grains * (share + 1) / size_;
        std::atomic<uint64_t>& next = next_[share].grain;
        for (uint64_t first = 0; next < end && (first = next.fetch_add(batch)) < end;)
          work(worker, Rows{item_at(first), item_at(std::min(first + batch, end))});
      }
    });
  }

 private:
  struct alignas(64) Next {
    std::atomic<uint64_t> grain = 0;
  };

  /// A game may run its jobs one after another, so none of them waits for any other.
  template <class Work>
  void run_as_jobs(Work& work) const {
    auto share = [&](uint32_t number) {
      const FloatMode mode;
      work(Worker{number, size_});
    };
    jobs_.run(
        jobs_.user,
        [](void* context, uint32_t number) { (*static_cast<decltype(&share)>(context))(number); },
        &share, size_);
  }

  /// Threads that are awake are quick to start, and have their share of the rows in their caches.
  bool is_worth_sharing(uint64_t work) const {
    return work >= least_work_ ||
           (in_session_ && work >= least_work_ / 16 && !threads_.pool().is_oversubscribed());
  }

  uint32_t size_;
  Threads threads_;
  JobSystem jobs_;
  uint64_t least_work_;
  mutable std::vector<Next> next_ = std::vector<Next>(size_);  ///< By share.
  mutable bool in_session_ = false;
  mutable size_t idle_phases_ = kPhases.size();
};

}  // namespace droves::kernels::cpu
