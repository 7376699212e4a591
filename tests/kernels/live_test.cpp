// Reading, changing and watching an engine in place.
#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "host/sim/commands.h"
#include "host/sim/simulation.h"
#include "tests/kernels/agreement.h"

namespace droves::test {
namespace {

EventMask everything(const Model& model) { return Watched{0x3f}.mask_for(model); }

std::vector<AgentEvent> events_by_agent(Engine& engine) {
  std::vector<AgentEvent> agent_events = engine.take_events();
  std::ranges::stable_sort(agent_events, {},
                           [](const AgentEvent& each) { return std::pair(each.kind, each.id); });
  return agent_events;
}

/// Some are for the dead, for genes or for grids, and so are refused.
Command random_input(const Model& model, const WorldState& state, std::mt19937& random) {
  const auto pick = [&](const auto& things) { return things[random() % things.size()]; };
  const KindId of = random() % model.kinds.size();
  const Kind& kind = model.kinds[of];
  const auto someone = [&](KindId whose) {
    const Population& agents = state.kinds[whose];
    return agents.ids.empty() || random() % 10 == 0 ? agents.next_id / 2 : pick(agents.ids);
  };
  const float number = static_cast<float>(random() % 400) / 8 - 5;
  std::pair<std::string, double> value = {pick(kind.slots).name, number};
  if (!kind.links.empty() && random() % 3 == 0) {
    const Link link = pick(kind.links);
    value = {link.name, static_cast<double>(someone(link.of))};
  }
  if (kind.external_result && !state.kinds[of].ids.empty() && random() % 4 == 0) {
    const std::vector<uint64_t>& all = state.kinds[of].ids;
    const std::vector values(all.size(), static_cast<double>(ExternalResult::Finishing));
    return SetValues{kind.name, all, {std::string(kExternalResult)}, values};
  }
  switch (random() % 10) {
    case 0: return Spawn{kind.name, {value}};
    case 1: return Kill{kind.name, {someone(of), someone(of)}};
    case 2: return MoveAgent{kind.name, someone(of), number, 1.5F};
    case 3:
      return Order{kind.name, someone(of), kind.actions.empty() ? "none" : pick(kind.actions).name,
                   random() % 3 == 0 ? Overrides{value} : Overrides{}};
    case 4: return SetVar{model.world.vars.empty() ? "none" : pick(model.world.vars).name, number};
    case 5:
      if (model.params.empty() || random() % 2 == 0) return Reseed{random()};
      return SetParam{pick(model.params).name, 1 + static_cast<float>(random() % 3)};
    case 6: return DropAgent{{kind.name}, number, 2.5F};
    case 7:
      return SetValues{
          kind.name, {someone(of), someone(of)}, {value.first}, {value.second, value.second}};
    default: return SetValue{kind.name, someone(of), value.first, value.second};
  }
}

template <class Call>
std::string refusal_of(Call call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

void expect_reads_as_in_state(Simulation& simulation) {
  const WorldState state = simulation.state();
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) {
    const Population& agents = state.kinds[kind];
    const std::vector<Field> fields = fields_of(simulation.model(), simulation.model().kinds[kind]);
    const auto link = static_cast<uint32_t>(field_for(fields, Field::Role::Link));
    std::vector<Reading> readings = {{}, {Reading::Of::Field, kY}};
    if (link < fields.size()) readings.push_back({Reading::Of::Field, link});
    std::vector<uint64_t> ids(agents.ids.size());
    std::vector<uint32_t> y(ids.size());
    std::vector<uint64_t> linked(ids.size());
    simulation.engine().read(kind, readings,
                             std::array<void*, 3>{ids.data(), y.data(), linked.data()});
    for (size_t i = 0; i < ids.size(); ++i) {
      const size_t row = row_in(agents, ids[i]).value();
      ASSERT_EQ(y[i], agents.columns[kY][row]);
      ASSERT_EQ(linked[i], link < fields.size() ? linked_in(agents, link, row) - 1 : 0);
    }
    if (simulation.backend() == Backend::Cpu) {
      const auto places = simulation.engine().locate(kind, std::span(readings).first(2)).value();
      ASSERT_TRUE(std::equal(ids.begin(), ids.end(), static_cast<const uint32_t*>(places[0]),
                             [](uint64_t id, uint32_t low) { return low_word(id) == low; }));
      ASSERT_TRUE(std::equal(y.begin(), y.end(), static_cast<const uint32_t*>(places[1])));
    }
    std::ranges::sort(ids);
    ASSERT_EQ(ids, agents.ids);
  }
}

/// An engine of each back end that takes inputs in place, and one that is loaded afresh for each.
class SideBySide {
 public:
  explicit SideBySide(const InitialState& initial) : reloaded_(initial, {Backend::Ref}) {
    for (const EngineSpec entry : and_gpu({kRef, kCpu, kCudaOnHost}))
      live_.emplace_back(initial, SimulationOptions{entry.backend})
          .engine()
          .watch(everything(initial.model()));
  }

  WorldState state() const { return reloaded_.state(); }

