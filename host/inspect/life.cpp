#include "host/inspect/life.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "host/sim/rewinder.h"
#include "model/float_mode.h"

namespace droves {
namespace {

using Type = LifeEvent::Type;
using Links = std::map<std::string, AgentId>;

/// Reads the rows of one kind's agents.
class RowReader {
 public:
  RowReader(const Model& model, KindId kind)
      : model_(model), kind_(model.kinds[kind]), fields_(fields_of(model, kind_)) {}

  /// 0 if the kind has no such field.
  uint32_t get(const Population& agents, size_t row, Field::Role role) const {
    const size_t field = field_for(fields_, role);
    return field < fields_.size() ? agents.columns[field][row] : 0;
  }

  /// Those that hold somebody.
  Links links(const Population& agents, size_t row) const {
    Links held;
    for (size_t field = 0; field < fields_.size(); ++field) {
      if (fields_[field].role != Field::Role::Link) continue;
      const Link& link = kind_.links[fields_[field].index];
      const Reference other = linked_in(agents, field, row);
      if (other != 0 && !link.is_hidden)
        held[std::string(link.declared_name())] = {model_.kinds[link.of].name, other - 1};
    }
    return held;
  }

  /// As `Life::parents` says. The first `elders` rows were there before this one's birth.
  std::vector<AgentId> parents(const Population& agents, size_t row, size_t elders) const {
    const uint32_t generation = get(agents, row, Field::Role::Generation);
    std::vector<AgentId> found;
    if (generation == 0) return found;
    for (const auto& [name, other] : links(agents, row)) {
      if (other.kind == kind_.name && std::ranges::count(found, other) == 0) found.push_back(other);
    }
    if (!found.empty()) return found;
    for (size_t elder = 0; elder < elders; ++elder) {
      if (share_a_spot(agents, row, elder) &&
          get(agents, elder, Field::Role::Generation) + 1 == generation) {
        found.push_back({kind_.name, agents.ids[elder]});
      }
    }
    if (found.size() > 1) found.clear();
    return found;
  }

  static bool share_a_spot(const Population& agents, size_t a, size_t b) {
    const auto& columns = agents.columns;
    return columns[kX][a] == columns[kX][b] && columns[kY][a] == columns[kY][b];
  }

 private:
  const Model& model_;
  const Kind& kind_;
  std::vector<Field> fields_;
};

size_t rows_before(const Population& agents, uint64_t id) {
  return static_cast<size_t>(std::ranges::lower_bound(agents.ids, id) - agents.ids.begin());
}

/// Merges each event into a matching one of the same day, if there is one.
class EventLog {
 public:
  explicit EventLog(std::vector<LifeEvent>& events) : events_(events) {}

  void add(LifeEvent event, const Clock& now) {
    if (!events_.empty() && events_.back().day != now.day) today_.clear();
    const bool gathers = event.type == Type::Newborn;
    const uint64_t other = gathers || event.others.empty() ? 0 : event.others[0].id;
    const auto [known, is_new] =
        today_.try_emplace({event.type, event.name, event.failure, other}, events_.size());
    if (is_new) {
      event.day = now.day;
      event.first_tick = event.last_tick = now.tick;
      return events_.push_back(std::move(event));
    }
    LifeEvent& like = events_[known->second];
    like.last_tick = now.tick;
    like.times += event.times;
    like.finished += event.finished;
    like.interrupted += event.interrupted;
    if (gathers) like.others.push_back(event.others[0]);
  }

 private:
  std::vector<LifeEvent>& events_;
  std::map<std::tuple<Type, std::string, const FailureReason*, uint64_t>, size_t> today_;
};

class LifeRecorder {
 public:
  LifeRecorder(InitialState first, const SimulationOptions& options, Life& life)
      : options_(options), life_(life), log_(life.events) {
    start_from(std::move(first));
    look();
    flush_events(simulation().clock());
  }

  Simulation& simulation() { return *simulation_; }
  bool is_done() const { return is_gone_; }

  void apply_commands(std::span<const LoggedCommand> log) {
    const size_t done = simulation().inputs().log.size();
    if (catch_up(simulation(), log, done) == done) return;
    activity_counts_.clear();
    if (simulation().scenario().model != model_) start_from(simulation().here());
    look();
    flush_events(simulation().clock());
  }

