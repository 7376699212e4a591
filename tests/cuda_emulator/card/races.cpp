#include "tests/cuda_emulator/card/races.h"

#include <algorithm>
#include <new>

#include "tests/cuda_emulator/error.h"

namespace droves::emulator {

Shadow::Shadow(std::size_t bytes)
    : words_(static_cast<Word*>(std::calloc(bytes / 4 + 1, sizeof(Word)))),
      strong_(static_cast<StrongWord*>(std::calloc(bytes / 4 + 1, sizeof(StrongWord)))) {
  if (!words_ || !strong_) throw std::bad_alloc();
}

const char* verb_of(Access access) {
  constexpr std::array kVerbs{"reads",
                              "writes",
                              "atomically reads",
                              "atomically writes",
                              "atomically updates",
                              "reads by ld.global.nc"};
  return kVerbs[static_cast<int>(access)];
}

void RaceDetector::begin_launch() {
  launch_start_ = ++now_;
  turns_.clear();
  words_touched_ = 0;
  most_atomics_ = 0;
}

void RaceDetector::begin_warp(std::uint32_t block, std::uint32_t warp) {
  warp_start_ = ++now_;
  held_ = {};
  turns_.push_back({now_, block, warp});
}

void RaceDetector::synchronise_lanes(Mask group, bool whole_warp) {
  ++now_;
  if (whole_warp) {
    warp_barrier_ = now_;
    return;
  }
  std::array<std::uint32_t, kLanes> joined{};
  for_lanes(group, [&](unsigned lane) {
    for (unsigned other = 0; other < kLanes; ++other) {
      joined[other] = std::max(joined[other], ordered_until_[lane][other]);
    }
    joined[lane] = now_;
  });
  for_lanes(group, [&](unsigned lane) { ordered_until_[lane] = joined; });
}

void RaceDetector::check(Shadow& shadow, std::size_t index, Access access, unsigned lane,
                         Space space) const {
  const std::uint32_t seen = shadow.word(index).seen;
  for (std::uint32_t sorts = seen & conflicts(access); sorts != 0; sorts &= sorts - 1) {
    auto earlier = static_cast<Access>(std::countr_zero(sorts));
    const AccessRecord& record = record_of(shadow, index, earlier);
    if (earlier == Access::Read && (seen & bit(Access::NonCoherent)) != 0) {
      earlier = Access::NonCoherent;
    }
    // Nothing orders a non-coherent load with a write, even within one thread.
    const bool stale = access == Access::NonCoherent || earlier == Access::NonCoherent;
    const Mask others = stale ? record.lanes : unordered(record, lane);
    if (others == 0) continue;
    const Turn& turn = *(std::ranges::upper_bound(turns_, record.time, {}, &Turn::time) - 1);
    violation(
        CUDA_ERROR_LAUNCH_FAILED,
        "race: thread {} {} the {} word at byte {}, which thread {} of block {} {} at line {}",
        turns_.back().warp * kLanes + lane, verb_of(access),
        space == Space::Shared ? "shared" : "global",
        space == Space::Shared ? index * 4 % kDynamicShared : index * 4,
        turn.warp * kLanes + first_lane(others), turn.block, verb_of(earlier), record.line);
  }
}

}  // namespace droves::emulator
