// What each request of a session does, and what its views hold. It has no thread and no clock.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "render/session/playback.h"
#include "render/session/scenario_file.h"
#include "render/session/session.h"

namespace droves {

/// Its functions are those of `Session`, and throw where that leaves a notice.
class SessionController {
 public:
  /// Why it runs ticks.
  enum class Mode : uint8_t { Paused, Playing, Stepping, Seeking };

  SessionController(InitialState initial, const SessionOptions& options);

  Mode mode() const { return mode_; }
  const std::optional<double>& speed() const { return speed_; }
  const Library& library() const { return library_; }
  Simulation& simulation() { return playback_.simulation(); }

  /// Runs `work`. If that throws, it leaves a notice, and makes the world sound again.
  void attempt(const std::function<void()>& work);
  /// Runs a tick, and pauses if that was the last one wanted.
  void tick();
  /// Never throws for the world's sake: what cannot be read stays as it was in the last view.
  View take_view();
  /// Whether the last view is out of date.
  bool has_news() const { return has_news_; }

  void watch(Watch watch) { watch_ = std::move(watch); }
  void pause() { mode_ = Mode::Paused; }
  void resume();
  void set_speed(std::optional<double> speed);
  void run_for(Length length);
  void seek(uint32_t tick);
  void restart(std::optional<uint64_t> seed);

  void edit(const Command& command, const std::string& knob = {});
  void order(const Order& command);
  /// The same for all orders to one agent.
  static std::string topic_of(const Order& command);
  void populate(const Populate& command);
  void set_param(const std::string& name, double value);
  void set_curve(const std::string& name, const CurvePoints& points);

  bool file_was_saved(bool settled) { return file().was_saved(settled); }
  void reload();
  void write_back(const std::string& path);

  void set_generations(uint32_t days, bool stop);
  void start_over(std::optional<uint64_t> seed);
  void save_generation(const std::string& name);
  void replay(Generation generation);
  void continue_from(Generation generation);
  void save_snapshot(const std::string& path);

 private:
  ScenarioFile& file() { return stranger_ ? *stranger_ : file_; }
  Overrides overrides() { return current_overrides(simulation().inputs()); }
  void notify(Notice::Level level, const Diagnostic& diagnostic);
  void inform(std::string message) { notify(Notice::Level::Info, {{}, std::move(message)}); }
  bool report_failure(const std::function<void()>& work);
  void aim(Mode mode, std::optional<StopCondition> finish);
  void take_up(const Scenario& scenario);
  void read_world();
  void read_knobs();

  ScenarioFile file_;
  /// Stands in for the file while a saved generation of some other scenario runs.
  std::optional<ScenarioFile> stranger_;
  Library library_;
  Playback playback_;

  Mode mode_;
  std::optional<StopCondition> finish_;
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
  bool has_news_ = true;
};

}  // namespace droves
