// `Device`: the interface that the CPU and a GPU each implement. It has memory, a way to run
// programs and neighbour scans, and a few parallel primitives. Every address here is in the
// device's memory.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kernels/device/arguments.h"
#include "kernels/device/extent.h"
#include "kernels/device/grants.h"
#include "kernels/device/planner.h"
#include "kernels/device/scan.h"
#include "kernels/device/stencil.h"
#include "kernels/device/walking.h"
#include "model/engine.h"

namespace droves::kernels {

using Columns = std::span<uint32_t* const>;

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

class CpuDevice;
class GpuDevice;

/// Calls take effect in order. Only `download` need wait for them. Any size may be 0.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  // Every device is one of these two.
  virtual CpuDevice* as_cpu() { return nullptr; }
  virtual GpuDevice* as_gpu() { return nullptr; }

  /// Throws an OutOfMemory or std::bad_alloc. The memory is suitably aligned, and uninitialised.
  virtual uint32_t* allocate(size_t words) = 0;
  virtual void release(uint32_t* memory) noexcept = 0;
  /// The bytes that it can hold in all, as things stand now, if it has a memory of its own.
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

  /// Says that something other than a stencil has written what one reads.
  virtual void disturb_stencils() {}
  /// Starts any work that it has been buffering.
  virtual void submit() {}
  /// Calls `phase`, which makes many of the calls below in quick succession.
  virtual void run_phase(const std::function<void()>& phase) { phase(); }
  /// Runs a `Planner` on each row.
  virtual void find_plans(const PlanJob& job, Columns columns, Extent rows) = 0;
  /// Runs a `Walker` on each row, or a `CrowdWalker` if the job bends.
  virtual void walk(const WalkJob& job, Columns columns, Extent rows) = 0;
  virtual void grant(const GrantJob& job, Extent rows) = 0;
  // The jobs of one call are independent.
  virtual void sort(std::span<const SortJob> jobs) = 0;
  virtual void prefix_sum(std::span<const PrefixSumJob> jobs) = 0;

  /// Only the counts that a GPU keeps.
  virtual Statistics statistics() const { return {}; }
};

/// The CPU shares the host's memory, and runs a stage one step at a time. One such device may
/// release what another has allocated.
class CpuDevice : public Device {
 public:
  CpuDevice* as_cpu() final { return this; }

  virtual uint32_t threads() const = 0;
  virtual void run(const Program& program, Columns columns, Rows rows, Arguments arguments) = 0;
  /// The same, on all the cells of a grid that could change.
  virtual void run_stencil(const Program& program, Columns columns, const StencilJob& job) = 0;
  /// Observers that are indexed look only from the rows in `turns`. `pairs` may be null.
  virtual void scan(const ScanJob& job, std::span<const Rows> turns, const Program* pairs,
                    Columns columns) = 0;
  /// Lists in `order` the rows whose cell is below `cells`, by cell, and leaves in `starts` where
  /// each cell begins in that list, and lastly the list's length. `starts` needs room for one more.
  virtual void sort_by_cell(uint32_t* cell, uint32_t rows, uint32_t cells, uint32_t* order,
                            uint32_t* starts) = 0;
  virtual void permute(const uint32_t* order, uint32_t rows, const Permutation& permutation) = 0;
};

struct Kernel;

/// A GPU runs asynchronously, and pays for each launch. So its programs and scans are fused into
/// kernels.
class GpuDevice : public Device {
 public:
  GpuDevice* as_gpu() final { return this; }

  /// These will be launched often enough to repay compiling them.
  virtual void compile(std::span<const Kernel> kernels) = 0;
  /// Takes an extent for each of the kernel's chains, and arguments for each pass that takes any.
  virtual void launch(const Kernel& kernel, std::span<const Extent> extents,
                      std::span<const PassArguments> arguments, Columns columns) = 0;
};

}  // namespace droves::kernels
