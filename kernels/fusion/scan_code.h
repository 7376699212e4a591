// A neighbour scan as a GPU takes it: a table of the column that has each role, and a few flags
// that are fixed for the scenario.
#pragma once

#include "kernels/device/scan.h"

namespace droves::kernels {

/// Those from `kWithin` on are there once for each sense.
enum ScanField : uint8_t {
  // The observer's own row.
  kOwnX,
  kOwnY,
  kOwnRegion,
  kOwnWorld,
  // Whole columns.
  kWidths,
  kHeights,
  kTheirX,
  kTheirY,
  kTheirRanks,
  kTheirRegions,
  kCellStarts,
  kEdgesAcross,
  kEdgesDown,
  kShortlist,
  // The observer's own row.
  kWithin,
  kReach,
  kFloor,
  // A whole column, and a counter.
  kKeys,
  kCost,
  // Results in the observer's row, which the later parts of a sense read too.
  kHit,
  kDistance,
  kCount,
  kHitPart,
  kBestSquared,
  kBestScore,
  kBestScoreLow,
  kEndOfSense,
};

inline constexpr uint32_t kSenseFields = kEndOfSense - kWithin;
inline constexpr uint32_t kScanFields = kWithin + kSensesPerScan * kSenseFields;

template <ScanField kField, uint32_t kSense>
inline constexpr uint32_t kOfSense = kField + kSense * kSenseFields;

enum ScanFlag : uint8_t { kWraps, kIsOwnKind, kIsExhaustive, kScanFlags };

struct ScanCode {
  ColumnId columns[kScanFields] = {};  ///< Any may be missing.
  uint32_t flags[kScanFlags] = {};
  uint32_t parts = 0;  ///< A byte for each sense: which part of a sense on a trait it is.
  uint32_t senses = 0;
};

}  // namespace droves::kernels
