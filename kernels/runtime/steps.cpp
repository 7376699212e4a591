#include "kernels/runtime/steps.h"

#include <algorithm>

#include "kernels/runtime/sensing.h"

namespace droves::kernels {
namespace {

/// A stage is compiled if it runs on at least one tick in this many. Its first runs are always
/// interpreted, so a comparison of back ends tries both ways.
constexpr uint64_t kRarestCompiled = 16;
constexpr uint64_t kInterpretedRuns = 2;

/// The steps that are not programs or scans, which both sorts of target take as they are.
class Primitives {
 public:
  explicit Primitives(Machine& machine) : machine_(machine), storage_(machine.storage) {}

  /// Sorts and prefix sums are only gathered, for `finish`.
  void add(const Step& step) {
    Target& target = *machine_.target;
    if (const auto* swap = std::get_if<Swap>(&step)) {
      storage_.swap(swap->first, swap->second);
    } else if (const auto* sort = std::get_if<Sort>(&step)) {
      sorts_.push_back({longs(storage_[sort->keys]), longs(storage_[sort->ties]),
                        storage_[sort->order], extent_of(sort->domain)});
    } else if (const auto* sum = std::get_if<PrefixSum>(&step)) {
      sums_.push_back({storage_[sum->from], storage_[sum->to], extent_of(sum->domain)});
    } else if (const auto* planning = std::get_if<Planning>(&step)) {
      target.plan(planning->job, storage_.columns(), agents_of(planning->kind));
    } else if (const auto* walking = std::get_if<Walking>(&step)) {
      WalkJob job = walking->job;
      for (uint32_t i = 0; i < job.body_kinds; ++i)
        job.bodies[i].grid = machine_.herds[walking->others[i]].grid;
      target.walk(job, storage_.columns(), agents_of(walking->kind));
    } else {
      const BidLayout& line = machine_.plan.layout.bids;
      target.grant(
          {storage_[line.order], longs(storage_[line.keys]), longs(storage_[line.amounts]),
           longs(storage_[line.bases]), longs(storage_[line.bounds]), storage_[line.bags[0]],
           storage_[line.bags[1]], storage_[line.bags[2]], storage_[line.granted]},
          extent_of(std::get<Granting>(step).domain));
    }
  }

  void finish() {
    if (!sorts_.empty()) machine_.target->sort(sorts_);
    if (!sums_.empty()) machine_.target->prefix_sum(sums_);
    sorts_.clear();
    sums_.clear();
  }

 private:
  Extent extent_of(const Domain& domain) const {
    return machine_.extent_of(domain, machine_.all_worlds());
  }
  Extent agents_of(KindId kind) const { return extent_of({machine_.plan.layout.table_of(kind)}); }

