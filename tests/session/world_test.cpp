// Reading and changing a world between ticks: commands, render states, histograms and explanations.
#include "host/inspect/agent_info.h"
#include "host/sim/initial_state.h"
#include "host/verify/random_scenario.h"
#include "model/float_mode.h"
#include "tests/session/support.h"

namespace droves::test {
namespace {

std::vector<std::string> command(Simulation& simulation, const Command& one) {
  return simulation.apply({&one, 1});
}

TEST(Commands, DropRemoveAndPopulate) {
  for (const Backend backend : kHostBackends) {
    Simulation simulation(initial_state_of(kAnts), {backend});
    step(simulation, 2);
    command(simulation, DropAgent{kQueen, 7, 99});
    command(simulation, RemoveAgent{"ant", 0});
    EXPECT_THAT(simulation.state().kinds[0].ids, ElementsAre(1, 2));
    EXPECT_THAT(values_of(simulation, "total"), ElementsAre(2, 0));
    EXPECT_THAT(values_of(simulation, "dawns"), ElementsAre(1, 1));
    EXPECT_THAT(values_of(simulation, "x"), ElementsAre(2, 7));
    EXPECT_THAT(values_of(simulation, "y"), ElementsAre(5, 10));
    EXPECT_EQ(agent_info(simulation.model(), simulation.state(), {"ant", 2})->genome, kQueen);

    command(simulation, Populate{{"ant", {{"flair", 99}}}, 3});
    simulation.step();
    EXPECT_THAT(simulation.state().kinds[0].ids, ElementsAre(3, 4, 5));
    EXPECT_THAT(values_of(simulation, "flair"), Each(5));
    EXPECT_THAT(values_of(simulation, "dawns"), Each(1));
  }
}

TEST(Commands, SayWhyTheyAreRefusedAndChangeNothing) {
  Simulation simulation(initial_state_of(replaced(kAnts, "start = 2", "start = 2\nlimit = 2")));
  const uint64_t before = simulation.hash();
  const std::vector<std::pair<Command, std::string>> cases = {
      {DropAgent{{"anty"}}, "did you mean 'ant'"},
      {DropAgent{kQueen}, "whose limit is 2"},
      {DropAgent{kQueen, maths::nan()}, "no place"},
      {RemoveAgent{"ant", 2}, "ant 2 is not alive"},
      {Populate{kQueen, 3}, "whose limit is 2"},
      {Populate{{"ant", {{"total", 1}}}, 1}, "no gene 'total'"},
      {Populate{{"ant", {}, "AC"}, 1}, "has 2 letters"},
      {ChangeScenario{"[kinds"}, "not valid TOML"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(message_of<InputError>([&] { command(simulation, entry.first); }),
                HasSubstr(entry.second));
  }
  EXPECT_EQ(simulation.hash(), before);
  EXPECT_THAT(simulation.inputs().log, IsEmpty());
}

TEST(Commands, AnEditedScenarioKeepsWhatItCanAndStartsTheRest) {
  Simulation simulation(initial_state_of(kAnts));
  step(simulation, 3);
  std::string text = replaced(kAnts, "dawns = 0", "dawns = 0, fresh = '10 * flair + dna(4)'");
  text = replaced(text, "ACGT", "TTTTG") + "[kinds.bee]\nstart = 3\n";
  EXPECT_THAT(command(simulation, ChangeScenario{text}),
              ElementsAre("the DNA of 'ant' went from 4 to 5 letters",
                          "'fresh' of 'ant' is new, and has its start value",
                          "the kind 'bee' is new, and starts with 3 agents"));
  EXPECT_THAT(values_of(simulation, "total"), Each(3));
  EXPECT_THAT(values_of(simulation, "fresh"), ElementsAre(12, 22));
  EXPECT_EQ(agent_info(simulation.model(), simulation.state(), {"ant", 0})->genome.dna, "ACGTG");
  EXPECT_THAT(simulation.row().counts, ElementsAre(2, 3));
}

// Random scenarios share their names, so one turns into the next with every sort of mismatch.
TEST(Commands, AnyScenarioCanTurnIntoAnyOther) {
  Simulation simulation(initial_state_of(random_scenario(1)), {Backend::Cpu});
  for (uint64_t seed = 2; seed <= 20; ++seed) {
    step(simulation, 5);
    command(simulation, ChangeScenario{random_scenario(seed)});
    ASSERT_EQ(first_fault(simulation.model(), simulation.state()), std::nullopt) << seed;
  }
  EXPECT_EQ(replayed_hash(simulation.here(), Backend::Ref), simulation.hash());
}

TEST(RenderState, HoldsTheLookAndTheTint) {
  for (const Backend backend : kHostBackends) {
    Simulation simulation(initial_state_of(kAnts + "[kinds.stone]\nstart = 1\n"), {backend});
    EXPECT_THAT(take_render_state(simulation, {Tint::By::Action}).kinds[0].tint, ElementsAre(0, 0));
    step(simulation, 3);
    EXPECT_THAT(take_render_state(simulation, {Tint::By::Action}).kinds[0].tint, ElementsAre(1, 1));
    const RenderState scene = take_render_state(simulation, {Tint::By::Value, "flair"});
    const AgentColumns& ants = scene.kinds[0];
    EXPECT_THAT(scene.ground, ElementsAre(0x20, 0x80, 0x20));
    EXPECT_THAT(ants.x, ElementsAre(1, 2));
    EXPECT_THAT(ants.size, ElementsAre(1, 2));
    EXPECT_THAT(ants.color, ElementsAre(Each(255), Each(3), Each(0)));
    EXPECT_THAT(ants.tint, ElementsAre(1, 2));
    EXPECT_EQ(std::pair(scene.lowest_tint, scene.highest_tint), std::pair(1.0F, 2.0F));
    EXPECT_THAT(scene.kinds[1].tint, IsEmpty());
    EXPECT_THAT(values_of(simulation, "age"), Each(3));
  }
}

TEST(Traits, ShareTheirBinsBetweenTwoWorlds) {
  Simulation a(initial_state_of(kAnts));
  Simulation b(initial_state_of(replaced(kAnts, "start = 2", "start = 5"), {{"gain", 3}}));
  const WorldDiff all = diff_worlds(a, b);
  EXPECT_FALSE(all.same_state || all.same_scenario);
  ASSERT_EQ(all.params.size(), 1);
  EXPECT_EQ(all.params[0].b, 3);
  EXPECT_EQ(all.counts[0].b, 5);

  const auto& [in_a, in_b] = all.histograms[0];
  EXPECT_EQ(in_a.value, (AgentValue{"ant", "flair"}));
  EXPECT_EQ(in_b.mean, 3);
  EXPECT_DOUBLE_EQ(in_b.deviation, std::sqrt(2));
  std::vector<uint64_t> bins(kBins);
  bins[0] = bins[kBins / 4] = 1;
  EXPECT_EQ(in_a.bins, bins);
  bins[kBins / 2] = bins[3 * kBins / 4] = bins[kBins - 1] = 1;
  EXPECT_EQ(in_b.bins, bins);
  EXPECT_TRUE(diff_worlds(a, a).same_state);
  EXPECT_FALSE(take_histogram(a, {"ant", "charm"}));
}

TEST(Explain, GivesEachActionsScoreOrWhyItHasNone) {
  Simulation simulation(initial_state_of(R"toml(
    [kinds.crumb]
    start = 2
    place = ["13 + index", 14]
    [kinds.mouse]
    start = 1
    place = [10, 10]
    vars = { hunger = 0 }
    rules = [{ on = "dawn", do = "hunger = 0.5" }]
    senses = { far = { of = "crumb", within = 6 }, near = { of = "crumb", within = 1 } }
    [kinds.mouse.actions]
    fetch = { target = "far", consider = ["hunger", "far.distance / 10"], weight = 2 }
    nibble = { target = "near" }
    sleep = { when = "hunger == 0" }
    squeak = { weight = 0.1, bucket = 1, cooldown = 5 }
  )toml"));
  const auto why = [&] { return explain(simulation.scenario(), simulation.state(), {"mouse", 0}); };
  Explanation first = why().value();
  EXPECT_EQ(first.senses[0].count, 2);
  EXPECT_EQ(first.senses[0].find->distance, 5);
  EXPECT_EQ(first.actions[0].considerations[0].text, "hunger");
  EXPECT_EQ(first.actions[0].considerations[0].value, 0.5F);
  EXPECT_EQ(first.actions[0].score, 2 * (0.25 + 0.75 * 0.5 * 0.25));
  EXPECT_EQ(first.actions[1].unavailable, "the sense 'near' found nothing");
  EXPECT_EQ(first.actions[2].unavailable, "when = \"hunger == 0\" does not hold");
  EXPECT_EQ(first.reason, "It chooses 'squeak', which scores highest in the highest bucket.");

  simulation.step();
  Explanation second = why().value();
  EXPECT_EQ(second.actions[3].unavailable, "it is cooling down for 5 more ticks");
  EXPECT_EQ(second.reason, "It chooses 'fetch', the only action available.");
  EXPECT_EQ(second.target->agent, (AgentId{"crumb", 0}));
  EXPECT_FALSE(explain(simulation.scenario(), simulation.state(), {"mouse", 1}));
}

/// Returns how many choices it checked.
int expect_explained(const Scenario& scenario, const WorldState& before, const WorldState& after,
                     KindId kind) {
  const Kind& declared = scenario.model->kinds[kind];
  const Population& agents = after.kinds[kind];
  const auto column = [&](const char* name) {
    return agents.columns[field_named(*scenario.model, kind, name)];
  };
  const std::vector<Field> fields = fields_of(*scenario.model, declared);
  const size_t turn = field_for(fields, Field::Role::HasTurn);
  int choices = 0;
  for (size_t row = 0; row < agents.ids.size(); row += 1 + agents.ids.size() / 4) {
    const Explanation why = explain(scenario, before, {declared.name, agents.ids[row]}).value();
    const bool has_turn = turn == fields.size() || agents.columns[turn][row] != 0;
    EXPECT_EQ(why.reason.starts_with("It takes no turn"), !has_turn);
    if (!has_turn) continue;
    for (size_t i = 0; i < declared.senses.size(); ++i) {
      const Sense& part = declared.senses[i];
      if (part.link || !part.picks) continue;
      const auto sense = std::ranges::find(why.senses, part.name, &SenseReport::name);
      const auto& find = why.senses.at(static_cast<size_t>(sense - why.senses.begin())).find;
      const bool is_its_find = find && find->agent.kind == scenario.model->kinds[part.of].name;
      EXPECT_EQ(is_its_find ? find->agent.id + 1 : 0, agents.hits[i][row]);
    }
    const bool lost_seat = why.asks_for_seat && column("action.seated")[row] == 0;
    if (lost_seat) continue;
    if (declared.actions.empty() || column("action.status")[row] == 0) {
      EXPECT_EQ(why.choice, std::nullopt);
      continue;
    }
    EXPECT_EQ(why.choice, declared.actions[column("action.name")[row] - 1].name);
    ++choices;
  }
  return choices;
}

TEST(Explain, ForetellsWhatTheFastBackEndSensesAndChooses) {
  const FloatMode mode;
  int choices = 0;
  for (uint64_t seed = 1; seed <= 25; ++seed) {
    Simulation simulation(initial_state_of(random_scenario(seed)), {Backend::Cpu});
    for (int tick = 0; tick < 6; ++tick) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", tick " << tick);
      const WorldState before = simulation.state();
      for (const Phase phase : kPhases) {
        simulation.engine().run(phase);
        if (phase != Phase::Decide) continue;
        const WorldState after = simulation.state();
        for (KindId kind = 0; kind < after.kinds.size(); ++kind) {
          choices += expect_explained(simulation.scenario(), before, after, kind);
        }
      }
    }
  }
  EXPECT_GT(choices, 300);
}

TEST(Explain, PassesTheDawnInAWorldTooLargeForTheReference) {
  Simulation simulation(initial_state_of(replaced(kAnts, "start = 2", "start = 5000")));
  const AgentInfo ant = explain(simulation.scenario(), simulation.state(), {"ant", 4999})->info;
  EXPECT_EQ(ant.values[1].name, "dawns");
  EXPECT_EQ(ant.values[1].value, 1);
}

TEST(Preview, ShowsWhatTheLettersWouldMake) {
  const InitialState initial = open_initial_state("natural_selection");
  const droves::Setup setup = current_setup(initial.model(), {});
  const AgentInfo plain = preview_agent(initial.model(), setup, {"blob"});
  const AgentInfo large =
      preview_agent(initial.model(), setup, {"blob", {}, "AATG" + std::string(22, 'A')});
  EXPECT_EQ(plain.size, 1);
  EXPECT_FLOAT_EQ(large.size, 1 + 0.1F * (3 + 2));
  EXPECT_NE(large.dna_hash, plain.dna_hash);
}

TEST(Preview, FindsWhatEachLetterChanges) {
  const InitialState initial = initial_state_of(R"toml([kinds.dot]
    dna = { length = 6 }
    derived = { a = "dna(0, 3)", b = "dna(2) == 3" }
    look = { size = "1 + dna(5)" }
  )toml");
  EXPECT_THAT(map_dna(initial.model(), current_setup(initial.model(), {}), "dot"),
              ElementsAre(DnaRegion{0, 2, {"a"}}, DnaRegion{2, 1, {"a", "b"}}, DnaRegion{3, 2, {}},
                          DnaRegion{5, 1, {"look"}}));
}

}  // namespace
}  // namespace droves::test
