// The `Device` of the GPU back ends. It launches each fused kernel, compiled or interpreted, and
// the built-in sort, prefix sum, planner and pathfinding kernels.
#include <bit>
#include <cstring>

#include "kernels/cuda/executor.h"
#include "kernels/cuda/queue.h"
#include "kernels/fusion/kernel.h"

namespace droves::kernels::gpu {
namespace {

uint32_t blocks_for(uint32_t items, uint32_t each) {
  return items / each + (items % each != 0 ? 1 : 0);
}

/// Gathers tasks into as few launches as hold them.
template <class Task>
class Batcher {
 public:
  Batcher(GpuQueue& queue, BuiltInKernel kernel) : queue_(queue), kernel_(kernel) {}

  void add(const Task& task, uint32_t blocks) {
    if (blocks == 0) return;
    batch_.tasks[size_] = task;
    batch_.end_blocks[size_] = blocks_ += blocks;
    if (++size_ == TaskBatch<Task>::kMost) launch();
  }

  void launch() {
    queue_.enqueue(kernel_, {blocks_, Task::kThreads, Task::kSharedBytes}, batch_);
    batch_ = {};
    size_ = blocks_ = 0;
  }

 private:
  GpuQueue& queue_;
  BuiltInKernel kernel_;
  TaskBatch<Task> batch_;
  uint32_t size_ = 0;
  uint32_t blocks_ = 0;
};

/// How one list's tiles are merged: in as few passes as may be, with about the same fan-in.
struct MergePlan {
  explicit MergePlan(SortJob for_job) : job(for_job) {
    constexpr auto kMostBits = static_cast<uint32_t>(std::countr_zero(MergeRuns::kMostFanIn));
    const auto bits = static_cast<uint32_t>(std::bit_width(std::max(tiles(), 1U) - 1));
    passes = blocks_for(bits, kMostBits);
    fan_in = passes != 0 ? 1U << blocks_for(bits, passes) : 1;
  }

  uint32_t rows() const { return job.rows.rows.end; }
  uint32_t tiles() const { return blocks_for(rows(), SortTiles::kTile); }
  size_t items_of_space() const { return size_t{rows()} * std::min(passes, 2U); }
  /// Where the items are after so many merges.
  SortItem* space_after(uint32_t merges) const {
    return merges < passes ? space + size_t{rows()} * (merges % 2) : nullptr;
  }

  SortJob job;
  uint32_t passes = 0;
  uint32_t fan_in = 1;
  uint32_t length = SortTiles::kTile;
  SortItem* space = nullptr;
};

class Gpu final : public GpuQueue {
 public:
  using GpuQueue::GpuQueue;

  void compile(std::span<const Kernel> kernels) override {
    const std::vector<CompiledKernel> compiled = executor().compile(kernels);
    for (size_t i = 0; i < kernels.size(); ++i) kernels_[&kernels[i]].compiled = compiled[i];
  }

  void launch(const Kernel& kernel, std::span<const Extent> extents,
              std::span<const PassArguments> arguments, Columns columns) override {
    parameter_.clear();
    uint32_t blocks = 0;
    const PassArguments* next = arguments.data();
    for (size_t i = 0; i < extents.size(); ++i) {
      const Chain& chain = kernel.chains[i];
      const Extent extent = stable_extent(extents[i]);
      const uint32_t first = blocks;
      blocks += blocks_for(extent.rows.size(), kRowsPerBlock);
      append(ChainArguments{extent, first, blocks});
      for (uint32_t pass = 0; pass < chain.passes_with_arguments; ++pass) append(*next++);
      for (const ColumnSlot& slot : chain.slots)
        append(slot.column != kNoColumn ? columns[slot.column] : nullptr);
    }
    if (blocks == 0) return;

    KernelState& state = kernels_[&kernel];
    if (state.compiled != nullptr)
      return enqueue(state.compiled, {blocks, kRowsPerBlock}, parameter_);
    interpret(kernel, state, blocks);
  }

  void find_plans(const PlanJob& job, Columns columns, Extent rows) override {
    if (rows.rows.size() != 0)
      launch_on_rows(BuiltInKernel::plan, PlanRows{stable_extent(rows), table_of(columns), job});
  }
  void walk(const WalkJob& job, Columns columns, Extent rows) override {
    if (rows.rows.size() == 0) return;
    const WalkRows work{stable_extent(rows), table_of(columns), job};
    if (job.bends) return launch_on_rows(BuiltInKernel::steer, SteerRows{work});
    launch_on_rows(BuiltInKernel::walk, work);
    if (job.route_words != 0) launch_on_rows(BuiltInKernel::route, RouteRows{work});
  }
  void grant(const GrantJob& job, Extent rows) override {
    launch_on_rows(BuiltInKernel::grant, GrantRows{stable_extent(rows), job});
  }

