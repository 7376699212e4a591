// The `cpu` back end's `Device`. It runs each step on a thread pool, and decides when to
// JIT-compile a program.
#include <cstdlib>
#include <cstring>
#include <map>
#include <new>
#include <numeric>
#include <utility>

#include "kernels/cpu/cell_sort.h"
#include "kernels/cpu/huge_pages.h"
#include "kernels/cpu/jit/jit.h"
#include "kernels/cpu/key_sort.h"
#include "kernels/cpu/simd.h"
#include "kernels/cpu/stale_tiles.h"
#include "kernels/cpu/walk_rows.h"
#include "kernels/engines.h"
#include "kernels/runtime/fast_engine.h"

namespace droves::kernels {
namespace cpu {
namespace {

class Cpu final : public CpuDevice {
 public:
  explicit Cpu(const EngineOptions& options)
      : parallel_(options), jit_threshold_rows_(options.least_parallel_work / 80) {}

  // Large allocations all begin at the same offset in a page. Columns that did so would share cache
  // sets and evict each other, so each is shifted by a different amount. Compiled code may read the
  // vector before a column.
  uint32_t* allocate(size_t words) override {
    const size_t offset = kLineWords * (1 + (words > 1024 ? allocations_++ * 9 % 64 : 0));
    auto* block =
        static_cast<uint32_t*>(::operator new((words + offset) * sizeof(uint32_t), kAlignment));
    prefer_huge_pages(block, (words + offset) * sizeof(uint32_t));
    block[offset - 1] = static_cast<uint32_t>(offset);
    return block + offset;
  }

  void release(uint32_t* memory) noexcept override {
    ::operator delete(memory - memory[-1], kAlignment);
  }

  void fill(uint32_t* memory, size_t words, uint8_t byte) override {
    in_shares(words, [&](size_t first, size_t bytes) { std::memset(memory + first, byte, bytes); });
  }

  void copy(const uint32_t* from, uint32_t* to, size_t words) override {
    in_shares(words,
              [&](size_t first, size_t bytes) { std::memcpy(to + first, from + first, bytes); });
  }

  void upload(std::span<const uint32_t> from, uint32_t* to) override {
    std::copy(from.begin(), from.end(), to);
  }

  void download(std::span<const Download> downloads) override {
    uint64_t words = 0;
    for (const Download& each : downloads) words += each.to.size();
    parallel_.run(words, kDownloadCost, [&](Worker worker) {
      for (const auto& [from, to] : downloads) {
        const size_t first = to.size() * worker.number / worker.of;
        std::copy(from + first, from + to.size() * (worker.number + 1) / worker.of,
                  to.data() + first);
      }
    });
  }

  void download_widened(const uint32_t* from, std::span<uint64_t> to) override {
    parallel_.run(to.size(), 2 * kDownloadCost, [&](Worker worker) {
      const Rows mine = worker.share({0, static_cast<uint32_t>(to.size())});
      const uint32_t* const words = from + mine.begin;
      uint64_t* const wide = to.data() + mine.begin;
      const size_t count = mine.size();
#pragma omp simd
      for (size_t i = 0; i < count; ++i) wide[i] = words[i];
    });
  }

  void disturb_stencils() override {
    for (auto& [serial, tiles] : stale_tiles_) tiles.disturb();
  }

  void run_phase(const std::function<void()>& phase) override { parallel_.run_phase(phase); }

  uint32_t threads() const override { return parallel_.size(); }

  void run(const Program& program, Columns columns, Rows rows, Arguments arguments) override {
    if (rows.size() == 0) return;
    const Bindings bindings{columns.data(), arguments};
    const std::optional<JitMode> mode = mode_for(program, columns, rows);
    if (!mode) return;
    const Routine routine = prepare(program, *mode, rows.size());
    reserve_registers(routine.registers());
    parallel_.for_each_chunk(
        rows, grain_for(rows.size()), rows.size(),
        program.instructions.size() - program.prologue + 8,
        [&](Worker worker, Rows some) { run_rows(routine, bindings, some, registers_of(worker)); });
  }

