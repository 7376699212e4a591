#include "kernels/lower/lowered_model.h"

#include <algorithm>
#include <set>

#include "kernels/lower/lattice.h"
#include "kernels/lower/links.h"
#include "kernels/lower/maps.h"
#include "kernels/lower/phases.h"
#include "kernels/lower/running_action.h"
#include "kernels/lower/turns.h"
#include "model/engine.h"

namespace droves::kernels {
namespace {

bool reads_others(Opcode code) { return code == Opcode::Follow || code == Opcode::Beside; }

template <class Visit>
void each_instruction(Stage& stage, Visit visit) {
  for (Step& step : stage.steps) {
    if (auto* run = std::get_if<Run>(&step)) {
      for (Instruction& instruction : run->program.instructions) visit(instruction);
    }
  }
}

/// The stage's one write to a column, if that stores all its rows and nothing loads them
/// afterwards. It can then write a back buffer, and leave the column as it was for those who follow
/// it.
Instruction* only_store(Stage& stage, ColumnId column) {
  Instruction* store = nullptr;
  for (Step& step : stage.steps) {
    auto* run = std::get_if<Run>(&step);
    if (run == nullptr) {
      const auto* fill = std::get_if<Fill>(&step);
      if (fill == nullptr || fill->column == column) return nullptr;
      continue;
    }
    for (Instruction& instruction : run->program.instructions) {
      const Opcode code = instruction.code;
      if (!has_column(code) || reads_others(code) || instruction.immediate != column) continue;
      if (store != nullptr) return nullptr;
      if (!writes_column(code)) continue;
      if (code != Opcode::Store || run->program.mask != kNoColumn) return nullptr;
      store = &instruction;
    }
  }
  return store;
}

void find_spatial_kinds(LoweredModel& lowered) {
  const std::vector<Kind>& kinds = lowered.model.kinds;
  for (KindId kind = 0; kind < kinds.size(); ++kind) {
    if (kinds[kind].radius) lowered.commits[kind].spatial = true;
    for (const Sense& sense : kinds[kind].senses) {
      if (!sense.link) lowered.commits[kind].spatial = lowered.commits[sense.of].spatial = true;
    }
  }
  for (KindId kind = 0; kind < kinds.size(); ++kind) {
    KindLayout& own = lowered.layout.kinds[kind];
    if (kinds[kind].grid && lowered.commits[kind].spatial)
      own.by_id = lowered.layout.add(own.agents);
    if (is_in_id_order(lowered, kind) && reach_of(kinds[kind]) != 0 &&
        !lowered.layout.options.on_gpu)
      own.rim = lowered.layout.add(own.agents);
  }
}

/// Once every expression has been lowered.
void lower_ageing(LoweredModel& lowered) {
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
    Builder code(lowered, kind);
    const bool is_late = code.kind().grid && !lowered.commits[kind].reads_age;
    const ColumnId age = code.column(Role::Age);
    code.set(age,
             plus(code.get(age), is_late ? code.status(lowered.layout.ticks_to_age) : whole(1)));
    count_skipped_ticks(code);
    code.finish_into(is_late ? lowered.late_ageing : lowered.ageing);
  }
}

auto stages_of(auto& of) {
  std::vector<std::pair<std::string, decltype(&of.start)>> all = {{"start", &of.start},
                                                                  {"founding", &of.founding},
                                                                  {"begin_tick", &of.begin_tick},
                                                                  {"dawn", &of.dawn},
                                                                  {"turns", &of.turns},
                                                                  {"sense", &of.sense},
                                                                  {"decide", &of.decide},
                                                                  {"move", &of.move},
                                                                  {"act", &of.act},
                                                                  {"rules", &of.rules},
                                                                  {"ageing", &of.ageing},
                                                                  {"dusk", &of.dusk},
                                                                  {"end_tick", &of.end_tick},
                                                                  {"metrics", &of.metrics},
                                                                  {"deaths", &of.deaths},
                                                                  {"census", &of.census},
                                                                  {"births", &of.births},
                                                                  {"unblocking", &of.unblocking},
                                                                  {"settling", &of.settling},
                                                                  {"late_ageing", &of.late_ageing},
                                                                  {"sorting", &of.sorting},
                                                                  {"link_limits", &of.link_limits},
                                                                  {"tallies", &of.tallies},
                                                                  {"due_tallies", &of.due_tallies},
                                                                  {"linking", &of.linking},
                                                                  {"tick", &of.whole_tick}};
  for (size_t i = 0; i < of.events.size(); ++i) {
    all.emplace_back("event" + std::to_string(i) + "_test", &of.events[i].test);
    all.emplace_back("event" + std::to_string(i), &of.events[i].fire);
  }
  return all;
}

}  // namespace