  Machine& machine_;
  Storage& storage_;
  std::vector<SortJob> sorts_;
  std::vector<PrefixSumJob> sums_;
};

void reorder(Machine& machine, HostTarget& host, KindId kind) {
  static_assert(kColumnsPerPermutation == Permutation::kMost);
  Storage& storage = machine.storage;
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const uint32_t cells = machine.arguments_for(kind).words[kCellsOfAllWorlds];
  host.sort_by_cell(storage[own.cell], machine.herds[kind].rows, cells, storage[own.order],
                    storage[own.starts]);
  for (size_t first = 0; first < own.lasting.size(); first += Permutation::kMost) {
    Permutation batch;
    batch.columns =
        static_cast<uint32_t>(std::min<size_t>(Permutation::kMost, own.lasting.size() - first));
    for (uint32_t i = 0; i < batch.columns; ++i) {
      batch.from[i] = storage[own.lasting[first + i]];
      batch.to[i] = storage[own.spares[i]];
      storage.swap(own.lasting[first + i], own.spares[i]);
    }
    host.permute(storage[own.order], storage[own.starts][cells], batch);
  }
}

void launch_kernel(Machine& machine, DeviceTarget& device, const Kernel& kernel, Rows in_worlds) {
  std::vector<Extent> extents;
  std::vector<PassArguments> arguments;
  for (const Chain& chain : kernel.chains) {
    bool is_on = false;
    for (const Pass& pass : chain.passes) {
      const bool holds = machine.holds(pass.guard);
      is_on = is_on || holds;
      if (pass.takes_arguments())
        arguments.push_back({pass.grid ? machine.arguments_for(*pass.grid) : Arguments{}, holds,
                             pass.scan ? pass.scan->parts : 0});
    }
    extents.push_back(is_on ? machine.extent_of(chain.domain, in_worlds) : Extent{});
  }
  device.launch(kernel, extents, arguments, machine.storage.columns());
}

uint64_t bytes_moved_by(const Machine& machine, const Launch& launch, Rows in_worlds) {
  uint64_t words = 0;
  for (const Traffic& traffic : launch.traffic) {
    uint32_t rows = 0;
    for (const auto& [guard, domain] : traffic.users) {
      if (machine.holds(guard))
        rows = std::max(rows, machine.extent_of(domain, in_worlds).rows.size());
    }
    const Domain all = {machine.plan.layout.columns[traffic.column].table};
    words += machine.storage.words(traffic.column,
                                   std::min(rows, machine.extent_of(all, in_worlds).rows.size()));
  }
  return words * sizeof(uint32_t);
}

}  // namespace

void run_steps(Machine& machine, HostTarget& host, const Stage& stage, Rows in_worlds) {
  Storage& storage = machine.storage;
  const auto rows_of_column = [&](ColumnId column) {
    return machine.extent_of({machine.plan.layout.columns[column].table}, in_worlds).get();
  };
  Primitives primitives(machine);
  for (const Step& step : stage.steps) {
    if (!machine.holds(step.guard)) continue;
    if (const auto* run = std::get_if<Run>(&step)) {
      host.run(run->program, storage.columns(), machine.extent_of(run->domain, in_worlds).get(),
               run->grid ? machine.arguments_for(*run->grid) : Arguments{});
    } else if (const auto* fill = std::get_if<Fill>(&step)) {
      storage.fill(fill->column, rows_of_column(fill->column), fill->byte);
    } else if (const auto* copy = std::get_if<Copy>(&step)) {
      const Rows rows = rows_of_column(copy->from);
      host.copy(storage.at(copy->from, rows.begin), storage.at(copy->to, rows.begin), rows.size());
    } else if (const auto* scan = std::get_if<Scan>(&step)) {
      take_senses(machine, host, *scan);
    } else if (const auto* reordering = std::get_if<Reordering>(&step)) {
      reorder(machine, host, reordering->kind);
    } else {
      primitives.add(step);
      primitives.finish();
    }
  }
}

void run_schedule(Machine& machine, DeviceTarget& device, const Stage& stage, Rows in_worlds) {
  auto known = machine.schedules.find(&stage);
  if (known == machine.schedules.end())
    known = machine.schedules.emplace(&stage, schedule_of(machine.plan, stage)).first;
  Schedule& schedule = known->second;
  if (++schedule.runs > kInterpretedRuns && !schedule.is_compiled &&
      (schedule.runs - kInterpretedRuns) * kRarestCompiled >= machine.ticks_run) {
    schedule.is_compiled = true;
    device.compile(schedule.kernels);
  }
  machine.may_have_warned = machine.may_have_warned || schedule.may_warn;

  Primitives primitives(machine);
  for (const Launch& launch : schedule.launches) {
    machine.bytes_moved += bytes_moved_by(machine, launch, in_worlds);
    if (launch.kernel) launch_kernel(machine, device, schedule.kernels[*launch.kernel], in_worlds);
    for (const Step* step : launch.steps) {
      if (machine.holds(step->guard)) primitives.add(*step);
    }
    primitives.finish();
  }
}

}  // namespace droves::kernels
