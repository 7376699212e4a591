#include "bench/by_hand/herd.h"

#include <numeric>
#include <stdexcept>
#include <utility>

namespace by_hand {
namespace {

/// Keeps two threads' tallies off one cache line.
constexpr size_t kTallyGap = 16;

}  // namespace

Herd::Herd(const Torus& torus, int values, int capacity)
    : torus_(torus),
      capacity_(capacity),
      tally_pitch_(torus.bands + 1 + kTallyGap),
      band_starts_(torus.bands + 1),
      cell_starts_(torus.bands * (torus.cells + 1L)) {
  for (int value = 0; value < values; ++value) {
    values_.emplace_back(capacity);
    drafts_.emplace_back(capacity);
  }
}

int Herd::add(int more) {
  if (more > capacity_ - count_) throw std::length_error("the population outgrew its columns");
  if (more > INT32_MAX - next_id_) throw std::length_error("the ids ran out");
  std::iota(ids_.from(count_), ids_.from(count_ + more), next_id_);
  std::fill_n(fates_.from(count_), more, kAlive);
  next_id_ += more;
  return std::exchange(count_, count_ + more);
}

void Herd::sort(const Team& team) {
  group_by_band(team);
  team.share(torus_.bands, 1, [this](Part part) {
    for (int band = part.begin; band < part.end; ++band) sort_band(band);
  });
  std::swap(values_, drafts_);
  std::swap(ids_, draft_ids_);
  count_ = band_starts_.back();
}

void Herd::locate(Part part) {
  const Torus torus = torus_;
  for (int row = part.begin; row < part.end; row += kLanes) {
    const Ints band = truncate(load(values_[kY].from(row)) * torus.bands_per_unit);
    const Ints cell = truncate(load(values_[kX].from(row)) * torus.cells_per_unit);
    const Ints lives = load(fates_.from(row)) == kAlive;
    store(band_.from(row), lives ? min(band, all(torus.bands - 1)) : all(torus.bands));
    store(cell_.from(row), min(cell, all(torus.cells - 1)));
  }
  int* tally = tally_of(part.thread);
  for (int row = part.begin; row < part.end; ++row) ++tally[band_[row]];
}

void Herd::group_by_band(const Team& team) {
  tallies_.assign(team.threads * tally_pitch_, 0);
  team.share(count_, kLanes, [this](Part part) { locate(part); });

  int placed = 0;
  for (int band = 0; band <= torus_.bands; ++band) {
    band_starts_[band] = placed;
    for (int thread = 0; thread < team.threads; ++thread) {
      placed += std::exchange(tally_of(thread)[band], placed);
    }
  }

  team.share(count_, kLanes, [this](Part part) {
    int* next = tally_of(part.thread);
    for (int row = part.begin; row < part.end; ++row) by_band_[next[band_[row]]++] = row;
  });
}

void Herd::sort_band(int band) {
  const int begin = band_starts_[band];
  const int end = band_starts_[band + 1];
  const int entries = torus_.cells + 1;
  int* starts = &cell_starts_[static_cast<size_t>(band) * entries];
  std::fill_n(starts, entries, 0);
  for (int i = begin; i < end; ++i) ++starts[cell_[by_band_[i]]];
  // Each entry becomes its cell's end, and filling the cell from the back leaves its start.
  std::inclusive_scan(starts, starts + entries, starts, std::plus{}, begin);
  for (int i = end - 1; i >= begin; --i) by_cell_[--starts[cell_[by_band_[i]]]] = by_band_[i];
  copy_in_order(begin, end);
}

void Herd::copy_in_order(int begin, int end) {
  for (size_t value = 0; value < values_.size(); ++value) {
    const float* from = values_[value].from(0);
    float* to = drafts_[value].from(0);
    for (int row = begin; row < end; ++row) to[row] = from[by_cell_[row]];
  }
  for (int row = begin; row < end; ++row) draft_ids_[row] = ids_[by_cell_[row]];
  std::fill(fates_.from(begin), fates_.from(end), kAlive);
}

}  // namespace by_hand