void double_buffer(Layout& layout, Stage& stage) {
  std::set<ColumnId> stored;
  each_instruction(stage, [&](const Instruction& instruction) {
    if (instruction.code == Opcode::Store) stored.insert(instruction.immediate);
  });
  std::map<ColumnId, ColumnId> sources;
  Stage copies;
  Stage swaps;
  const auto source_for = [&](ColumnId column) {
    const ColumnId second = layout.add(layout.columns[column].table);
    Instruction* store = only_store(stage, column);
    if (store == nullptr) {
      copies.steps.emplace_back(Copy{column, second});
      return second;
    }
    store->immediate = second;
    swaps.steps.emplace_back(Swap{second, column});
    return column;
  };
  const auto divert = [&](ColumnId& column) {
    if (!stored.contains(column)) return;
    if (!sources.contains(column)) sources[column] = source_for(column);
    column = sources[column];
  };
  each_instruction(stage, [&](Instruction& instruction) {
    if (reads_others(instruction.code)) divert(instruction.immediate);
    if (instruction.code == Opcode::FollowAmong)
      std::ranges::for_each(layout.directories.at(instruction.immediate), divert);
  });
  stage.prepend(copies);
  stage.append(swaps);
}

LoweredModel::LoweredModel(const Model& for_model, const LoweringOptions& options)
    : model(for_model), layout(model, options), precision(model), commits(model.kinds.size()) {
  find_spatial_kinds(*this);
  Spawners spawners;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) spawners.emplace_back(*this, kind);
  std::vector<Kept> in_reach;

  start = lower_start(*this, model.world.start, spawners);
  founding = lower_start(*this, model.world.founding, spawners);
  for (const Event& event : model.events) events.push_back(lower_event(*this, event, spawners));
  for_each_kind(*this, begin_tick, [](Builder& code) { code.set(code.column(Role::Moved), {}); });
  dawn = lower_moment(*this, Moment::Dawn, spawners);
  turns = lower_turns(*this);
  sense = lower_sense(*this);
  decide = lower_decide(*this);
  move = lower_move(*this, in_reach);
  act = lower_act(*this, in_reach, spawners);
  rules = lower_moment(*this, Moment::Tick, spawners);
  dusk = lower_moment(*this, Moment::Dusk, spawners);
  const bool shows_finish = status_at_finish(model) == Status::Finished;
  for_each_kind(*this, end_tick, [&](Builder& code) {
    if (!shows_finish) return;
    const Value finished = RunningAction(code).has(Status::Finished);
    const ColumnId status = code.column(Role::Status);
    // Few finish on any one tick. A GPU gains by writing only those, and SIMD by writing all.
    if (code.layout().options.on_gpu)
      return code.scatter(status, only_if(finished, code.own_ref()), status_word(Status::Idle));
    code.set_if(finished, status, status_word(Status::Idle));
  });
  end_tick.append(lower_clocks(*this));
  metrics = lower_metrics(*this);
  deaths = lower_undo(*this, Undoing::Dead, spawners);
  deaths.append(lower_moment(*this, Moment::Death, spawners));
  deaths.append(lower_death_records(*this));
  for_each_kind(*this, unblocking, [&](Builder& code) {
    if (code.kind().nav) leave_blocked_tile(code, only_after_turn(code, unblocking));
  });
  settling = lower_settling(*this);
  link_limits = lower_link_limits(*this);
  tallies = lower_tallies(*this, false);
  due_tallies = options.many_worlds ? lower_tallies(*this, true) : tallies;
  linking = lower_linking(*this);

  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    Pending nothing(*this, spawners);
    lower_rules(spawners[kind].initialise(), Moment::Birth, nothing);
    births.append(spawners[kind].finish(), {Guard::If::HasBirths, kind});
    limit_reports(*this, kind);
  }
  census = lower_census(*this);
  sorting = lower_sorting(*this);
  lower_ageing(*this);
  if (!options.on_gpu) {
    drop_needless_clearing(*this);
    find_stencils(*this);
    return;
  }
  for (const Stage* part : parts_of_tick()) whole_tick.append(*part);
}

std::vector<std::pair<std::string, const Stage*>> LoweredModel::stages() const {
  return stages_of(*this);
}
std::vector<std::pair<std::string, Stage*>> LoweredModel::stages() { return stages_of(*this); }

std::pair<Stage, std::vector<ColumnId>> LoweredModel::add_frame(KindId kind,
                                                                std::span<const ExprId> exprs) {
  Builder code(*this, kind);
  std::vector<ColumnId> columns;
  for (const ExprId expr : exprs) {
    const Number number = Scope{code}.exact(expr & ~kLowPart);
    const Value value = (expr & kLowPart) != 0 ? number.low : storable(number.high);
    const std::optional<ColumnId> source = code.source_of(value);
    columns.push_back(source ? *source : code.keep(value));
  }
  Stage stage;
  code.finish_into(stage);
  return {stage, columns};
}

}  // namespace droves::kernels
