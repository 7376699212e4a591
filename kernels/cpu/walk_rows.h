// Runs a `WalkJob` on the CPU.
#pragma once

#include <hwy/cache_control.h>

#include <array>

#include "kernels/device/crowds.h"

namespace droves::kernels::cpu {

/// Those who move are set apart from the rest, which spares a mispredicted branch for each. Their
/// tiles, which are seldom in the cache, can then be fetched together.
inline void walk_rows(const WalkJob& job, uint32_t* const* columns, Rows rows) {
  constexpr uint32_t kBatch = 32;
  constexpr auto kStay = static_cast<uint32_t>(pathfinding::MoveRequest::Mode::Stay);
  const auto all_stay = [&](uint32_t first) {
    uint32_t others = 0;
    for (size_t i = 0; i < kBatch; ++i) others |= columns[job.mode][first + i] ^ kStay;
    return others == 0;
  };
  for (uint32_t first = rows.begin; first < rows.end; first += kBatch) {
    const uint32_t size = std::min(kBatch, rows.end - first);
    if (job.own.radius == kNoColumn && size == kBatch && all_stay(first)) continue;
    std::array<uint32_t, kBatch> order = {};
    uint32_t movers = 0;
    for (uint32_t i = 0; i < size; ++i) {
      order[movers] = order[size - 1 - (i - movers)] = first + i;
      movers += columns[job.mode][first + i] != kStay ? 1 : 0;
    }
    for (uint32_t i = 0; job.ground.column != kNoColumn && i < movers; ++i) {
      const auto [own, pace, goal] = Walker(job, columns, order[i]).first_reads();
      hwy::Prefetch(own);
      if (job.bends != 0) continue;
      hwy::Prefetch(pace);
      hwy::Prefetch(goal);
    }
    for (uint32_t i = size; i-- > 0;) {
      if (job.bends != 0) {
        CrowdWalker<false>(job, columns, order[i]).run();
      } else {
        Walker(job, columns, order[i]).run();
      }
    }
  }
}

}  // namespace droves::kernels::cpu