  /// Looks after each phase that ends with a commit, so that a newborn is seen before it moves.
  void tick() {
    const Clock now = simulation().clock();
    require_ticks(now, 1);
    for (const Phase phase : kPhases) {
      engine().run(phase);
      if (phase == Phase::Dawn || phase == Phase::Commit || phase == Phase::Dusk) look();
      if (phase == Phase::Dawn && !is_gone_) flush_events(now);
    }
    if (is_born_) read_activity_counts(now);
    flush_events(now);
  }

 private:
  Engine& engine() { return simulation().engine(); }

  /// The activity counters know the agent by its kind's index, which a change of scenario may move.
  void start_from(InitialState initial) {
    model_ = initial.scenario.model;
    const std::vector<Kind>& kinds = model_->kinds;
    kind_ = static_cast<KindId>(std::ranges::find(kinds, life_.agent.kind, &Kind::name) -
                                kinds.begin());
    options_.activity_counts = {kind_, life_.agent.id};
    simulation_.reset();
    simulation_ = std::make_unique<Simulation>(std::move(initial), options_);
    readers_.clear();
    next_ids_.clear();
    for (KindId kind = 0; kind < kinds.size(); ++kind) {
      readers_.emplace_back(*model_, kind);
      const auto may_hold_it = [&](const Link& link) {
        return link.is_stored() && link.of == kind_;
      };
      if (kind == kind_ || std::ranges::any_of(kinds[kind].links, may_hold_it)) {
        next_ids_[kind] = engine().agent(0, kind, 0).next_id;
      }
    }
  }

  void flush_events(const Clock& now) {
    for (LifeEvent& event : std::exchange(pending_events_, {})) log_.add(std::move(event), now);
  }

  void look() {
    if (is_gone_) return;
    const bool has_kind = kind_ < model_->kinds.size();
    const Population self = has_kind ? engine().agent(0, kind_, life_.agent.id) : Population{};
    if (self.ids.empty()) {
      is_gone_ = is_born_ || life_.agent.id < self.next_id;
      if (is_born_) pending_events_.push_back({Type::Death});
      if (has_kind) next_ids_[kind_] = self.next_id;
      return;
    }
    const bool was_born = std::exchange(is_born_, true);
    if (!was_born) note_birth(self);
    note_links(readers_[kind_].links(self, 0));
    const bool conceived = readers_[kind_].get(self, 0, Field::Role::Conceived) != 0;
    if (!std::exchange(conceived_, conceived) && conceived)
      pending_events_.push_back({Type::Conception});
    for (auto& [kind, next_id] : next_ids_) {
      const uint64_t next = kind == kind_ ? self.next_id : engine().agent(0, kind, 0).next_id;
      if (was_born && next > next_id) note_newborn(kind, next_id);
      next_id = next;
    }
  }

  void note_birth(const Population& self) {
    life_.generation = readers_[kind_].get(self, 0, Field::Role::Generation);
    life_.x = from_bits(self.columns[kX][0]);
    life_.y = from_bits(self.columns[kY][0]);
    pending_events_.push_back({Type::Birth});
    // Those that a run starts with may have a generation from a file, but have no parents.
    if (life_.agent.id < next_ids_[kind_]) return;
    const Population kin = std::move(engine().state(0).kinds[kind_]);
    life_.parents = readers_[kind_].parents(kin, rows_before(kin, life_.agent.id),
                                            rows_before(kin, next_ids_[kind_]));
  }

  void note_links(Links now) {
    for (const auto& [name, other] : links_) {
      if (now.contains(name) && now[name] == other) continue;
      const auto kind = std::ranges::find(model_->kinds, other.kind, &Kind::name);
      const bool lives = kind != model_->kinds.end() &&
                         !engine().agent(0, kind_named(*model_, other.kind), other.id).ids.empty();
      pending_events_.push_back({lives ? Type::LinkLost : Type::LinkedAgentDied, name, {other}});
    }
    for (const auto& [name, other] : now) {
      if (links_.contains(name) && links_[name] == other) continue;
      pending_events_.push_back({Type::LinkMade, name, {other}});
    }
    links_ = std::move(now);
  }