  /// False if it is refused.
  bool give(const Command& input) {
    const std::string refusal = refusal_of([&] {
      reloaded_.go_to(apply_commands(reloaded_.here(), {&input, 1}, kAnyMemory).initial);
    });
    for (Simulation& each : live_) EXPECT_EQ(refusal_of([&] { each.apply({&input, 1}); }), refusal);
    expect_same_events();
    return refusal.empty();
  }

  void step_and_compare() {
    reloaded_.step();
    for (Simulation& each : live_) {
      expect_reads_as_in_state(each);
      each.step();
      const auto difference = first_difference(each.model(), state(), each.state());
      EXPECT_EQ(difference ? difference->kind + " " + difference->field : "", "")
          << name_of(each.backend());
      EXPECT_EQ(each.inputs(), reloaded_.inputs());
    }
    expect_same_events();
  }

 private:
  void expect_same_events() {
    const std::vector<AgentEvent> agent_events = events_by_agent(live_[0].engine());
    for (size_t i = 1; i < live_.size(); ++i)
      EXPECT_EQ(events_by_agent(live_[i].engine()), agent_events);
  }

  Simulation reloaded_;
  std::deque<Simulation> live_;
};

TEST(Live, InputsInPlaceEqualThoseOnAWholeState) {
  std::map<size_t, int> taken;
  for (uint64_t seed = 1; seed <= 24 && !HasFailure(); ++seed) {
    SCOPED_TRACE("droves selftest --show --seed " + std::to_string(seed));
    InitialState initial = random_initial_state(seed);
    if (seed % 4 == 0) {
      initial.saved = Simulation(initial, {Backend::Cpu}).state();
      for (KindId kind = 0; kind < initial.model().kinds.size(); ++kind) {
        if (!initial.model().kinds[kind].grid) initial.saved->kinds[kind].next_id = 0xfffffffeU;
      }
    }
    SideBySide engines(initial);
    std::mt19937 random(seed);
    for (int tick = 0; tick < 8; ++tick) {
      // So many that rows are found through a table.
      for (int i = 0; i < (tick == 3 ? 40 : 3); ++i) {
        const Command input = random_input(initial.model(), engines.state(), random);
        if (engines.give(input)) ++taken[input.index()];
      }
      engines.step_and_compare();
    }
  }
  EXPECT_THAT(taken, testing::SizeIs(10));
  EXPECT_THAT(taken, testing::Each(testing::Pair(testing::_, testing::Gt(10))));
}

uint64_t ids_given(Engine& engine) {
  uint64_t total = 0;
  for (const Population& kind : engine.state(0).kinds) total += kind.next_id;
  return total;
}

TEST(Live, EventsAddUpToTheActivityCountsAndChangeNoResult) {
  std::set<ActionCounter> seen;
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE("droves selftest --show --seed " + std::to_string(seed));
    const InitialState initial = random_initial_state(seed);
    const Model& model = initial.model();
    Simulation counting(initial, {.backend = Backend::Ref, .activity_counts = ActivityOptions{}});
    counting.engine().watch(everything(model));
    const std::unique_ptr<Engine> engine = engine_for(initial, {Backend::Cpu, 2});
    Engine& live = *engine;
    initial.begin(live);
    live.watch(everything(model));
    const uint64_t founders = ids_given(counting.engine());
    tick(counting.engine(), 45);
    tick(live, 45);
    EXPECT_EQ(hash_state(model, live.state(0)), counting.hash());

    const std::vector<AgentEvent> all = events_by_agent(live);
    EXPECT_EQ(all, events_by_agent(counting.engine()));
    const ActivityIndex index(model);
    std::map<uint32_t, uint64_t> counts;
    uint64_t births = 0;
    for (const AgentEvent& agent_events : all) {
      if (agent_events.type == AgentEvent::Type::Born) {
        ++births;
      } else if (agent_events.type == AgentEvent::Type::Died) {
        ++counts[index.deaths(agent_events.kind, agent_events.which)];
      } else if (agent_events.type == AgentEvent::Type::Emitted) {
        const KindId kind = agent_events.kind;
        ++counts[index.emitted(kind == kNoKind ? std::nullopt : std::optional(kind),
                               agent_events.which)];
      } else if (agent_events.type == AgentEvent::Type::Killed) {
        EXPECT_TRUE(std::ranges::any_of(all, [&](const AgentEvent& each) {
          return each.type == AgentEvent::Type::Died && each.tick == agent_events.tick &&
                 each.kind == agent_events.other_kind && each.id == agent_events.other_id;
        }));
      } else {
        ++counts[index.counter(agent_events.kind, agent_events.which, agent_events.counter)];
        seen.insert(agent_events.counter);
      }
    }
    EXPECT_EQ(births, ids_given(counting.engine()) - founders);
    const std::vector<uint64_t> activity_counts = counting.engine().activity_counts(0);
    for (const auto& [place, count] : counts) EXPECT_EQ(count, activity_counts[place]);
  }
  EXPECT_THAT(seen, testing::SizeIs(10));
}

}  // namespace
}  // namespace droves::test
