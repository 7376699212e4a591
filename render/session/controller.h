// All that the viewer can ask of a running world, and the views that it gets back. It has no thread
// and no clock: `Session` adds those.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "host/sim/stop_condition.h"
#include "render/session/playback.h"
#include "render/session/scenario_file.h"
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
  /// Called on the session's thread when there is a new view, to wake a window that sleeps.
  std::function<void()> on_view = {};
};

/// A request that is refused throws, and `attempt` makes a notice of that.
class SessionController {
 public:
  /// Why it runs ticks.
  enum class Mode : uint8_t { Paused, Playing, Stepping, Seeking };

  SessionController(InitialState initial, const SessionOptions& options);

  Mode mode() const { return mode_; }
  const std::optional<double>& speed() const { return speed_; }
  const Library& library() const { return library_; }
  Simulation& simulation() { return playback_.simulation(); }
  Rewinder& rewinder() { return playback_.rewinder(); }

  /// Runs `work`. If that throws, it leaves a notice, and makes the world sound again.
  void attempt(const std::function<void()>& work);
  /// Runs a tick, and pauses if that was the last one wanted.
  void tick();
  /// Never throws for the world's sake: what cannot be read stays as it was in the last view.
  View take_view();
  /// Whether the last view is out of date.
  bool is_view_stale() const { return is_view_stale_; }

  void watch(Watch watch) { watch_ = std::move(watch); }

  // Time.
  void pause() { mode_ = Mode::Paused; }
  /// Goes on, also from the end of a generation. In the past, it replays the logged commands.
  void resume();
  /// In ticks a second. Empty for flat out.
  void set_speed(std::optional<double> speed);
  /// Pauses, and runs that many ticks flat out. The end of a generation stops it early.
  void step(uint32_t ticks) { run_for({ticks, Length::Unit::Ticks}); }
  void run_for(Length length);
  /// Pauses at this tick, or at the nearer end of the timeline.
  void seek(uint32_t tick);
  /// Begins again at tick 0 with the scenario and params as they now are, and a new timeline.
  void restart(std::optional<uint64_t> seed);

  // Changes to the world. Each is logged, and drops whatever the timeline held beyond it.
  void edit(const Command& command) { drag(command, {}); }
  /// It replaces one that the agent was given since the last tick. A notice says if it is dropped.
  void order(const Order& command);
  /// The same for all orders to one agent.
  static std::string topic_of(const Order& command);
  /// Replaces all agents of the genome's kind, and counts the next generation's days from now.
  void populate(const Genome& genome, uint32_t copies);
  void set_param(const std::string& name, double value);
  void set_curve(const std::string& name, const CurvePoints& points);

  // The scenario's file, and those that it extends.
  bool file_was_saved(bool settled) { return file().was_saved(settled); }
  void reload();
  /// Writes the changed params and curves to a new file at `path` or, if that is empty, to
  /// `View::file`.
  void write_back(const std::string& path);

  // Generations.
  void set_generations(uint32_t days, bool stop);
  /// Goes back to the start of this generation, or of the one just ended, with a new seed. The
  /// scenario and params stay as they now are.
  void start_over(std::optional<uint64_t> seed);
  /// Saves it, from its start until now, in the library. An empty name is made up.
  void save_generation(const std::string& name);
  /// Runs from its start, with its edits, and pauses at its end. The timeline begins anew.
  void replay(Generation generation);
  /// Pauses at its end, from which `resume` goes on. The timeline begins anew.
  void continue_from(Generation generation);

  void save_snapshot(const std::string& path);

 private:
  ScenarioFile& file() { return other_file_ ? *other_file_ : file_; }
  Overrides overrides() { return current_overrides(simulation().inputs()); }
  /// As `Playback::edit`.
  void drag(const Command& command, const std::string& topic);
  void notify(Notice::Level level, const Diagnostic& diagnostic);
  void inform(std::string message) { notify(Notice::Level::Info, {{}, std::move(message)}); }
  bool report_failure(const std::function<void()>& work);
  void set_mode(Mode mode, std::optional<StopCondition> stop_at);
  void switch_file(const Scenario& scenario);
  void read_world();
  void read_knobs();

  ScenarioFile file_;
  /// Stands in for the file while a saved generation of some other scenario runs.
  std::optional<ScenarioFile> other_file_;
  Library library_;
  Playback playback_;

  Mode mode_;
  std::optional<StopCondition> stop_at_;
  std::optional<StopCondition> replay_end_;
  std::optional<double> speed_;
  bool stops_ = false;
  bool ended_ = false;  ///< It has paused at the end of a generation.

  Watch watch_;
  View view_;  ///< The last one, with the notices since.
  std::optional<uint64_t> viewed_revision_;
  /// The running text, the overrides and the file's text that the view's knobs were made from.
  std::tuple<std::string, Overrides, std::string> knobs_of_;
  uint64_t notices_ = 0;
  bool is_view_stale_ = true;
};

/// The action by which a player moves an agent: the kind's first whose `to` is two of the agent's
/// own vars. Null if it has none.
const Action* steering_action(const Model& model, const Kind& kind);

/// What sends the agent to this place, or to the nearest inside the world. Empty if the model has
/// no such kind, or the kind no such action.
std::optional<Order> steering_order(const Model& model, const Setup& world, const AgentId& agent,
                                    float x, float y);

}  // namespace droves