  void run_stencil(const Program& program, Columns columns, const StencilJob& job) override {
    const Bindings bindings{columns.data(), {}};
    const Routine routine =
        prepare(program, JitMode::Consecutive, uint64_t{job.columns} * job.lines * job.worlds);
    reserve_registers(routine.registers());
    stale_tiles_[program.serial].run(
        parallel_, job, [&](Rows rows) { run(program, columns, rows, {}); },
        [&](Worker worker, const StencilPass& pass, Rows lines) {
          return cpu::run_stencil(routine, bindings, pass, lines, registers_of(worker));
        });
  }

  void scan(const ScanJob& job, std::span<const Rows> turns, const Program* pairs,
            Columns columns) override {
    uint32_t observers = job.observers.is_indexed ? 0 : job.rows;
    for (const Rows run : turns) observers += run.size();
    if (observers == 0) return;
    const Bindings bindings{columns.data(), {}};
    std::optional<PairRoutines> routines;
    if (pairs != nullptr) {
      const bool scores = job.senses[0].hit != nullptr || !job.exhaustive;
      routines.emplace(
          PairRoutines{prepare(*pairs, JitMode::ListedPairs, observers),
                       prepare(*pairs, scores ? JitMode::PairTotalsAndScores : JitMode::PairTotals,
                               uint64_t{observers} * kUsualPairs)});
      reserve_registers(routines->queued.registers() + routines->grouped.registers());
    }
    if (job.observers.is_indexed) {
      return parallel_.for_each_chunk({0, static_cast<uint32_t>(turns.size())}, kRunsAtOnce,
                                      observers, 600, [&](Worker worker, Rows some) {
                                        scan_runs(job, routines ? &*routines : nullptr, bindings,
                                                  turns.subspan(some.begin, some.size()),
                                                  registers_of(worker));
                                      });
    }
    parallel_.for_each_chunk({0, job.observers.grid.strips * job.worlds}, 1, job.rows, 300,
                             [&](Worker worker, Rows strips) {
                               scan_strips(job, routines ? &*routines : nullptr, bindings, strips,
                                           registers_of(worker));
                             });
  }

  void find_plans(const PlanJob& job, Columns columns, Extent rows) override {
    each_row(rows.get().end, 300, [&](uint32_t row) { Planner(job, columns.data(), row).run(); });
  }

  void walk(const WalkJob& job, Columns columns, Extent rows) override {
    const uint32_t count = rows.get().end;
    parallel_.for_each_chunk({0, count}, 16, count, 300, [&](Worker /*worker*/, Rows some) {
      walk_rows(job, columns.data(), some);
    });
  }

  void grant(const GrantJob& job, Extent rows) override {
    const uint32_t bids = rows.get().end;
    each_row(bids, 100, [&](uint32_t at) { job(at, bids); });
  }

  void sort_by_cell(uint32_t* cell, uint32_t rows, uint32_t cells, uint32_t* order,
                    uint32_t* starts) override {
    cell_sort_.run(parallel_, cell, rows, cells, order, starts);
  }

  void permute(const uint32_t* order, uint32_t rows, const Permutation& permutation) override {
    parallel_.for_each_chunk(
        {0, rows}, grain_for(rows), rows, uint64_t{permutation.columns} * 8,
        [&](Worker /*worker*/, Rows some) { permute_rows(order, some, permutation); });
  }

  void sort(std::span<const SortJob> jobs) override {
    for (const SortJob& job : jobs) key_sort_.run(job);
  }

  void prefix_sum(std::span<const PrefixSumJob> jobs) override {
    for (const auto& [from, to, rows] : jobs)
      std::exclusive_scan(from, from + rows.get().end, to, uint32_t{0});
  }

 private:
  static constexpr size_t kLineWords = 16;
  static constexpr uint64_t kDownloadCost = 4;  ///< Of a word, in instructions of bytecode.
  static constexpr std::align_val_t kAlignment{64};

  static constexpr uint64_t kRowsPerRun = 128;  ///< What the interpreter's dispatch costs.
  static constexpr uint32_t kRunsAtOnce = 8;
  static constexpr uint64_t kUsualPairs = 32;  ///< For each observer.

  /// Counts a program's runs, until it is compiled.
  struct RunCounter {
    uint64_t runs = 0;
    uint64_t rows = 0;
    bool is_settled = false;
    std::unique_ptr<JitProgram> jit;
  };