  void sort(std::span<const SortJob> jobs) override {
    std::vector<MergePlan> plans;
    size_t items = 0;
    uint32_t passes = 0;
    for (SortJob job : jobs) {
      job.rows = stable_extent(job.rows);
      items += plans.emplace_back(job).items_of_space();
      passes = std::max(passes, plans.back().passes);
    }
    auto* space = static_cast<SortItem*>(scratch(items * sizeof(SortItem)));
    Batcher<SortTiles> tiles(*this, BuiltInKernel::sort_tiles);
    for (MergePlan& plan : plans) {
      plan.space = std::exchange(space, space + plan.items_of_space());
      tiles.add({{plan.job, plan.space_after(0)}}, plan.tiles());
    }
    tiles.launch();
    Batcher<MergeRuns> merges(*this, BuiltInKernel::merge_runs);
    for (uint32_t pass = 0; pass < passes; ++pass) {
      for (MergePlan& plan : plans) {
        if (pass >= plan.passes) continue;
        merges.add({{plan.job, plan.space_after(pass + 1)},
                    plan.space_after(pass),
                    plan.length,
                    plan.fan_in},
                   blocks_for(plan.rows(), MergeRuns::kThreads));
        plan.length *= plan.fan_in;
      }
      merges.launch();
    }
  }

  void prefix_sum(std::span<const PrefixSumJob> jobs) override {
    // One block goes through this many chunks sooner than a second launch could help it.
    constexpr uint32_t kChunksForOneBlock = 4;
    constexpr uint32_t kMost = PrefixSumTask::kMostStretches;
    auto* totals = static_cast<uint32_t*>(scratch(jobs.size() * kMost * sizeof(uint32_t)));
    Batcher<PrefixSumTask> batch(*this, BuiltInKernel::prefix_sum);
    for (const uint32_t only_totals : {1, 0}) {
      for (size_t i = 0; i < jobs.size(); ++i) {
        const PrefixSumJob job = {jobs[i].from, jobs[i].to, stable_extent(jobs[i].rows)};
        const uint32_t chunks = blocks_for(job.rows.rows.end, PrefixSumTask::kChunk);
        const uint32_t each =
            chunks <= kChunksForOneBlock ? kChunksForOneBlock : blocks_for(chunks, kMost);
        const uint32_t stretches = blocks_for(chunks, each);
        if (only_totals == 0 || stretches > 1)
          batch.add({job, totals + i * kMost, each * PrefixSumTask::kChunk, only_totals},
                    stretches);
      }
      batch.launch();
    }
  }

 private:
  struct KernelState {
    CompiledKernel compiled = nullptr;
    std::optional<KernelCode> code;
    uint32_t registers = 0;
  };

  template <class T>
  void append(const T& value) {
    const Bytes bytes = bytes_of(std::span(&value, 1));
    parameter_.insert(parameter_.end(), bytes.begin(), bytes.end());
  }

  uint32_t* const* table_of(Columns columns) {
    return static_cast<uint32_t* const*>(table(std::as_bytes(columns)));
  }

  template <class Work>
  void launch_on_rows(BuiltInKernel kernel, const Work& work) {
    enqueue(kernel, {blocks_for(work.rows.rows.size(), kRowsPerBlock), kRowsPerBlock}, work);
  }

  void upload_code(const Kernel& kernel, KernelState& state) {
    std::vector<ChainCode> chains;
    std::vector<PassCode> passes;
    std::vector<Instruction> instructions;
    std::vector<uint32_t> constants;
    const auto size_of = [](const auto& list) { return static_cast<uint32_t>(list.size()); };
    size_t at = 0;
    for (const Chain& chain : kernel.chains) {
      chains.push_back({{size_of(passes), size_of(passes) + size_of(chain.passes)},
                        static_cast<uint32_t>(at),
                        static_cast<uint32_t>(at + chain.offset_of_slot(0))});
      at += chain.argument_bytes();
      uint32_t with_arguments = 0;
      for (const Pass& pass : chain.passes) {
        const Program& program = pass.program;
        passes.push_back({size_of(instructions), size_of(program.instructions), program.prologue,
                          size_of(constants), size_of(program.constants), program.mask,
                          pass.takes_arguments() ? with_arguments++ : kNoArguments,
                          pass.scan && pass.is_general() ? 1U : 0U,
                          pass.scan.value_or(ScanCode{})});
        instructions.insert(instructions.end(), program.instructions.begin(),
                            program.instructions.end());
        constants.insert(constants.end(), program.constants.begin(), program.constants.end());
        state.registers = std::max(state.registers, program.registers - size_of(program.constants));
      }
    }
    state.code = {keep<ChainCode>(chains), keep<PassCode>(passes), keep<Instruction>(instructions),
                  keep<uint32_t>(constants)};
  }

  void interpret(const Kernel& kernel, KernelState& state, uint32_t blocks) {
    if (!state.code) upload_code(kernel, state);
    ThreadLayout layout(blocks * kRowsPerBlock, state.registers);
    if (layout.spill_words != 0)
      layout.spill = static_cast<uint32_t*>(scratch(layout.spill_words * sizeof(uint32_t)));
    Interpret work{layout, *state.code};
    if (parameter_.size() <= sizeof work.arguments) {
      std::memcpy(work.arguments, parameter_.data(), parameter_.size());
    } else {
      work.table = table(parameter_);
    }
    enqueue(BuiltInKernel::interpret,
            {layout.blocks, layout.threads, layout.shared_words * uint32_t{sizeof(uint32_t)}},
            work);
  }

  std::unordered_map<const Kernel*, KernelState> kernels_;
  std::vector<std::byte> parameter_;
};

}  // namespace

std::unique_ptr<Device> make_device(std::unique_ptr<Executor> executor) {
  return std::make_unique<Gpu>(std::move(executor));
}

}  // namespace droves::kernels::gpu
