// A simulation on a thread of its own, to be watched and changed as it runs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "host/save/genome.h"
#include "host/sim/simulation.h"
#include "host/sim/stop_condition.h"
#include "render/session/library.h"
#include "render/session/view.h"

namespace droves {

struct SessionOptions {
  SimulationOptions simulation = {};
  /// The scenario's path or built-in name, for reloading and writing back. Empty for a snapshot.
  std::string source = {};
  std::string library_folder = {};  ///< Empty for the default.
  bool paused = false;
  std::optional<double> speed = 60;  ///< Ticks a second. Empty for flat out.
  uint32_t generation_days = 10;
  bool stop_at_generations = false;
  /// The most that keyframes hold, beyond the first and the start of the current generation.
  uint64_t timeline_bytes = 256'000'000;
  Watch watch = {};
  /// Called on the worker thread when there is a new view, to wake a window that sleeps.
  std::function<void()> on_view = {};
};

/// Any thread may call these. All but `wait` return at once: they put a request in line, which is
/// carried out between ticks. A request that fails changes nothing, and leaves a notice.
/// Only `watch` and `set_speed` pass the ticks that a step or a seek still has to run.
/// A change to the world is logged, and drops whatever the timeline held beyond it.
class Session {
 public:
  /// Builds the world and the first view before it returns, and throws as `Simulation` does.
  Session(InitialState initial, SessionOptions options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Carries out the requests in line, but runs no more ticks than the one under way.
  ~Session();

  /// The latest view, never null. While it runs, another is taken only once this has been called,
  /// and ticks that are due get at least four fifths of the time.
  std::shared_ptr<const View> view();
  void watch(Watch watch);
  /// Blocks until every request so far is carried out and shown in the view, with the ticks that
  /// `step` and `seek` asked for.
  void wait();
  /// Runs `task` on the worker thread, under a `FloatMode`. It must not change the world.
  void between_ticks(std::function<void(Simulation&, Engine&)> task);

  // Time.
  /// Also ends the steps that were asked for before it.
  void pause();
  /// Goes on, also from the end of a generation. In the past, it replays the logged commands.
  void resume();
  void set_speed(std::optional<double> ticks_per_second);
  /// Pauses, and runs that many ticks flat out. The end of a generation stops it early.
  void step(uint32_t ticks = 1);
  void run_for(Length length);
  /// Pauses at this tick, or at the nearer end of the timeline. A later seek overtakes it.
  void seek(uint32_t tick);
  /// Begins again at tick 0 with the scenario and params as they now are, and a new timeline.
  void restart(std::optional<uint64_t> seed = {});

  // Changes to the world.
  void drop(Genome genome, float x, float y);
  void remove(AgentId agent);
  /// It replaces one that the agent was given since the last tick. A notice says if it is dropped.
  void order(Order order);
  /// Replaces all agents of the genome's kind, and counts the next generation's days from now.
  void populate(Genome genome, uint32_t copies = 10);
  void set_param(std::string name, double value);
  void set_curve(std::string name, CurvePoints points);

  // The scenario's file, and those that it extends. They are looked at a few times a second.
  /// Looks now, and reloads if one has changed.
  void check_files();
  /// Writes the changed params and curves to `View::file`, or to a new file at `path`.
  void write_back(std::string path = {});

  // Generations.
  void set_generations(uint32_t days, bool stop);
  /// Goes back to the start of this generation, or of the one just ended, with a new seed. The
  /// scenario and params stay as they now are.
  void start_over(std::optional<uint64_t> seed = {});
  /// Saves it, from its start until now, in the library. An empty name is made up.
  void save_generation(std::string name = {});
  /// Runs from its start, with its edits, and pauses at its end. The timeline begins anew.
  void replay(Generation generation);
  /// Pauses at its end, from which `resume` goes on. The timeline begins anew.
  void continue_from(Generation generation);
  const Library& library() const;

  void save_snapshot(std::string path);

 private:
  class Worker;
  std::unique_ptr<Worker> worker_;
};

}  // namespace droves
