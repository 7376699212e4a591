// All that is written once for each kind of processor: memory, the interpreter, the neighbour scan
// and a few primitives. Every address here is the target's own, and the host never follows one.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kernels/grants.h"
#include "kernels/planner.h"
#include "kernels/scan.h"
#include "kernels/walking.h"
#include "model/engine.h"

namespace droves::kernels {

struct Rows {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
};

using Columns = std::span<uint32_t* const>;

struct Arguments {
  uint32_t first = 0;
  uint32_t second = 0;
};

struct Download {
  const uint32_t* from = nullptr;
  std::span<uint32_t> to;
};

/// Columns to be put in a new order together.
struct Permutation {
  static constexpr uint32_t kMost = 4;
  const uint32_t* from[kMost] = {};
  uint32_t* to[kMost] = {};
  uint32_t columns = 0;
};

/// Calls take effect in order. Only `download` need wait for them. Any size may be 0.
class Target {
 public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  /// Aligned to 64 bytes, and holding anything.
  virtual uint32_t* allocate(size_t words) = 0;
  virtual void release(uint32_t* memory) noexcept = 0;
  /// The bytes that it can allocate, if it has a memory of its own.
  virtual std::optional<uint64_t> own_memory() const { return std::nullopt; }

  virtual void fill(uint32_t* memory, size_t words, uint8_t byte) = 0;
  virtual void copy(const uint32_t* from, uint32_t* to, size_t words) = 0;
  virtual void upload(std::span<const uint32_t> from, uint32_t* to) = 0;
  virtual void download(std::span<const Download> downloads) = 0;
  /// The same for one column, each of whose words becomes 64 bits.
  virtual void download_widened(const uint32_t* from, std::span<uint64_t> to) {
    std::vector<uint32_t> words(to.size());
    const Download all{from, words};
    download({&all, 1});
    std::copy(words.begin(), words.end(), to.begin());
  }

  /// Calls `phase`, which makes many of the calls below in quick succession.
  virtual void run_phase(const std::function<void()>& phase) { phase(); }
  virtual void run(const Program& program, Columns columns, Rows rows, Arguments arguments) = 0;
  /// `pairs` may be null.
  virtual void scan(const ScanJob& job, const Program* pairs, Columns columns) = 0;
  /// Runs a `Planner` on each row.
  virtual void plan(const PlanJob& job, Columns columns, uint32_t rows) = 0;
  /// Runs a `Walker` on each row.
  virtual void walk(const WalkJob& job, Columns columns, uint32_t rows) = 0;
  virtual void grant(const GrantJob& job) = 0;

  /// Lists in `order` the rows whose cell is below `cells`, by cell, and leaves in `starts` where
  /// each cell begins in that list, and lastly the list's length. `cell` is left holding anything.
  virtual void sort_by_cell(uint32_t* cell, uint32_t rows, uint32_t cells, uint32_t* order,
                            uint32_t* starts) = 0;
  virtual void permute(const uint32_t* order, uint32_t rows, const Permutation& permutation) = 0;
  /// Stable.
  virtual void sort_pairs(uint64_t* keys, uint64_t* values, uint32_t size) = 0;
  /// Replaces each value by the sum of those before it.
  virtual void exclusive_scan(uint32_t* values, uint32_t size) = 0;

  virtual void add_statistics(Statistics& /*statistics*/) const {}
};

}  // namespace droves::kernels