  /// Whole blocks, if there are enough to go round. Otherwise whole vectors, as in `Worker::share`.
  uint32_t grain_for(uint32_t rows) const {
    constexpr uint32_t kMany = 4 * kBlock;
    return rows >= 2 * kMany * parallel_.size() ? kMany : (rows / parallel_.size() / 16 + 1) * 16;
  }

  template <class Work>
  void each_row(uint32_t rows, uint64_t cost, const Work& work) {
    parallel_.for_each_chunk({0, rows}, 16, rows, cost, [&](Worker /*worker*/, Rows some) {
      for (uint32_t row = some.begin; row < some.end; ++row) work(row);
    });
  }

  template <class Work>
  void in_shares(size_t words, Work work) {
    constexpr size_t kPageWords = 1024;
    parallel_.run(words / kPageWords, kPageWords * 4, [&](Worker worker) {
      const size_t first = words * worker.number / worker.of;
      work(first, (words * (worker.number + 1) / worker.of - first) * sizeof(uint32_t));
    });
  }

  /// Rows are gathered if few have the program's mask. Empty if it is plain that none has.
  static std::optional<JitMode> mode_for(const Program& program, Columns columns, Rows rows) {
    constexpr uint32_t kSample = 512;
    constexpr uint32_t kLeastGathered = 64;
    if (program.mask == kNoColumn) return JitMode::Consecutive;
    const uint32_t size = std::min(rows.size(), kSample);
    const uint32_t marked =
        count_marked(columns[program.mask] + rows.begin + (rows.size() - size) / 2, size);
    if (marked == 0 && size == rows.size()) return std::nullopt;
    return size >= kLeastGathered && marked < size / 4 ? JitMode::Picked : JitMode::Consecutive;
  }

  /// JIT compilation pays for itself after some thousands of rows, or more for a short program,
  /// since each costs as much again as `kCompiledWithEach` instructions. Unless it has many rows, a
  /// program's first runs are interpreted, so that a comparison of back ends tests both ways.
  Routine prepare(const Program& program, JitMode mode, uint64_t rows) {
    constexpr uint64_t kCompiledWithEach = 60;
    constexpr uint64_t kManyRows = 8192;
    if (program.serial >= run_counters_.size()) run_counters_.resize(program.serial + 1);
    const bool is_listed = mode == JitMode::Picked || mode == JitMode::ListedPairs;
    RunCounter& counter = run_counters_[program.serial][is_listed ? 1 : 0];
    if (!counter.is_settled) {
      const uint64_t length = program.instructions.size();
      counter.rows += (is_listed ? rows / 8 : rows) + kRowsPerRun;
      counter.is_settled =
          (++counter.runs > 2 || counter.rows >= kManyRows) &&
          counter.rows * length >= jit_threshold_rows_ * (length + kCompiledWithEach);
      if (counter.is_settled && allows_jit_) counter.jit = compile(program, mode);
    }
    return {program, counter.jit.get()};
  }

  void reserve_registers(size_t count) {
    if (count <= registers_each_) return;
    registers_each_ = count;
    registers_.resize(registers_each_ * parallel_.size());
    sources_.resize((registers_each_ + kLineWords) * parallel_.size());
  }

  Registers registers_of(Worker worker) {
    return {&registers_[worker.number * registers_each_],
            &sources_[worker.number * (registers_each_ + kLineWords)], worker.of == 1};
  }

  ParallelFor parallel_;
  uint64_t jit_threshold_rows_;
  bool allows_jit_ = std::getenv("DROVES_INTERPRET") == nullptr;
  std::vector<std::array<RunCounter, 2>> run_counters_;  ///< By serial. Each has at most two modes.
  CellSort cell_sort_;
  size_t allocations_ = 0;
  size_t registers_each_ = 1;
  std::vector<Register> registers_ = std::vector<Register>(parallel_.size());
  std::vector<Source> sources_ = std::vector<Source>((1 + kLineWords) * parallel_.size());
  KeySort key_sort_;
  std::map<uint32_t, StaleTiles> stale_tiles_;  ///< By serial.
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Engine> make_cpu_engine(std::shared_ptr<const Model> model,
                                        const EngineOptions& options) {
  return make_fast_engine(std::move(model), options,
                          [options] { return std::make_unique<cpu::Cpu>(options); });
}

std::string cpu_instruction_set() { return cpu::instruction_set(); }

}  // namespace droves::kernels
