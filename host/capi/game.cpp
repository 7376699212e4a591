#include "host/capi/game.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "host/save/revisions.h"
#include "host/sim/commands.h"

namespace droves::capi {
namespace {

/// So many inputs bring the next checkpoint forward.
constexpr size_t kMostInputsPerCheckpoint = 1U << 16U;

/// So that adding to it cannot fail.
template <class Item>
void make_room(std::vector<Item>& items, size_t more) {
  if (items.size() + more > items.capacity()) items.reserve(2 * items.size() + more);
}

uint32_t outcome_of(ActionCounter counter) {
  switch (counter) {
    case ActionCounter::Finished: return DROVES_FINISHED;
    case ActionCounter::Interrupted: return DROVES_INTERRUPTED;
    case ActionCounter::NoTarget: return DROVES_NO_TARGET;
    case ActionCounter::When: return DROVES_WHEN_FAILED;
    case ActionCounter::Keep: return DROVES_KEEP_FAILED;
    case ActionCounter::NoSeat: return DROVES_NO_SEAT;
    case ActionCounter::LostClaim: return DROVES_LOST_CLAIM;
    case ActionCounter::LostKill: return DROVES_LOST_KILL;
    case ActionCounter::OutOfPatience: return DROVES_OUT_OF_PATIENCE;
    default: return 0;
  }
}

/// Half, because they are copied as their list grows.
void require_room_for(const std::vector<droves_event>& events, uint64_t budget) {
  if (events.size() * (sizeof(droves_event) + sizeof(droves_event_detail)) <= budget / 2) return;
  throw OutOfMemory(fmt::format(
      "{} events have not been taken, and fill half of the memory limit: take them, and step again",
      events.size()));
}

/// A death names its killer, so the kills of those who can cause a watched one are watched too.
EventMask with_kills(const Model& model, EventMask watch) {
  for (KindId kind = 0; kind < watch.types.size(); ++kind) {
    for (const Action& action : model.kinds[kind].actions) {
      for (const Sense& aim : target_senses(model.kinds[kind], action)) {
        if (kills(action) && watch.wants(aim.of, AgentEvent::Type::Died))
          watch.types[kind] |= event_bit(AgentEvent::Type::Killed);
      }
    }
  }
  return watch;
}

std::pair<KindId, uint64_t> victim_of(const AgentEvent& kill) {
  return {kill.other_kind, kill.other_id};
}

/// `kills` are the `Killed` events of the same tick, in the order of their victims.
droves_event_detail detail_of(const AgentEvent& event, std::span<const AgentEvent> kills) {
  if (event.type == AgentEvent::Type::Died) {
    const std::pair victim(event.kind, event.id);
    const auto kill = std::ranges::lower_bound(kills, victim, {}, victim_of);
    if (kill != kills.end() && victim_of(*kill) == victim)
      return {kill->id, kill->x, kill->y, 0, kill->kind};
  }
  return {event.other_kind != kNoKind ? event.other_id : DROVES_NOBODY, event.other_x,
          event.other_y, event.value, event.other_kind};
}

void append(std::string& text, std::span<const Diagnostic> warnings) {
  for (const Diagnostic& warning : warnings) text += describe(warning) + "\n";
}

}  // namespace

Game::Game(InitialState initial, const Options& options, uint64_t memory_budget,
           std::unique_ptr<Engine> used)
    : options_(options),
      memory_budget_(memory_budget),
      scenario_(initial.scenario),
      overrides_(loaded_overrides(initial.inputs)),
      names_(scenario_.model),
      other_rules_(initial.inputs.revisions.back().revision),
      rewinder_(std::move(initial), simulation_options(memory_budget_), 0, std::move(used)) {
  options_.backend = simulation().backend();
  card_ = simulation().card();
  if (other_rules_ == kRulesRevision) other_rules_ = 0;
  append(warnings_, scenario_.warnings);
  warnings();  // Or an engine that failed before they were taken would lose them.
}

// A GPU would gain little, and the next game may be meant for another one.
std::unique_ptr<Engine> Game::give_up_engine(const InitialState& next,
                                             const Options& options) noexcept {
  if (!rewinder_.is_sound() || next.scenario.model != scenario_.model ||
      options_.backend != Backend::Cpu || options.backend != Backend::Cpu ||
      options.threads != options_.threads || options.jobs != options_.jobs) {
    return nullptr;
  }
  std::unique_ptr<Engine> engine = rewinder_.simulation().release_engine();
  abandon();
  return engine;
}

SimulationOptions Game::simulation_options(uint64_t memory_budget) const {
  return {.backend = options_.backend,
          .threads = options_.threads,
          .memory_budget = memory_budget,
          .card = card_,
          .keeps_log = options_.keeps_history,
          .jobs = options_.jobs};
}

Simulation& Game::simulation() {
  if (!rewinder_.is_sound()) recover();
  return rewinder_.simulation();
}

// It is run with no limit on memory: these worlds fitted before, but their tables may grow in other
// steps this time.
void Game::recover() {
  rewinder_.abandon();
  auto again = rewinder_.replay_to(rewinder_.last_tick(), simulation_options(UINT64_MAX));
  again->take_warnings();
  again->engine().watch(with_kills(model(), watch_));
  again->set_memory_budget(memory_budget_);
  rewinder_.adopt(std::move(again));
}

void Game::set_options(const Options& options) {
  const uint64_t budget =
      options.memory_limit != options_.memory_limit ? options.memory_budget() : memory_budget_;
  // Inputs must be replayed as they were first applied.
  if (options.keeps_history != options_.keeps_history && rewinder_.commands_since_first() != 0) {
    if (!rewinder_.is_sound()) recover();
    rewinder_.forget_past();
  }
  memory_budget_ = budget;
  options_ = {options_.backend,       options_.threads,      options.memory_limit,
              options.records_inputs, options.keeps_history, options.checkpoint_ticks,
              options_.jobs};
  if (!rewinder_.is_sound()) return;
  simulation().set_memory_budget(memory_budget_);
  simulation().keep_log(options_.keeps_history);
}

void Game::step(Length length, const std::atomic<bool>& stop) {
  const StopCondition end(simulation().clock(), length);
  apply_due_inputs();
  while (!end.reached(rewinder_.clock()) && !stop) {
    require_room_for(events_, memory_budget_);
    if (tick() - rewinder_.first_tick() >= options_.checkpoint_ticks) rewinder_.forget_past();
    rewinder_.step([this] {
      warnings();
      collect_events();
    });
    apply_due_inputs();
  }
}

void Game::apply(std::span<const Command> inputs, bool is_recorded) {
  if (!rewinder_.is_sound()) recover();
  if (rewinder_.commands_since_first() >= kMostInputsPerCheckpoint) rewinder_.forget_past();
  std::vector<LoggedCommand> entries;
  if (is_recorded) log_commands(entries, tick(), inputs);
  make_room(recorded_, entries.size());
  rewinder_.apply(inputs, [this] { collect_events(); });
  std::ranges::move(entries, std::back_inserter(recorded_));
}

void Game::note_recorded_under(uint32_t rules) {
  if (recorded_under_.contains(rules)) return;
  const Diagnostic warning = {
      {},
      fmt::format("these inputs were recorded under {}. They are given on the same ticks, but the "
                  "world and its hash may differ from those of the game that recorded them",
                  against_current({rules}))};
  append(warnings_, {&warning, 1});
  recorded_under_.insert(rules);
  other_rules_ = rules;
}

void Game::play(Recordings recordings) {
  std::vector<LoggedCommand>& inputs = recordings.inputs;
  std::ranges::stable_sort(inputs, {}, &LoggedCommand::tick);
  if (!inputs.empty() && inputs.front().tick < tick()) {
    throw InputError({},
                     fmt::format("the recording has an input for tick {}, and the clock is at {}",
                                 inputs.front().tick, tick()));
  }
  for (const uint32_t rules : recordings.revisions) note_recorded_under(rules);
  const ptrdiff_t earlier = std::ssize(to_play_);
  to_play_.insert(to_play_.end(), std::make_move_iterator(inputs.begin()),
                  std::make_move_iterator(inputs.end()));
  std::ranges::inplace_merge(to_play_, to_play_.begin() + earlier, {}, &LoggedCommand::tick);
  apply_due_inputs();
}

void Game::take_inputs_of(Game& earlier) {
  recorded_.swap(earlier.recorded_);
  to_play_.swap(earlier.to_play_);
}

void Game::apply_due_inputs() {
  while (!to_play_.empty() && to_play_.front().tick == tick()) {
    const std::vector<Command> group = first_group(to_play_);
    const auto drop = [&] {
      to_play_.erase(to_play_.begin(), to_play_.begin() + std::ssize(group));
    };
    try {
      apply(group, false);  // Or peers would send each other's inputs back.
    } catch (const InputError& error) {
      drop();
      const std::string cause = other_rules_ == 0 ? ""
                                                  : ". The game has inputs or a snapshot from " +
                                                        against_current({other_rules_});
      throw InputError({}, fmt::format("a recorded input for tick {} is refused: {}{}", tick(),
                                       error.what(), cause));
    }
    drop();
  }
}

void Game::watch(const EventMask& wanted) {
  EventMask kept = wanted;
  Engine& engine = simulation().engine();
  rewinder_.change([&] { engine.watch(with_kills(model(), wanted)); });
  watch_ = std::move(kept);
}

std::string& Game::warnings() {
  append(warnings_, simulation().take_warnings());
  return warnings_;
}

void Game::collect_events() {
  if (watch_.types.empty() && !watch_.world) return;
  const std::vector<AgentEvent> all = simulation().take_events();
  make_room(events_, all.size());
  make_room(details_, all.size());
  const auto is_kill = [](const AgentEvent& event) {
    return event.type == AgentEvent::Type::Killed;
  };
  std::vector<AgentEvent> kills;
  std::ranges::copy_if(all, std::back_inserter(kills), is_kill);
  std::ranges::sort(kills, {}, victim_of);
  for (const AgentEvent& event : all) {
    if (is_kill(event)) continue;
    events_.push_back(event_of(event));
    details_.push_back(detail_of(event, kills));
  }
}

droves_event Game::event_of(const AgentEvent& event) const {
  const char* name = "";
  if (event.type == AgentEvent::Type::Died) {
    name = names_.causes()[event.which];
  } else if (event.type == AgentEvent::Type::Emitted) {
    name = names_.emits()[event.which];
  } else if (event.type != AgentEvent::Type::Born) {
    name = names_.actions(event.kind)[event.which];
  }
  return {.id = event.id,
          .type = event_bit(event.type),
          .tick = event.tick,
          .x = event.x,
          .y = event.y,
          .outcome = outcome_of(event.counter),
          .kind_index = event.kind,
          .name_index = event.which,
          .reserved = 0,
          .kind = event.kind == kNoKind ? "world" : names_.kinds()[event.kind],
          .name = name};
}

}  // namespace droves::capi
