// What each function of libdroves costs a game, as a multiple of a tick, with the worst first.
//
//   library_costs [AGENTS [SCENARIO [PART OF A CALL'S NAME]]]
#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <functional>

#include "droves.hpp"

namespace {

using droves::Into;
using droves::Sim;
using Work = std::function<void()>;

constexpr int kRepeats = 5;

/// A scenario, and the names that the calls use.
struct Subject {
  const char* scenario;
  const char* size;  ///< The param that gives the number of `kind`.
  const char* kind;
  const char* var;
  const char* action;
  const char* plain_param;    ///< One that leaves the world's size, day and ground alone.
  const char* shaping_param;  ///< One that changes the world's size. May be null.
  double most = 1e7;          ///< The most agents that it is run with.
};

constexpr std::array kSubjects = {
    Subject{"bench", "n", "blob", "energy", "wander", "n", "n"},
    Subject{"island", "grazers", "grazer", "belly", "wander", "regrowth", nullptr},
    Subject{"village", "villagers", "villager", "money", "potter", "wage", nullptr, 50'000},
    Subject{DROVES_DOORS, "walkers", "walker", "errands", "errand", "lever", nullptr}};

/// Of processor time, which other programs on the machine disturb less than they do the clock.
double microseconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// In microseconds.
struct Cost {
  std::string name;
  double first = 0;
  double usual = 0;
  double next_tick = 0;  ///< Some calls leave work for the tick that follows.

  double worst() const { return std::max(first, usual); }
};

class Rig {
 public:
  Rig(const Subject& of, double agents, std::string filter)
      : subject(of),
        params{{of.size, std::min(agents, of.most)}},
        sim(of.scenario, 1, params),
        filter_(std::move(filter)) {
    sim.step(10);
    start = sim.save();
    tick_ = measure("", [] {}, {}).next_tick;
  }

  /// Makes the call once on each of the same few ticks. `before` is not timed.
  void time(const std::string& name, const Work& call, const Work& before = {}) {
    if (name.find(filter_) != std::string::npos) costs_.push_back(measure(name, call, before));
  }

  void print() {
    std::ranges::sort(costs_, std::greater(), &Cost::worst);
    std::printf("%s with %s = %.0f: a tick takes %.0f microseconds\n", subject.scenario,
                subject.size, params.front().value, tick_);
    std::printf("%-42s %10s %10s %8s %10s\n", "", "first, us", "usual, us", "in ticks",
                "next tick");
    for (const Cost& cost : costs_) {
      std::printf("%-42s %10.1f %10.1f %8.3f %10.2f\n", cost.name.c_str(), cost.first, cost.usual,
                  cost.worst() / tick_, cost.next_tick / tick_);
    }
    std::printf("\n");
    std::fflush(stdout);
  }

  const Subject& subject;
  Sim::Values params;
  Sim sim;
  std::string start;
  Sim::Ids living;  ///< Beginning from the middle of the engine's rows.

 private:
  Cost measure(const std::string& name, const Work& call, const Work& before) {
    sim.watch(nullptr, 0);
    sim.set_option(DROVES_OPTION_RECORD_INPUTS, 0);
    sim.set_option(DROVES_OPTION_CHECKPOINT_TICKS, 1000);
    sim.restore(start);
    sim.step(3);  // The JIT compiler has then done its work.
    std::vector<double> calls;
    std::vector<double> ticks;
    for (int i = 0; i < kRepeats; ++i) {
      sim.read(subject.kind, DROVES_ANY_ORDER, Into("id", living));
      std::ranges::rotate(living, living.begin() + std::ssize(living) / 2);
      if (before) before();
      calls.push_back(microseconds(call));
      sim.wait();
      ticks.push_back(microseconds([&] { sim.step(); }));
    }
    return {name, calls.front(), median(calls), median(ticks)};
  }

  std::string filter_;
  double tick_ = 0;
  std::vector<Cost> costs_;
};

void time_runs(Rig& rig) {
  Sim& sim = rig.sim;
  rig.time("droves_api_version, droves_version", [] {
    droves_api_version();
    droves_version();
  });
  rig.time("droves_rules_revision", [] { droves_rules_revision(); });
  rig.time("droves_status_text, droves_error", [&] {
    droves_status_text(DROVES_OK);
    droves_error(sim.handle());
  });
  rig.time("droves_create, droves_destroy", [] { Sim(); });
  rig.time("droves_set_option", [&] { sim.set_option(DROVES_OPTION_MEMORY_LIMIT, 0); });
  rig.time("droves_set_file_reader", [&] { sim.set_file_reader(nullptr, nullptr); });
  rig.time("droves_set_job_system", [&] { sim.set_job_system(nullptr, nullptr, 1); });
  rig.time("droves_save", [&] {
    const void* bytes = nullptr;
    size_t size = 0;
    droves_save(sim.handle(), &bytes, &size);
  });
  rig.time("droves_restore", [&] { sim.restore(rig.start); });
  rig.time("droves_load, the same again", [&] { sim.load(rig.subject.scenario, 1, rig.params); });
  const std::string text = std::string("extends = '") + rig.subject.scenario + "'";
  rig.time("droves_load_text, the same again", [&] { sim.load_text(text, 1, rig.params); });
  rig.time("droves_update, with no change", [&] { sim.update(rig.subject.scenario); });
  int edits = 0;
  rig.time("droves_update_text, with a new param",
           [&] { sim.update_text("params.edits = " + std::to_string(++edits) + "\n" + text); });
  rig.time("droves_other_revision", [&] { sim.other_revision(); });
  rig.time(
      "droves_step, with a checkpoint", [&] { sim.step(); },
      [&] { sim.set_option(DROVES_OPTION_CHECKPOINT_TICKS, 1); });
  rig.time("droves_step_days, of none", [&] { sim.step_days(0); });
  rig.time("droves_step_async, of none", [&] { sim.step_async(0); });
  rig.time("droves_poll, droves_wait, droves_stop", [&] {
    sim.poll();
    sim.wait();
    sim.stop();
  });
}

void time_world_reads(Rig& rig) {
  Sim& sim = rig.sim;
  const Subject& subject = rig.subject;
  rig.time("droves_names", [&] { sim.names(DROVES_LIST_COLUMNS, subject.kind); });
  rig.time("droves_labels", [&] { sim.labels(subject.kind, subject.var); });
  rig.time("droves_shape", [&] { sim.shape(subject.kind); });
  rig.time("droves_get_world", [&] { sim.world(); });
  rig.time("droves_get_terrain", [&] { sim.terrain(); });
  rig.time("droves_get_param", [&] { sim.param(subject.size); });
  if (const auto vars = sim.names(DROVES_LIST_VARS); !vars.empty()) {
    rig.time("droves_get_var", [&] { sim.var(vars.front().c_str()); });
    rig.time("droves_set_var", [&] { sim.set_var(vars.front().c_str(), 1); });
  }
  rig.time("droves_get_metrics", [&] { sim.metrics(); });
  rig.time("droves_hash", [&] { sim.hash(); });
  rig.time("droves_take_warnings", [&] { sim.take_warnings(); });
}

void time_agent_reads(Rig& rig) {
  Sim& sim = rig.sim;
  const char* kind = rig.subject.kind;
  const Sim::Ids& living = rig.living;
  Sim::Ids ids;
  std::vector<float> x;
  std::vector<float> y;
  const auto read = [&](droves_rows order) {
    sim.read(kind, order, Into("id", ids), Into("x", x), Into("y", y));
  };
  rig.time("droves_count", [&] { sim.count(kind); });
  rig.time("droves_column_type", [&] { sim.column_type(kind, "x"); });
  rig.time("droves_read: id, x and y", [&] { read(DROVES_ANY_ORDER); });
  rig.time("droves_read: the same by id", [&] { read(DROVES_BY_ID); });
  rig.time("droves_read: a look",
           [&] { sim.read(kind, DROVES_ANY_ORDER, Into("look.size", x), Into("look.red", y)); });
  rig.time("droves_read_device, which cpu refuses", [&] {
    size_t rows = 0;
    droves_read_device(sim.handle(), kind, nullptr, 0, nullptr, &rows);
  });
  rig.time("droves_get", [&] { sim.get(kind, living[0], rig.subject.var); });
  rig.time("droves_get, of 100", [&] {
    for (size_t i = 0; i < 100; ++i) sim.get(kind, living[i], rig.subject.var);
  });
  rig.time("droves_is_alive", [&] { sim.is_alive(kind, living[0]); });
  rig.time("droves_find_in_circle", [&] { sim.find_in_circle(kind, 50, 50, 10); });
  rig.time("droves_find_in_circle, 100 times", [&] {
    for (int i = 0; i < 100; ++i) sim.find_in_circle(kind, 5 * static_cast<float>(i), 50, 10);
  });
  rig.time("droves_find_in_box", [&] { sim.find_in_box(kind, 40, 40, 60, 60); });
  rig.time("droves_explain", [&] { sim.explain(kind, living[0]); });
}

void time_inputs(Rig& rig) {
  Sim& sim = rig.sim;
  const Subject& subject = rig.subject;
  const char* kind = subject.kind;
  const Sim::Ids& living = rig.living;
  const auto set_each_of_100 = [&] {
    for (size_t i = 0; i < 100; ++i) sim.set(kind, living[i], subject.var, 1);
  };
  rig.time("droves_set_param",
           [&] { sim.set_param(subject.plain_param, sim.param(subject.plain_param)); });
  if (const char* param = subject.shaping_param) {
    rig.time("droves_set_params, of the world's size",
             [&] { sim.set_params({{param, 0.99 * sim.param(param)}}); });
  }
  rig.time("droves_reseed", [&] { sim.reseed(living[0]); });
  rig.time("droves_set", [&] { sim.set(kind, living[0], subject.var, 1); });
  rig.time("droves_set, of 100", set_each_of_100);
  const std::vector<float> ones(1000, 1);
  rig.time("droves_set, of 1,000", [&] {
    for (size_t i = 0; i < ones.size(); ++i) sim.set(kind, living[i], subject.var, 1);
  });
  rig.time("droves_set_many, of 1,000", [&] {
    sim.set_many(kind, {living.begin(), living.begin() + 1000}, droves::From(subject.var, ones));
  });
  rig.time("droves_move", [&] { sim.move(kind, living[0], 50, 50); });
  rig.time("droves_spawn", [&] { sim.spawn(kind); });
  rig.time("droves_spawn, 100 times", [&] {
    for (int i = 0; i < 100; ++i) sim.spawn(kind);
  });
  rig.time("droves_kill", [&] { sim.kill(kind, {living[0]}); });
  rig.time("droves_kill, of 1,000",
           [&] { sim.kill(kind, {living.begin(), living.begin() + 1000}); });

  std::string recording;
  const auto record = [&] {
    sim.set_option(DROVES_OPTION_RECORD_INPUTS, 1);
    set_each_of_100();
  };
  rig.time("droves_take_inputs, of 100", [&] { recording = sim.take_inputs(); }, record);
  rig.time(
      "droves_play_inputs, of 100", [&] { sim.play_inputs(recording); },
      [&] {
        record();
        recording = sim.take_inputs();
      });
}

void time_map(Rig& rig) {
  Sim& sim = rig.sim;
  const char* kind = rig.subject.kind;
  const droves_point from{20, 20};
  const droves_point to{0.9F * sim.world().width, 0.9F * sim.world().height};
  rig.time("droves_find_path, across the map", [&] { sim.find_path(from, to); });
  rig.time("droves_cast_ray", [&] { sim.cast_ray(from, to); });
  rig.time("droves_is_blocked", [&] { sim.is_blocked(to.x, to.y); });
  rig.time("droves_get_blocked", [&] { sim.blocked(); });
  rig.time("droves_slide", [&] { sim.slide(kind, rig.living[0], 1, 1); });
  if (std::string_view(rig.subject.scenario) == DROVES_DOORS)
    rig.time("droves_set_blocked", [&] { sim.set_blocked(to.x, to.y, true); });
}

void time_events(Rig& rig) {
  Sim& sim = rig.sim;
  const char* kind = rig.subject.kind;
  constexpr uint32_t kLives = DROVES_BORN | DROVES_DIED;
  constexpr uint32_t kActions = DROVES_ACTION_BEGAN | DROVES_ACTION_ENDED;
  uint32_t watched = 0;
  const auto take = [&] {
    const droves_event* events = nullptr;
    size_t taken = 0;
    droves_take_events(sim.handle(), &events, &taken);
  };
  rig.time("droves_watch", [&] { sim.watch(kind, watched ^= DROVES_DIED); });
  rig.time("droves_take_events, of lives", take, [&] { sim.watch(kind, kLives); });
  rig.time("droves_take_events, of actions", take, [&] { sim.watch(kind, kActions); });
  rig.time("droves_event_details", [&] {
    const droves_event_detail* details = nullptr;
    size_t count = 0;
    droves_event_details(sim.handle(), &details, &count);
  });
}

void time_frames(Rig& rig) {
  Sim& sim = rig.sim;
  const char* kind = rig.subject.kind;
  std::vector<float> x;
  std::vector<float> y;
  rig.time("droves_keep_frame, as each step then does", [&] { sim.keep_frame(kind); });
  rig.time(
      "droves_read_frame: x and y", [&] { sim.read_frame(kind, 0.5F, Into("x", x), Into("y", y)); },
      [&] { sim.keep_frame(kind); });
}

/// An engine that has had one order is ready for them from then on, and the scenario gains an
/// action. So these come last.
void time_orders(Rig& rig) {
  Sim& sim = rig.sim;
  const Subject& subject = rig.subject;
  const char* kind = subject.kind;
  rig.time("droves_order", [&] { sim.order(kind, rig.living[0], subject.action); });

  sim.update_text("extends = '" + std::string(subject.scenario) + "'\n[kinds." + kind +
                  "]\nlinks.greeted.of = '" + kind +
                  "'\nactions.greet = { target = 'greeted', weight = 0, external = true }");
  rig.start = sim.save();
  const Work order = [&] { sim.order_at(kind, rig.living[0], "greet", kind, rig.living[1]); };
  rig.time("droves_order_at", order);
  rig.time("droves_end_action", [&] { sim.end_action(kind, rig.living[0], "greet"); }, order);
}

}  // namespace

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  for (const Subject& subject : kSubjects) {
    if (count > 2 && !std::string_view(subject.scenario).ends_with(arguments[1])) continue;
    Rig rig(subject, count > 1 ? std::stod(arguments[0]) : 100'000, count > 3 ? arguments[2] : "");
    for (const auto group :
         {time_runs, time_world_reads, time_agent_reads, time_inputs, time_map, time_events})
      group(rig);
    time_frames(rig);
    time_orders(rig);
    rig.print();
  }
}
