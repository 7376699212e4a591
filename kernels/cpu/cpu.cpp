// The `cpu` back end's `Device`. It runs each step on a thread pool, and decides when to
// JIT-compile a program.
#include <cstdlib>
#include <cstring>
#include <new>
#include <numeric>
#include <utility>

#include "kernels/cpu/cell_sort.h"
#include "kernels/cpu/jit/jit.h"
#include "kernels/cpu/simd.h"
#include "kernels/engines.h"
#include "kernels/runtime/fast_engine.h"

namespace droves::kernels {
namespace cpu {
namespace {

class Cpu final : public CpuDevice {
 public:
  explicit Cpu(const EngineOptions& options)
      : parallel_(options), jit_threshold_rows_(options.least_parallel_work / 4) {}

  // Large allocations all begin at the same offset in a page. Columns that did so would share cache
  // sets and evict each other, so each is shifted by a different amount.
  uint32_t* allocate(size_t words) override {
    const size_t offset = kLineWords * (1 + (words > 1024 ? allocations_++ * 9 % 64 : 0));
    auto* block =
        static_cast<uint32_t*>(::operator new((words + offset) * sizeof(uint32_t), kAlignment));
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

  void run_phase(const std::function<void()>& phase) override { parallel_.run_phase(phase); }

  void run(const Program& program, Columns columns, Rows rows, Arguments arguments) override {
    if (rows.size() == 0) return;
    const Bindings bindings{columns.data(), arguments};
    const Routine routine = prepare(program, rows.size());
    parallel_.for_each_chunk(
        rows, grain_for(rows.size()), rows.size(),
        program.instructions.size() - program.prologue + 8,
        [&](Worker worker, Rows some) { run_rows(routine, bindings, some, registers_of(worker)); });
  }

  void scan(const ScanJob& job, const Program* pairs, Columns columns) override {
    if (job.rows == 0) return;
    const Bindings bindings{columns.data(), {}};
    std::optional<Routine> routine;
    if (pairs != nullptr) routine.emplace(prepare(*pairs, job.rows));
    parallel_.for_each_chunk({0, job.observers.grid.strips * job.worlds}, 1, job.rows, 300,
                             [&](Worker worker, Rows strips) {
                               scan_strips(job, routine ? &*routine : nullptr, bindings, strips,
                                           registers_of(worker));
                             });
  }

  void find_plans(const PlanJob& job, Columns columns, Extent rows) override {
    each_row(rows.get().end, 300, [&](uint32_t row) { Planner(job, columns.data(), row).run(); });
  }

  void walk(const WalkJob& job, Columns columns, Extent rows) override {
    each_row(rows.get().end, 300, [&](uint32_t row) { Walker(job, columns.data(), row).run(); });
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
    for (const SortJob& job : jobs) {
      items_.resize(job.rows.get().end);
      for (uint32_t row = 0; row < items_.size(); ++row) items_[row] = {job.keys[row], row};
      std::ranges::sort(items_, [&](SortItem a, SortItem b) { return job.is_before(a, b); });
      for (size_t i = 0; i < items_.size(); ++i) job.order[i] = items_[i].row + 1;
    }
  }

  void prefix_sum(std::span<const PrefixSumJob> jobs) override {
    for (const auto& [from, to, rows] : jobs)
      std::exclusive_scan(from, from + rows.get().end, to, uint32_t{0});
  }

 private:
  static constexpr size_t kLineWords = 16;
  static constexpr uint64_t kDownloadCost = 4;  ///< Of a word, in instructions of bytecode.
  static constexpr std::align_val_t kAlignment{64};

  static constexpr uint64_t kRowsPerRun = 32;  ///< What the interpreter's dispatch costs.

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

  /// JIT compilation pays for itself after about 100,000 rows. A program's first runs are always
  /// interpreted, so that a comparison of back ends tests both ways.
  Routine prepare(const Program& program, uint32_t rows) {
    if (program.serial >= run_counters_.size()) run_counters_.resize(program.serial + 1);
    RunCounter& counter = run_counters_[program.serial];
    if (!counter.is_settled) {
      counter.rows += rows + kRowsPerRun;
      counter.is_settled = ++counter.runs > 2 && counter.rows >= jit_threshold_rows_;
      if (counter.is_settled && allows_jit_) counter.jit = compile(program);
    }
    const Routine routine = counter.jit ? counter.jit->routine() : Routine{program};
    reserve_registers(routine.program);
    return routine;
  }

  void reserve_registers(const Program& program) {
    registers_each_ = std::max<size_t>(registers_each_, program.registers);
    registers_.resize(registers_each_ * parallel_.size());
    sources_.resize((registers_each_ + kLineWords) * parallel_.size());
  }

  Registers registers_of(Worker worker) {
    return {&registers_[worker.number * registers_each_],
            &sources_[worker.number * (registers_each_ + kLineWords)]};
  }

  ParallelFor parallel_;
  uint64_t jit_threshold_rows_;
  bool allows_jit_ = std::getenv("DROVES_INTERPRET") == nullptr;
  std::vector<RunCounter> run_counters_;  ///< By serial.
  CellSort cell_sort_;
  size_t allocations_ = 0;
  size_t registers_each_ = 1;
  std::vector<Register> registers_ = std::vector<Register>(parallel_.size());
  std::vector<Source> sources_ = std::vector<Source>((1 + kLineWords) * parallel_.size());
  std::vector<SortItem> items_;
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
