// Lowers the census, which is the first part of a commit. It grants each world's births, assigns
// their ids, and totals the births and deaths. That is all that the host reads in a steady tick,
// and it tells the host how many rows each kind will have after the sort.
#include "kernels/lower/phases.h"

namespace droves::kernels {
namespace {

void publish(Builder& code, Value world, uint32_t offset, Value value) {
  const ColumnId census = code.layout().world.census;
  const Value first = times(minus(world, whole(1)), whole(code.layout().columns[census].words));
  code.scatter(census, plus(first, whole(offset + 1)), value);
}

/// Reads a 64-bit counter of the own row, and sets it to 0.
Long drain(Builder& code, ColumnId counter) {
  const Long count = code.follow_long(counter, code.own_ref());
  code.effect(Opcode::StoreLong, counter, {}, {});
  return count;
}

Value within_limit(Builder& world, KindId kind, Long asked, Value deaths) {
  const KindLayout& own = world.layout().kinds[kind];
  const Value first_row = world.follow(own.end_row, minus(world.world_ref(), whole(1)));
  const Value living = minus(minus(world.get(own.end_row), first_row), deaths);
  const Scope asking{world, nonzero(asked.low | asked.high)};
  const Value limit = asking.count_bound(world.model.kinds[kind].limit.value());
  const Value room = only_if(below(living, limit), minus(limit, living));
  return select(below(asked.low, room), asked.low, room);
}

void count_kind(Builder& world, KindId kind, Stage& stage) {
  const KindLayout& own = world.layout().kinds[kind];
  const Value ref = world.world_ref();
  const Value deaths = drain(world, own.deaths).low;
  const Long asked = drain(world, own.asked);
  publish(world, ref, own.census.deaths, deaths);
  publish(world, ref, own.census.asked, asked.low);
  publish(world, ref, own.census.asked + 1, asked.high);

  // The host refuses to go on if more are asked for than one word holds.
  Value granted = asked.low;
  if (world.model.kinds[kind].limit) {
    granted = within_limit(world, kind, asked, deaths);
    publish(world, ref, own.census.granted, granted);
    const ColumnId queued = world.layout().sizes[own.queue];
    stage.steps.emplace_back(Fill{queued, 0});
    world.effect(Opcode::Count, queued, only_if(asked.low, whole(1)), asked.low);
  }
  world.effect(Opcode::Count, own.size, only_if(granted, whole(1)), granted);
  world.set(own.granted, granted);
  world.set(own.first_granted, granted);
  world.set(own.first_asked, asked.low);
  world.set(own.first_id, world.get(own.next_id));
  world.set(own.next_id, plus(world.get(own.next_id), granted));
  if (own.first_rank == kNoColumn) return;
  world.set(own.first_rank, world.get(own.next_rank));
  world.set(own.next_rank, plus(world.get(own.next_rank), granted));
}

/// The counters that all worlds share.
void count_lists(Builder& status, const KindLayout& own) {
  status.set(status.layout().sizes[own.requests], status.get(own.requested));
  status.set(own.requested, {});
  if (status.layout().options.many_worlds) return;
  publish(status, whole(1), own.census.crowding, drain(status, own.crowding).low);
  publish(status, whole(1), own.census.reports, status.get(own.reports.count));
  status.set(own.reports.count, {});
}

/// Lists the cells whose values the map has yet to see, and gives the vars that it reads.
void report_map_inputs(LoweredModel& lowered, Stage& stage) {
  const Layout& layout = lowered.layout;
  const MapInputs& inputs = lowered.model.map_inputs;
  for_each_kind(lowered, stage, [&](Builder& code) {
    for (size_t i = 0; i < inputs.cells.size(); ++i) {
      const CellInputLayout& input = layout.cell_inputs[i];
      if (inputs.cells[i].first != code.owner || input.seen == kNoColumn) continue;
      const Value value = code.get(code.column(Role::Slot, inputs.cells[i].second));
      const Value differs = !same(value, code.get(input.seen));
      const Value entry = code.append(input.count, differs);
      code.scatter(input.cells, entry, Long{code.get(code.columns().id.low), code.world_ref()});
      code.scatter(input.values, entry, value);
      code.scatter(input.seen, only_if(differs, code.own_ref()), value);
    }
  });
  Builder world(lowered, std::nullopt);
  for (uint32_t i = 0; i < inputs.vars.size(); ++i)
    publish(world, world.world_ref(), layout.world.census_of_map_vars + i,
            narrow(world.get(layout.world.vars[inputs.vars[i]])));
  world.finish_into(stage);
  Builder status(lowered, std::nullopt);
  for (const CellInputLayout& input : layout.cell_inputs) {
    publish(status, whole(1), input.census, status.get(input.count));
    status.set(input.count, {});
  }
  status.finish_into(stage, {kStatusTable});
}

void report_world_emits(LoweredModel& lowered, Stage& stage) {
  Builder world(lowered, std::nullopt);
  for (const WorldEmitLayout& emit : lowered.layout.world.emits) {
    publish(world, world.world_ref(), emit.census, world.get(emit.has_run));
    publish(world, world.world_ref(), emit.census + 1, world.get(emit.value));
    world.set(emit.has_run, {});
  }
  world.finish_into(stage);
}

}  // namespace

Stage lower_census(LoweredModel& lowered) {
  Stage stage;
  if (!lowered.layout.world.emits.empty()) report_world_emits(lowered, stage);
  if (!lowered.model.map_inputs.is_empty()) report_map_inputs(lowered, stage);
  if (lowered.ends_days) {
    Builder world(lowered, std::nullopt);
    publish(world, world.world_ref(), 0, world.get(lowered.layout.world.day_ends));
    world.finish_into(stage);
  }
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
    Stage own;
    Builder world(lowered, std::nullopt);
    count_kind(world, kind, own);
    world.finish_into(own);
    Builder status(lowered, std::nullopt);
    count_lists(status, lowered.layout.kinds[kind]);
    status.finish_into(own, {kStatusTable});
    stage.append(own, lowered.layout.options.on_gpu ? Guard{} : Guard{Guard::If::HasChanges, kind});
  }
  return stage;
}

}  // namespace droves::kernels
