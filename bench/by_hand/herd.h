// The agents of one kind, kept in grid order.
#pragma once

#include <vector>

#include "bench/by_hand/column.h"
#include "bench/by_hand/team.h"
#include "bench/by_hand/torus.h"

namespace by_hand {

/// Every kind's values begin with its place.
inline constexpr int kX = 0;
inline constexpr int kY = 1;

inline constexpr int32_t kAlive = INT32_MAX;

class Herd {
 public:
  Herd(const Torus& torus, int values, int capacity);

  int count() const { return count_; }
  const Column<float>& operator[](int value) const { return values_[value]; }
  const Column<int32_t>& ids() const { return ids_; }
  /// `kAlive`, or else dead. A kill leaves the lowest lottery ticket here.
  const Column<int32_t>& fates() const { return fates_; }

  /// Somewhere to write new values while the old are still being read.
  const Column<float>& draft(int value) const { return drafts_[value]; }
  void adopt_draft(int value) { std::swap(values_[value], drafts_[value]); }

  /// The first row of each of a band's cells, and then the band's end, as of the last `sort`.
  const int* cell_starts(int band) const { return &cell_starts_[band * (torus_.cells + 1L)]; }

  /// Appends agents with new ids, and returns the row of the first.
  int add(int more);
  /// Drops the dead, and counting-sorts the rest by band and then by cell.
  void sort(const Team& team);

 private:
  void locate(Part part);
  void group_by_band(const Team& team);
  void sort_band(int band);
  void copy_in_order(int begin, int end);
  int* tally_of(int thread) { return &tallies_[thread * tally_pitch_]; }

  Torus torus_;
  int capacity_;
  int count_ = 0;
  int32_t next_id_ = 0;
  std::vector<Column<float>> values_;
  std::vector<Column<float>> drafts_;
  Column<int32_t> ids_{capacity_};
  Column<int32_t> draft_ids_{capacity_};
  Column<int32_t> fates_{capacity_};

  // The sort. The dead go to one more band, past the last.
  Column<int32_t> band_{capacity_};
  Column<int32_t> cell_{capacity_};
  Column<int32_t> by_band_{capacity_};
  Column<int32_t> by_cell_{capacity_};
  size_t tally_pitch_;
  std::vector<int> tallies_;
  std::vector<int> band_starts_;
  std::vector<int> cell_starts_;
};

}  // namespace by_hand
