// The target of `cuda` and of `cuda-on-host`: this file is compiled once for each.
#include "kernels/cuda/gpu.h"

#include <bit>
#include <map>

#include "kernels/cuda/primitives.h"
#include "kernels/cuda/work.h"

namespace droves::kernels::DROVES_GPU_NAMESPACE {
namespace {

class Gpu final : public Target {
 public:
  ~Gpu() override {
    for (void* memory : owned_) card_.release(memory);
  }

  uint32_t* allocate(size_t words) override {
    ++allocations_;
    return static_cast<uint32_t*>(card_.allocate(words * sizeof(uint32_t)));
  }

  void release(uint32_t* memory) noexcept override { card_.release(memory); }
  std::optional<uint64_t> own_memory() const override { return card_.memory(); }

  void fill(uint32_t* memory, size_t words, uint8_t byte) override {
    if (counted(words)) card_.fill(memory, byte, words * sizeof(uint32_t));
  }

  void copy(const uint32_t* from, uint32_t* to, size_t words) override {
    if (counted(words)) card_.copy(from, to, words * sizeof(uint32_t));
  }

  void upload(std::span<const uint32_t> from, uint32_t* to) override {
    if (counted(from.size())) card_.upload(from.data(), to, from.size_bytes());
  }

  void download(std::span<const Download> downloads) override {
    ++waits_;
    card_.download(downloads);
  }

  void run(const Program& program, Columns columns, Rows rows, Arguments arguments) override {
    const DeviceProgram& resident = on_device(program);
    const Bindings bindings{on_device(columns), {arguments.first, arguments.second}};
    launch(rows.size(), resident.registers,
           RunRows{resident, bindings, rows.begin,
                   program.only != kNoColumn ? columns[program.only] : nullptr});
  }

  void scan(const ScanJob& job, const Program* pairs, Columns columns) override {
    static_assert(kSensesPerScan == 3);
    if (pairs != nullptr) {
      const DeviceProgram& resident = on_device(*pairs);
      launch(job.rows, resident.registers,
             ScanRows<1, true>{job, resident, {on_device(columns), {}}});
    } else if (job.sense_count == 1) {
      launch(job.rows, 0, ScanRows<1, false>{job, {}, {}});
    } else if (job.sense_count == 2) {
      launch(job.rows, 0, ScanRows<2, false>{job, {}, {}});
    } else {
      launch(job.rows, 0, ScanRows<3, false>{job, {}, {}});
    }
  }

  void plan(const PlanJob& job, Columns columns, uint32_t rows) override {
    launch(rows, 0, PlanRows{job, on_device(columns)});
  }

  void walk(const WalkJob& job, Columns columns, uint32_t rows) override {
    launch(rows, 0, WalkRows{job, on_device(columns)});
  }

  void grant(const GrantJob& job) override { launch(job.rows, 0, GrantRows{job}); }

  void sort_by_cell(uint32_t* cell, uint32_t rows, uint32_t cells, uint32_t* order,
                    uint32_t* starts) override {
    const Workspace::Loan numbers(workspace_, rows);
    const Workspace::Loan sorted(workspace_, rows);
    launch(rows, 0, NumberRows{numbers.words()});
    // In this many bits a dead row's cell, which is all ones, is still above every real one.
    const auto bits = static_cast<int>(std::bit_width(cells));
    if (counted(rows)) {
      card_.library([&] {
        sort_by_low_bits(workspace_, cell, numbers.words(), rows, bits, sorted.words(), order);
      });
    }
    launch(cells + 1, 0, FindCellStarts{sorted.words(), rows, starts});
  }

  void permute(const uint32_t* order, uint32_t rows, const Permutation& permutation) override {
    launch(rows, 0, PermuteRows{order, permutation});
  }

  void sort_pairs(uint64_t* keys, uint64_t* values, uint32_t size) override {
    if (size > 1 && counted(size))
      card_.library([&] { stable_sort_pairs(workspace_, keys, values, size); });
  }

  void exclusive_scan(uint32_t* values, uint32_t size) override {
    if (counted(size)) card_.library([&] { scan_in_place(workspace_, values, size); });
  }

  void add_statistics(Statistics& statistics) const override {
    statistics.launches = launches_;
    statistics.waits = waits_;
    statistics.allocations = allocations_ + workspace_.allocations();
  }

 private:
  /// False for no work at all, which a card would refuse.
  bool counted(size_t items) {
    launches_ += items != 0 ? 1 : 0;
    return items != 0;
  }

  template <class Work>
  void launch(uint32_t items, uint32_t registers, const Work& work) {
    if (!counted(items)) return;
    Launch shape(items, registers);
    std::optional<Workspace::Loan> spill;
    if (shape.spill_words != 0) shape.spill = spill.emplace(workspace_, shape.spill_words).words();
    card_.launch(shape, work);
  }

  /// A copy that lasts as long as this target.
  template <class T>
  T* resident_copy(std::span<const T> values) {
    owned_.reserve(owned_.size() + 1);
    void* memory = owned_.emplace_back(allocate(values.size_bytes() / sizeof(uint32_t) + 1));
    if (!values.empty()) card_.upload(values.data(), memory, values.size_bytes());
    return static_cast<T*>(memory);
  }

  const DeviceProgram& on_device(const Program& program) {
    const auto known = programs_.find(program.serial);
    if (known != programs_.end()) return known->second;
    const auto constants = static_cast<uint32_t>(program.constants.size());
    return programs_[program.serial] = {resident_copy<Instruction>(program.instructions),
                                        resident_copy<uint32_t>(program.constants),
                                        static_cast<uint32_t>(program.instructions.size()),
                                        program.head,
                                        constants,
                                        program.registers - constants};
  }

  /// The table of columns changes when a sort swaps them or they grow.
  uint32_t* const* on_device(Columns columns) {
    if (columns.size() != columns_.size()) {
      device_columns_ = resident_copy(columns);
    } else if (!std::equal(columns.begin(), columns.end(), columns_.begin()) &&
               counted(columns.size())) {
      card_.upload(columns.data(), device_columns_, columns.size_bytes());
    }
    columns_.assign(columns.begin(), columns.end());
    return device_columns_;
  }

  Card card_;
  Workspace workspace_{card_};
  std::vector<void*> owned_;
  std::map<uint32_t, DeviceProgram> programs_;
  std::vector<uint32_t*> columns_;  ///< What `device_columns_` holds.
  uint32_t** device_columns_ = nullptr;
  uint64_t launches_ = 0;
  uint64_t waits_ = 0;
  uint64_t allocations_ = 0;
};

}  // namespace

std::unique_ptr<Target> make_target() { return std::make_unique<Gpu>(); }

}  // namespace droves::kernels::DROVES_GPU_NAMESPACE
