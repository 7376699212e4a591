#include "kernels/fusion/schedule.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "kernels/fusion/accesses.h"

namespace droves::kernels {
namespace {

/// A kind with more scans than this runs them side by side, and not one after another in the thread
/// that then decides. That moves more bytes, but leaves a card less idle.
constexpr ptrdiff_t kMostChainedScans = 2;
/// Each takes a register for as long as it is needed.
constexpr size_t kMostLocalColumns = 16;

/// Steps can be in one chain only if they have the same key.
using ChainKey = std::pair<Domain, ColumnId>;

struct Task {
  const Step* step = nullptr;
  std::vector<Access> accesses;
  std::optional<ChainKey> key;  ///< Empty unless it can be part of a kernel.
  size_t launch = 0;            ///< Counted from the last.

  bool is_swap() const { return std::holds_alternative<Swap>(*step); }
};

std::optional<ChainKey> key_of(const LoweredModel& lowered, const Stage& stage, const Step& step) {
  const Domain domain = domain_of(lowered.layout, step);
  if (const auto* scan = std::get_if<Scan>(&step)) {
    const ptrdiff_t scans = std::ranges::count_if(stage.steps, [&](const Step& each) {
      return std::holds_alternative<Scan>(each) &&
             std::get<Scan>(each).observers == scan->observers;
    });
    return ChainKey{domain, scans > kMostChainedScans ? scan->senses.front().hit.ref : kNoColumn};
  }
  const bool is_program = std::holds_alternative<Run>(step) || std::holds_alternative<Fill>(step) ||
                          std::holds_alternative<Copy>(step);
  return is_program ? std::optional(ChainKey{domain, kNoColumn}) : std::nullopt;
}

/// How many launches an access must come before a later one to the same column, if it must at all.
std::optional<size_t> gap_between(const Task& task, const Access& access, const Task& later_task,
                                  const Access& later) {
  using enum Access::Mode;
  if (later_task.is_swap()) return 0;
  const bool can_chain = task.key && task.key == later_task.key;
  if (access.mode == later.mode && access.mode != Write)
    return access.mode == Reserve && can_chain ? std::optional<size_t>(0) : std::nullopt;
  const bool stays_in_row = std::max(access.reach, later.reach) != Access::Reach::Anywhere;
  return can_chain && stays_in_row ? 0 : 1;
}

struct LaunchTasks {
  std::vector<const Task*> tasks;
  std::vector<const Task*> swaps;

