// A run's time series: what a row of counts and metrics holds, when one is due, and how a series of
// any length is downsampled into a fixed amount of memory.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "host/save/serialise.h"
#include "model/engine.h"

namespace droves {

struct MetricRow {
  Clock clock;
  std::vector<uint64_t> counts;                ///< By the model's kinds.
  std::vector<std::optional<double>> metrics;  ///< By its metrics: see `Engine::metrics`.
};

void serialise(auto& archive, MetricRow& row) { archive(row.clock, row.counts, row.metrics); }

/// Whether a row follows the tick that has just ended. One is due each time `every` ticks have
/// passed, or at the end of each day if that is 0.
inline bool is_row_due(const Clock& clock, uint64_t every) {
  return every != 0 ? clock.tick % every == 0 : clock.since_dawn == 0;
}

/// The caller takes the metrics, since those of a whole batch of worlds can be taken at once.
inline MetricRow make_row(const Model& model, Engine& engine, uint32_t world, Metrics metrics) {
  MetricRow row = {engine.clock(world), {}, std::move(metrics)};
  for (KindId kind = 0; kind < model.kinds.size(); ++kind)
    row.counts.push_back(engine.count(world, kind));
  return row;
}

/// Sorts a series of values into at most `kCapacity` buckets of equal width. When they are full,
/// neighbours merge in pairs. `kMerge(bucket, later)` folds a later value or bucket into a bucket.
template <class Value, size_t kCapacity, auto kMerge>
struct HalvingSeries {
  std::vector<Value> buckets = {};  ///< The last may be only partly filled.
  uint64_t added = 0;
  uint64_t per_bucket = 1;

  void add(const Value& value) {
    if (added == per_bucket * kCapacity) halve();
    if (added++ % per_bucket == 0) buckets.emplace_back();
    kMerge(buckets.back(), value);
  }

  /// The buckets before the one that the next value would go into.
  std::vector<Value> closed_buckets() const {
    HalvingSeries next = *this;
    next.add({});
    next.buckets.pop_back();
    return std::move(next.buckets);
  }

 private:
  void halve() {
    for (size_t i = 0; i < kCapacity / 2; ++i) {
      kMerge(buckets[2 * i], buckets[2 * i + 1]);
      std::swap(buckets[i], buckets[2 * i]);
    }
    buckets.resize(kCapacity / 2);
    per_bucket *= 2;
  }
};

inline void keep_later_row(MetricRow& row, const MetricRow& later) { row = later; }

/// Its `closed_buckets` are evenly spaced rows of a run.
using SampledRows = HalvingSeries<MetricRow, 256, keep_later_row>;

}  // namespace droves
