#include "kernels/lower/lowered_model.h"

#include <algorithm>
#include <set>

#include "kernels/lower/activity.h"
#include "kernels/lower/links.h"
#include "kernels/lower/phases.h"
#include "kernels/lower/reachability.h"
#include "kernels/lower/running_action.h"
#include "model/engine.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

template <class Lower>
Stage for_each_kind(const Model& model, Plan& plan, Lower lower) {
  Stage stage;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    Builder code(model, plan, kind);
    lower(code);
    code.finish_into(stage);
  }
  return stage;
}

template <class Visit>
void each_instruction(Stage& stage, Visit visit) {
  for (Step& step : stage.steps) {
    if (auto* run = std::get_if<Run>(&step)) {
      for (Instruction& instruction : run->program.instructions) visit(instruction);
    }
  }
}

/// The stage's one write to a column, if that stores all its rows and nothing loads them
/// afterwards. It can then write a draft, and leave the column as it was for those who follow it.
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
      const Code code = instruction.code;
      if (!has_column(code) || code == Code::Follow || instruction.immediate != column) continue;
      if (store != nullptr) return nullptr;
      if (!writes_column(code)) continue;
      if (code != Code::Store || run->program.only != kNoColumn) return nullptr;
      store = &instruction;
    }
  }
  return store;
}

}  // namespace

void read_as_begun(Layout& layout, Stage& stage) {
  std::set<ColumnId> stored;
  each_instruction(stage, [&](const Instruction& instruction) {
    if (instruction.code == Code::Store) stored.insert(instruction.immediate);
  });
  std::map<ColumnId, ColumnId> sources;
  Stage copies;
  Stage drafts;
  const auto source_for = [&](ColumnId column) {
    const ColumnId second = layout.add(layout.columns[column].table);
    Instruction* store = only_store(stage, column);
    if (store == nullptr) {
      copies.steps.emplace_back(Copy{column, second});
      return second;
    }
    store->immediate = second;
    drafts.steps.emplace_back(Swap{second, column});
    return column;
  };
  const auto divert = [&](ColumnId& column) {
    if (!stored.contains(column)) return;
    if (!sources.contains(column)) sources[column] = source_for(column);
    column = sources[column];
  };
  each_instruction(stage, [&](Instruction& instruction) {
    if (instruction.code == Code::Follow) divert(instruction.immediate);
    if (instruction.code == Code::FollowAmong)
      std::ranges::for_each(layout.directories.at(instruction.immediate), divert);
  });
  stage.prepend(copies);
  stage.append(drafts);
}

Plan::Plan(const Model& model, const Shape& shape)
    : layout(model, shape), precision(model), commits(model.kinds.size()) {
  std::deque<Nursery> nurseries;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind)
    nurseries.emplace_back(model, *this, kind);
  std::vector<Kept> in_reach;

  start = lower_start(model, *this, model.world.start, nurseries);
  founding = lower_start(model, *this, model.world.founding, nurseries);
  for (const Event& event : model.events)
    events.push_back(lower_event(model, *this, event, nurseries));
  begin_tick = for_each_kind(
      model, *this, [](Builder& code) { code.set(code.columns().column(Role::Moved), {}); });
  dawn = lower_moment(model, *this, Moment::Dawn, nurseries);
  sense = lower_sense(model, *this);
  decide = lower_decide(model, *this);
  move = lower_move(model, *this, in_reach);
  act = lower_act(model, *this, in_reach, nurseries);
  rules = lower_moment(model, *this, Moment::Tick, nurseries);
  ageing = for_each_kind(model, *this, [](Builder& code) {
    const ColumnId age = code.columns().column(Role::Age);
    code.set(age, plus(code.get(age), whole(1)));
  });
  dusk = lower_moment(model, *this, Moment::Dusk, nurseries);
  const bool shows_finish = status_at_finish(model) == Status::Finished;
  end_tick = for_each_kind(model, *this, [&](Builder& code) {
    if (!shows_finish) return;
    const Value finished = Activity(code).has(Status::Finished);
    const ColumnId status = code.columns().column(Role::Status);
    // Few finish on any one tick. A GPU gains by writing only those, and SIMD by writing all.
    if (code.layout().shape.on_device)
      return code.scatter(status, only_if(finished, code.own_ref()), status_word(Status::Idle));
    code.set_if(finished, status, status_word(Status::Idle));
  });
  end_tick.append(lower_clocks(model, *this));
  metrics = lower_metrics(model, *this);
  burial = lower_moment(model, *this, Moment::Death, nurseries);
  burial.append(lower_death_notes(model, *this));
  landfall = for_each_kind(model, *this, leave_blocked_tile);
  housing = lower_housing(model, *this);
  tallies = lower_tallies(model, *this, false);
  due_tallies = shape.many_worlds ? lower_tallies(model, *this, true) : tallies;
  linking = lower_linking(model, *this);

  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    Pending nothing(model, *this, nurseries);
    lower_rules(nurseries[kind].deliver(), Moment::Birth, nothing);
    births.append(nurseries[kind].finish(), {Guard::If::Bearing, kind});
    limit_reports(*this, kind);
  }
  census = lower_census(model, *this);
  sorting = lower_sorting(model, *this);
  if (!shape.on_device) return;
  for (const Stage* part : parts_of_tick()) whole_tick.append(*part);
}

std::vector<std::pair<std::string, const Stage*>> Plan::stages() const {
  std::vector<std::pair<std::string, const Stage*>> all = {
      {"start", &start},     {"founding", &founding}, {"begin_tick", &begin_tick},
      {"dawn", &dawn},       {"sense", &sense},       {"decide", &decide},
      {"move", &move},       {"act", &act},           {"rules", &rules},
      {"ageing", &ageing},   {"dusk", &dusk},         {"end_tick", &end_tick},
      {"metrics", &metrics}, {"burial", &burial},     {"census", &census},
      {"births", &births},   {"landfall", &landfall}, {"sorting", &sorting},
      {"housing", &housing}, {"tallies", &tallies},   {"due_tallies", &due_tallies},
      {"linking", &linking}, {"tick", &whole_tick}};
  for (size_t i = 0; i < events.size(); ++i) {
    all.emplace_back("event" + std::to_string(i) + "_test", &events[i].test);
    all.emplace_back("event" + std::to_string(i), &events[i].fire);
  }
  return all;
}

std::pair<Stage, std::vector<ColumnId>> Plan::add_frame(const Model& model, KindId kind,
                                                        std::span<const ExprId> exprs) {
  Builder code(model, *this, kind);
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