  bool can_take(const Task& task) const {
    if (tasks.empty() || task.is_swap()) return true;
    return task.key ? tasks.front()->key.has_value()
                    : task.step->index() == tasks.front()->step->index();
  }
};

/// List scheduling, from the last step back: each joins the latest launch that it can. So a value
/// is made close to its use, and often in the same thread.
std::vector<LaunchTasks> assign_launches(std::vector<Task>& tasks) {
  std::vector<LaunchTasks> launches;
  std::map<ColumnId, std::vector<std::pair<const Task*, const Access*>>> later_accesses;
  for (Task& task : std::views::reverse(tasks)) {
    for (const Access& access : task.accesses) {
      for (const auto& [later_task, later] : later_accesses[access.column]) {
        if (const std::optional<size_t> gap = gap_between(task, access, *later_task, *later))
          task.launch = std::max(task.launch, later_task->launch + *gap);
      }
    }
    while (task.launch < launches.size() && !launches[task.launch].can_take(task)) ++task.launch;
    if (task.launch == launches.size()) launches.emplace_back();
    (task.is_swap() ? launches[task.launch].swaps : launches[task.launch].tasks).push_back(&task);
    for (const Access& access : task.accesses) {
      auto& known = later_accesses[access.column];
      const bool is_repeat = !known.empty() && known.back().first == &task &&
                             known.back().second->mode == access.mode &&
                             known.back().second->reach == access.reach;
      if (!is_repeat) known.emplace_back(&task, &access);
    }
  }
  std::ranges::reverse(launches);
  for (LaunchTasks& launch : launches) {
    std::ranges::reverse(launch.tasks);
    std::ranges::reverse(launch.swaps);
  }
  return launches;
}

/// The columns that something may read once `LoweredModel::whole_tick` is over.
std::set<ColumnId> columns_that_outlive_tick(const LoweredModel& lowered) {
  std::set<ColumnId> columns;
  for (const KindLayout& kind : lowered.layout.kinds) {
    columns.insert(kind.lasting.begin(), kind.lasting.end());
    columns.insert({kind.column(Role::Dead), kind.column(Role::Free)});
  }
  const std::array parts = lowered.parts_of_tick();
  for (const auto& [name, stage] : lowered.stages()) {
    if (stage == &lowered.whole_tick || std::ranges::count(parts, stage) != 0) continue;
    for (const Step& step : stage->steps) {
      for (const Access& access : accesses_of(lowered, step)) columns.insert(access.column);
    }
  }
  return columns;
}

/// See `ColumnSlot::is_local`.
std::set<ColumnId> local_columns(const LoweredModel& lowered, const std::vector<Task>& tasks) {
  std::set<ColumnId> refused = columns_that_outlive_tick(lowered);
  std::map<ColumnId, const Task*> makers;
  for (const Task& task : tasks) {
    for (const Access& access : task.accesses) {
      const auto [maker, is_first] = makers.try_emplace(access.column, &task);
      const bool is_filled = access.mode == Access::Mode::Write && access.dense_over &&
                             task.step->guard.condition == Guard::If::Always;
      const bool is_in_chain =
          task.key && task.key == maker->second->key && task.launch == maker->second->launch;
      if ((is_first && !is_filled) || !is_in_chain || access.reach != Access::Reach::Row ||
          task.key->first.table <= kBidTable)
        refused.insert(access.column);
    }
  }
  std::set<ColumnId> locals;
  std::map<std::pair<size_t, ChainKey>, size_t> counts;
  for (const auto& [column, maker] : makers) {
    if (!refused.contains(column) && ++counts[{maker->launch, *maker->key}] <= kMostLocalColumns)
      locals.insert(column);
  }
  return locals;
}

std::string label_of(const Layout& layout, const Domain& domain) {
  if (domain.table <= kBidTable) return domain.table == kBidTable ? "bids" : "worlds";
  const KindId kind = Layout::kind_of(domain.table);
  const KindLayout& own = layout.kinds[kind];
  const bool is_whole = domain.part == Domain::Part::All;
  const char* rows = domain.table == own.cells                ? "cells"
                     : domain.part == Domain::Part::Probes    ? "probes"
                     : domain.table == own.agents && is_whole ? "agents"
                                                              : "children";
  return std::string(rows) + " of kind " + std::to_string(kind);
}

Chain chain_of(const LoweredModel& lowered, const Domain& domain,
               std::span<const Task* const> tasks, const std::set<ColumnId>& locals) {
  Chain chain{domain, label_of(lowered.layout, domain)};
  ChainLinker linker(lowered, chain);
  for (const Task* task : tasks) {
    linker.add(*task->step);
    for (const Access& access : task->accesses) {
      ColumnSlot* slot = linker.slot(access.column);
      if (slot == nullptr) continue;
      (access.mode == Access::Mode::Read ? slot->is_read : slot->is_written) = true;
      slot->is_local = locals.contains(access.column);
    }
  }
  return chain;
}

Kernel kernel_of(const LoweredModel& lowered, std::span<const Task* const> tasks,
                 const std::set<ColumnId>& locals, std::string name) {
  std::map<ChainKey, std::vector<const Task*>> chains;
  for (const Task* task : tasks) chains[*task->key].push_back(task);
  Kernel kernel{std::move(name), {}};
  for (const auto& [key, members] : chains)
    kernel.chains.push_back(chain_of(lowered, key.first, members, locals));
  return kernel;
}

std::vector<Traffic> traffic_of(std::span<const Task* const> tasks,
                                const std::set<ColumnId>& locals) {
  std::map<ColumnId, Traffic> reads;
  std::map<ColumnId, Traffic> writes;
  for (const Task* task : tasks) {
    for (const Access& access : task->accesses) {
      if (!access.dense_over || access.dense_over->table == kBidTable ||
          locals.contains(access.column))
        continue;
      const auto note = [&](std::map<ColumnId, Traffic>& all) {
        Traffic& traffic = all[access.column];
        traffic.column = access.column;
        const std::pair user(task->step->guard, *access.dense_over);
        if (std::ranges::count(traffic.users, user) == 0) traffic.users.push_back(user);
      };
      const bool is_blind =
          access.mode == Access::Mode::Write || access.mode == Access::Mode::Scatter;
      if (!is_blind && !writes.contains(access.column)) note(reads);
      if (access.mode != Access::Mode::Read) note(writes);
    }
  }
  std::vector<Traffic> all;
  for (auto* side : {&reads, &writes}) {
    for (auto& [column, traffic] : *side) all.push_back(std::move(traffic));
  }
  return all;
}

std::string name_of(const LoweredModel& lowered, const Stage& stage) {
  for (const auto& [name, each] : lowered.stages()) {
    if (each == &stage) return name;
  }
  return "frame";
}

}  // namespace

Schedule schedule_of(const LoweredModel& lowered, const Stage& stage) {
  Schedule schedule;
  std::vector<Task> tasks;
  for (const Step& step : stage.steps) {
    const Task& task =
        tasks.emplace_back(Task{&step, accesses_of(lowered, step), key_of(lowered, stage, step)});
    if (std::ranges::count(task.accesses, lowered.layout.world.warnings, &Access::column) != 0)
      schedule.may_warn = true;
  }
  const std::vector<LaunchTasks> launches = assign_launches(tasks);
  const std::set<ColumnId> locals =
      &stage == &lowered.whole_tick ? local_columns(lowered, tasks) : std::set<ColumnId>();
  const std::string name = name_of(lowered, stage) + "_";
  for (const auto& [members, swaps] : launches) {
    Launch& launch = schedule.launches.emplace_back(Launch{{}, {}, traffic_of(members, locals)});
    if (!members.empty() && members.front()->key) {
      launch.kernel = schedule.kernels.size();
      schedule.kernels.push_back(
          kernel_of(lowered, members, locals, name + std::to_string(*launch.kernel + 1)));
    } else {
      for (const Task* task : members) launch.steps.push_back(task->step);
    }
    for (const Task* task : swaps) launch.steps.push_back(task->step);
  }
  return schedule;
}

}  // namespace droves::kernels
