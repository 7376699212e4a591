// Grids whose cells read their neighbours: shifted loads and skipped tiles give the reference's
// bits.
#include <gmock/gmock.h>

#include "tests/kernels/agreement.h"

namespace droves::test {
namespace {

// A few sparks, each of which sends out a ring. Most tiles are at rest on any tick.
constexpr std::string_view kRings = R"toml(
params = { wide = 1, high = 1, sparks = 2 }
[world]
size = ["wide", "high"]
edges = "EDGES"
[kinds.cell]
grid = 1
vars.state = "random() < sparks / (wide * high)"
[[kinds.cell.rules]]
do = "state = if(state, min(state + 1, 3), around(state == 1, CELLS) > 0)"
)toml";

InitialState rings(const std::string& edges, int cells, const Overrides& params,
                   const std::string& more = "") {
  std::string text(kRings);
  text.replace(text.find("EDGES"), 5, edges);
  return from_text(text.replace(text.find("CELLS"), 5, std::to_string(cells)) + more, params);
}

TEST(Stencils, OfEveryRadiusOnGridsOfAwkwardSizes) {
  for (const std::string edges : {"wall", "wrap"}) {
    for (const int cells : {4, 8, 24, 80}) {
      for (const auto& [wide, high] : {std::pair{1, 1}, {2, 9}, {17, 3}, {67, 41}, {1030, 5}}) {
        SCOPED_TRACE(testing::Message() << edges << ' ' << cells << ' ' << wide << 'x' << high);
        expect_same_everywhere(rings(edges, cells, {{"wide", wide}, {"high", high}}), 14);
      }
    }
  }
}

TEST(Stencils, WakeWhenAnAgentAnEventOrTheWorldWritesWhatTheyRead) {
  for (const std::string more :
       {"[kinds.imp]\nstart = 1\nrules = [{ when = 'tick == 20', do = 'cell.state = 1' }]",
        "[events.bolt]\nat = 'tick == 20'\nfor = 'cell'\ncount = 1\ndo = 'state = 1'",
        "[[kinds.cell.rules]]\ndo = 'state = max(state, id == 0 and world.spark)'\n"
        "[world.vars]\nspark = 0\n[[world.rules]]\nwhen = 'tick == 20'\ndo = 'spark = 1'"}) {
    SCOPED_TRACE(more);
    const InitialState initial = rings("wrap", 4, {{"wide", 90}, {"high", 30}, {"sparks", 0}},
                                       more + "\n[metrics]\nlit = 'count(cell, state > 0)'");
    expect_same_everywhere(initial, 26);
    const std::unique_ptr<Engine> engine = engine_for(initial, kCpu);
    initial.begin(*engine);
    tick(*engine, 26);
    EXPECT_GT(engine->metrics(0).at(0), 12);
  }
}

TEST(Stencils, ForgetWhatTheyKnewWhenAnotherStateIsLoaded) {
  const InitialState initial = rings("wall", 8, {{"wide", 200}, {"high", 60}});
  const std::unique_ptr<Engine> engine = engine_for(initial, kCpu);
  initial.begin(*engine);
  tick(*engine, 3);
  const WorldState early = engine->state(0);
  tick(*engine, 250);
  engine->load({&early, 1});
  tick(*engine, 5);
  EXPECT_EQ(hash_state(initial.model(), engine->state(0)), hash_after(initial, kRef, 8));
}

}  // namespace
}  // namespace droves::test
