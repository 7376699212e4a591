// What a game's calls to libdroves cost, each made once on every tick.
//
//   library_costs [FOUNDERS]
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>

#include "droves.hpp"

namespace {

using droves::Into;
using droves::Sim;
using Work = std::function<void()>;

constexpr int kTicks = 15;

double microseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

class Rig {
 public:
  explicit Rig(double founders) : sim("bench", 1, {{"n", founders}}) {
    sim.step(5);
    start_ = sim.save();
  }

  /// Each trial runs the same ticks. Some calls leave work for the tick that follows.
  void time(const char* name, const Work& call, uint32_t watched = 0) {
    sim.restore(start_);
    sim.watch("blob", watched);
    std::vector<double> calls;
    std::vector<double> ticks;
    for (int i = 0; i < kTicks; ++i) {
      sim.read("blob", DROVES_ANY_ORDER, Into("id", living));
      std::ranges::rotate(living, living.begin() + std::ssize(living) / 2);
      calls.push_back(microseconds(call));
      ticks.push_back(microseconds([&] { sim.step(); }));
    }
    std::printf("%-28s %10.1f %10.1f\n", name, median(calls), median(ticks));
  }

  Sim sim;
  Sim::Ids living;

 private:
  std::string start_;
};

}  // namespace

int main(int count, char** words) {
  Rig rig(count > 1 ? std::stod(words[1]) : 10'000);
  Sim& sim = rig.sim;
  const Sim::Ids& living = rig.living;
  Sim::Ids ids;
  std::vector<float> x;
  std::vector<float> y;
  const auto read = [&](droves_rows order) {
    sim.read("blob", order, Into("id", ids), Into("x", x), Into("y", y));
  };
  const auto drain = [&] {
    const droves_event* events = nullptr;
    size_t taken = 0;
    droves_take_events(sim.handle(), &events, &taken);
  };
  const std::string param = sim.names(DROVES_LIST_PARAMS).front();

  std::printf("%-28s %10s %10s\n", "microseconds", "the call", "the tick");
  rig.time("nothing", [] {});
  rig.time("read id, x, y", [&] { read(DROVES_ANY_ORDER); });
  rig.time("read id, x, y by id", [&] { read(DROVES_BY_ID); });
  rig.time("find in a circle", [&] { sim.find_in_circle("blob", 50, 50, 10); });
  rig.time("set a param", [&] { sim.set_param(param.c_str(), sim.param(param.c_str())); });
  rig.time("set a var", [&] { sim.set("blob", living[0], "energy", 50); });
  rig.time("set 100 vars", [&] {
    for (size_t i = 0; i < 100; ++i) sim.set("blob", living[i], "energy", 50);
  });
  rig.time("order", [&] { sim.order("blob", living[0], "wander"); });
  rig.time("move", [&] { sim.move("blob", living[0], 50, 50); });
  rig.time("spawn", [&] { sim.spawn("blob"); });
  rig.time("kill", [&] { sim.kill("blob", {living[0]}); });
  rig.time("drain births and deaths", drain, DROVES_BORN | DROVES_DIED);
  rig.time("drain actions", drain, DROVES_ACTION_BEGAN | DROVES_ACTION_ENDED);
  rig.time("hash", [&] { sim.hash(); });
  rig.time("nothing", [] {});
}