  void note_newborn(KindId kind, uint64_t first_id) {
    const Population agents = std::move(engine().state(0).kinds[kind]);
    const RowReader& reader = readers_[kind];
    const size_t elders = rows_before(agents, first_id);
    for (size_t row = elders; row < agents.ids.size(); ++row) {
      const AgentId newborn = {model_->kinds[kind].name, agents.ids[row]};
      bool links_to_it = false;
      for (const auto& [name, other] : reader.links(agents, row)) {
        if (other != life_.agent) continue;
        links_to_it = true;
        pending_events_.push_back({Type::Newborn, name, {newborn}});
      }
      // The search for a parent costs a pass over the kind, so it is made only where it may
      // succeed.
      if (kind != kind_ ||
          !(links_to_it ||
            RowReader::share_a_spot(agents, row, rows_before(agents, life_.agent.id))) ||
          std::ranges::count(reader.parents(agents, row, elders), life_.agent) == 0) {
        continue;
      }
      life_.children.push_back(newborn);
      if (!links_to_it) pending_events_.push_back({Type::Newborn, "", {newborn}});
    }
  }

  void read_activity_counts(const Clock& now) {
    std::vector<uint64_t> gained = engine().activity_counts(0);
    const std::vector<uint64_t> before = std::exchange(activity_counts_, gained);
    for (size_t i = 0; i < before.size(); ++i) gained[i] -= before[i];
    const ActivityIndex index(*model_);
    const Kind& kind = model_->kinds[kind_];
    const auto note = [&](uint32_t at, LifeEvent event) {
      event.times = gained[at];
      if (event.times + event.interrupted != 0) log_.add(std::move(event), now);
    };
    for (uint32_t i = 0; i < kind.actions.size(); ++i) {
      const std::string& name = kind.actions[i].name;
      const auto counter_at = [&](ActionCounter counter) {
        return index.counter(kind_, i, counter);
      };
      note(counter_at(ActionCounter::Ordered), {Type::Order, name});
      note(counter_at(ActionCounter::OrderDropped), {Type::OrderDropped, name});
      note(counter_at(ActionCounter::Running),
           {.type = Type::Action,
            .name = name,
            .finished = gained[counter_at(ActionCounter::Finished)],
            .interrupted = gained[counter_at(ActionCounter::Interrupted)]});
      for (const FailureReason& failure : kFailureReasons) {
        note(counter_at(failure.counter), {Type::Failure, name, {}, &failure});
      }
    }
    note(index.idle(kind_), {Type::Idle});
    for (uint32_t i = 0; i < kind.slots.size(); ++i) {
      note(index.idle_in_need(kind_, i), {Type::Idle, kind.slots[i].name});
    }
    for (uint32_t i = 0; i < model_->causes.size(); ++i) {
      if (gained[index.deaths(kind_, i)] != 0) pending_events_.back().name = model_->causes[i];
    }
  }

  SimulationOptions options_;
  Life& life_;
  EventLog log_;
  std::unique_ptr<Simulation> simulation_;
  std::shared_ptr<const Model> model_;
  KindId kind_ = 0;  ///< Past the model's kinds while it has none of that name.
  std::vector<RowReader> readers_;
  std::map<KindId, uint64_t> next_ids_;    ///< Of the kinds whose newborns may concern it.
  std::vector<uint64_t> activity_counts_;  ///< As last read.
  std::vector<LifeEvent> pending_events_;  ///< Logged after the actions of their tick.
  Links links_;
  bool conceived_ = false;
  bool is_born_ = false;
  bool is_gone_ = false;
};

}  // namespace

Life follow_life(InitialState first, const SimulationOptions& options,
                 std::span<const LoggedCommand> log, const AgentId& agent,
                 const StopCondition& finish,
                 const std::function<void(const Simulation&)>& before_tick) {
  const FloatMode mode;
  Life life = {agent};
  LifeRecorder recorder(std::move(first), options, life);
  recorder.apply_commands(log);
  while (!recorder.is_done() && !finish.reached(recorder.simulation().clock())) {
    if (before_tick) before_tick(recorder.simulation());
    recorder.tick();
    recorder.apply_commands(log);
  }
  life.end = recorder.simulation().clock();
  return life;
}

}  // namespace droves
