// The CPU keeps a kind that takes turns in an order of its own, which no result may show.
#include <fmt/format.h>

#include "host/sim/simulation.h"
#include "tests/kernels/agreement.h"

namespace droves::test {
namespace {

/// Enough agents for stretches of rows that share a turn, with deaths and births on every tick,
/// links to follow them, ties on a lattice, and rare candidates far away.
InitialState herd(const std::string& edges, const std::string& place) {
  return from_text(fmt::format(R"toml(
world = {{ size = 100, edges = "{}", day = 16 }}
[kinds.hawk]
start = 40
vars.seen = 0
senses.prey = {{ of = "deer", within = 3 }}
senses.stag = {{ of = "deer", within = "inf", where = "other.id % 50 == 0" }}
actions.strike = {{ target = "prey", lasts = 2, do = "kill(target)" }}
rules = [{{ do = "seen += stag.distance" }}]
[kinds.deer]
start = 1500
limit = 1700
place = {}
every = "if(x < 20, 1, if(id % 7 == 0, 5, 3))"
speed = "id % 2"
vars = {{ seen = 0, poked = 0 }}
links = {{ friend = {{ of = "kin" }}, fans = {{ from = "deer.friend" }} }}
senses.next = {{ of = "kin", within = 6 }}
senses.stag = {{ of = "kin", within = "inf", where = "other.id % 50 == 0" }}
senses.herd = {{ of = "kin", within = 4, where = "other.id % 3 != id % 3" }}
senses.hawk = {{ of = "hawk", within = 2 }}
actions.roam = {{ move = "wander", weight = 0.5 }}
actions.poke = {{ target = "next", when = "luck() < 0.1", lasts = 4, do = "target.poked += 1" }}
rules = [
  {{ do = "seen += next.id + stag.distance + herd.count + herd.sum(other.dx) + hawk + friend.x + fans.count" }},
  {{ when = "not friend", do = "friend = next" }},
  {{ when = "random() < 0.01 * dt", do = "breed()" }},
  {{ when = "random() < 0.008 * dt or (tick == 30 and id > 1000)", do = "die()" }},
]
)toml",
                               edges, place));
}

TEST(Turns, AnIndexedKindAgreesWithTheReference) {
  expect_same_everywhere(herd("wall", R"-(["3 * (index % 30)", "2 * floor(index / 40)"])-"), 45);
  expect_same_everywhere(herd("wrap", R"-(["20 + normal() ^ 3", "2 * normal()"])-"), 20);
}

TEST(Turns, AnEditOrAnOrderWakesAnAgent) {
  for (const EngineSpec spec : {kRef, kCpu, kCudaOnHost}) {
    Simulation world(from_text(R"toml(
      [kinds.guard]
      start = 4
      every = "inf"
      vars = { last = 0, mood = 0 }
      actions.salute = {}
      rules = [{ do = "last = tick" }]
      [metrics]
      woken = "count(guard, last == 3)"
    )toml"),
                     {.backend = spec.backend});
    for (int i = 0; i < 3; ++i) world.step();
    for (const Command& command :
         {Command(SetValue{"guard", 0, "mood", 1}), Command(MoveAgent{"guard", 1, 5, 5}),
          Command(Order{"guard", 2, "salute"})})
      world.apply({&command, 1});
    for (int i = 0; i < 3; ++i) world.step();
    EXPECT_EQ(world.engine().metrics(0).at(0), 3);
  }
}

}  // namespace
}  // namespace droves::test
