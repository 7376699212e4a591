#include "render/session/controller.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <new>
#include <random>
#include <utility>

#include "host/format/text.h"
#include "host/save/revisions.h"

namespace droves {
namespace {

constexpr size_t kMostNotices = 48;

/// Short enough to read off the screen and type again.
uint64_t seed_other_than(uint64_t old) {
  constexpr uint64_t kSeeds = 1'000'000;
  return (old % kSeeds + 1 + std::random_device()() % (kSeeds - 1)) % kSeeds;
}

std::optional<Explanation> explain_any(Simulation& simulation,
                                       const std::optional<AgentId>& agent) {
  if (!agent || !index_named(simulation.model().kinds, agent->kind)) return std::nullopt;
  return explain(simulation.scenario(), simulation.state(), *agent);
}

TimelineView timeline_of(const Rewinder& rewinder) {
  TimelineView view = {rewinder.first_tick(), rewinder.last_tick(), {}};
  for (const LoggedCommand& entry : rewinder.log()) {
    const bool is_listed = !view.edits.empty() && view.edits.back() == entry.tick;
    if (entry.tick >= view.first_tick && !is_listed) view.edits.push_back(entry.tick);
  }
  return view;
}

}  // namespace

SessionController::SessionController(InitialState initial, const SessionOptions& options)
    : file_(options.source, initial.scenario),
      library_(options.library_folder),
      playback_(std::move(initial), options.simulation, options.timeline_bytes),
      mode_(options.paused ? Mode::Paused : Mode::Playing),
      watch_(options.watch) {
  set_speed(options.speed);
  set_generations(options.generation_days, options.stop_at_generations);
  read_world();
  read_knobs();
}

// A notice that repeats the last one takes its place, so that a held slider cannot flood the list.
void SessionController::notify(Notice::Level level, const Diagnostic& diagnostic) {
  std::vector<Notice>& notices = view_.notices;
  if (!notices.empty() && describe(notices.back().diagnostic) == describe(diagnostic)) {
    notices.pop_back();
  }
  if (notices.size() == kMostNotices) notices.erase(notices.begin());
  notices.push_back({++notices_, level, diagnostic});
}

bool SessionController::report_failure(const std::function<void()>& work) {
  try {
    work();
    return false;
  } catch (const InputError& error) {
    for (const Diagnostic& fault : error.faults()) notify(Notice::Level::Error, fault);
  } catch (const std::bad_alloc&) {
    notify(Notice::Level::Error, {{}, "not enough memory"});
  } catch (const std::exception& error) {
    notify(Notice::Level::Error, {{}, error.what()});
  }
  return true;
}

void SessionController::attempt(const std::function<void()>& work) {
  is_view_stale_ = true;
  const auto recover = [&] { rewinder().rewind(playback_.clock().tick); };
  if (!rewinder().is_sound() && report_failure(recover)) return;
  if (!report_failure(work) || rewinder().is_sound()) return;
  pause();
  report_failure([&] { seek(playback_.clock().tick); });
}

void SessionController::tick() {
  const bool ends_generation = playback_.step();
  if (ends_generation && stops_ && mode_ != Mode::Seeking) {
    ended_ = true;
    pause();
  }
  if (stop_at_ && stop_at_->reached(playback_.clock())) pause();
}

void SessionController::set_mode(Mode mode, std::optional<StopCondition> stop_at) {
  stop_at_ = stop_at;
  ended_ = false;
  mode_ = stop_at && stop_at->reached(playback_.clock()) ? Mode::Paused : mode;
}

// A replay that was paused on the way still stops at its end.
void SessionController::resume() {
  const bool is_ahead = replay_end_ && !replay_end_->reached(playback_.clock());
  set_mode(Mode::Playing, is_ahead ? replay_end_ : std::nullopt);
}

void SessionController::set_speed(std::optional<double> speed) {
  if (speed && (!std::isfinite(*speed) || *speed <= 0)) {
    throw InputError({}, fmt::format("the speed cannot be {} ticks a second", *speed));
  }
  speed_ = speed;
}

void SessionController::run_for(Length length) {
  set_mode(Mode::Stepping, StopCondition(playback_.clock(), length));
}

void SessionController::seek(uint32_t tick) {
  tick = std::clamp(tick, rewinder().first_tick(), rewinder().last_tick());
  rewinder().rewind(tick);
  set_mode(Mode::Seeking, StopCondition({}, {tick, Length::Unit::Ticks}));
}

void SessionController::restart(std::optional<uint64_t> seed) {
  playback_.begin(InitialState{simulation().scenario(),
                               {seed.value_or(simulation().setup().seed), overrides()}});
  replay_end_.reset();
  set_mode(mode_, std::nullopt);
}

void SessionController::drag(const Command& command, const std::string& topic) {
  for (std::string& reset : playback_.edit(command, topic)) inform(std::move(reset));
  replay_end_.reset();
  if (mode_ == Mode::Playing) stop_at_.reset();
}

std::string SessionController::topic_of(const Order& command) {
  return fmt::format("order {} {}", command.kind, command.id);
}

// The inspector would show that an order is dropped for one tick only.
void SessionController::order(const Order& command) {
  drag(command, topic_of(command));
  const std::optional<Explanation> next =
      explain_any(simulation(), AgentId{command.kind, command.id});
  if (!next || !next->order || !next->order->dropped) return;
  notify(Notice::Level::Warning,
         {{},
          fmt::format("{} {} drops the order to '{}', because {}", command.kind, command.id,
                      next->order->action, *next->order->dropped)});
}

void SessionController::populate(const Genome& genome, uint32_t copies) {
  edit(Populate{genome, copies});
  playback_.start_generation_here();
  ended_ = false;
}

void SessionController::set_param(const std::string& name, double value) {
  Overrides next = overrides();
  if (next.contains(name) && next[name] == value) return;
  next[name] = value;
  const Param* param = find_named(simulation().model().params, name);
  if (param != nullptr && param->shapes_state) {
    drag(ChangeScenario{simulation().scenario().text, next}, "param " + name);
  } else {
    drag(SetParam{name, value}, "param " + name);
  }
}

void SessionController::set_curve(const std::string& name, const CurvePoints& points) {
  const std::string text = with_curve(simulation().scenario().text, name, points);
  if (text == simulation().scenario().text) return;
  drag(ChangeScenario{text, overrides()}, "curve " + name);
}

void SessionController::reload() {
  const ChangeScenario change = file().reload(simulation().scenario(), overrides());
  const Scenario& loaded = file().scenario();
  const Overrides before = overrides();
  if (change.text != simulation().scenario().text || change.overrides != before) edit(change);
  for (const auto& [name, value] : before) {
    if (change.overrides.contains(name) || !index_named(loaded.model->params, name)) continue;
    inform(fmt::format("the param '{}' has the file's value again", name));
  }
  if (change.text == loaded.text) playback_.rename_scenario(loaded);
  for (const Diagnostic& warning : loaded.warnings) notify(Notice::Level::Warning, warning);
  inform("reloaded " + file().path());
}

void SessionController::write_back(const std::string& path) {
  if (file_was_saved(false)) reload();
  const std::vector<std::string> names =
      file().write_back(simulation().scenario(), overrides(), path);
  inform(names.empty() ? fmt::format("{} has every param and curve as it is here", file().path())
                       : fmt::format("wrote {} to {}", fmt::join(names, ", "), file().path()));
}

void SessionController::set_generations(uint32_t days, bool stop) {
  if (days == 0) throw InputError({}, "a generation must have at least one day");
  playback_.set_generation_days(days);
  stops_ = stop;
}

// What was tuned during the generation is kept: only the seed is new.
void SessionController::start_over(std::optional<uint64_t> seed) {
  const uint64_t new_seed = seed.value_or(seed_other_than(simulation().setup().seed));
  const size_t generation = playback_.generation(!ended_);
  playback_.start_over(generation, {simulation().scenario().text, overrides()}, new_seed);
  replay_end_.reset();
  set_mode(mode_, std::nullopt);
  inform(fmt::format("generation {} starts over with seed {}", generation + 1, new_seed));
}

void SessionController::save_generation(const std::string& name) {
  const size_t generation = playback_.generation(false);
  const std::string made_up =
      fmt::format("{}, generation {}", plain_name(simulation().model().name), generation + 1);
  const std::string used = library_.save_generation(
      name.empty() ? made_up : name, {playback_.start_of(generation), simulation().here()});
  inform(fmt::format("saved '{}' in {}", used, library_.folder()));
}

void SessionController::switch_file(const Scenario& scenario) {
  other_file_.reset();
  if (scenario.model->name != file_.scenario().model->name) other_file_.emplace("", scenario);
  replay_end_.reset();
}

void SessionController::replay(Generation generation) {
  const Scenario scenario = generation.end.scenario;
  const uint32_t rules = generation.end.inputs.revisions.back().revision;
  if (rules != kRulesRevision) {
    notify(Notice::Level::Warning,
           {{},
            fmt::format("this generation was run under {}, so its replay may end differently",
                        against_current({rules}))});
  }
  playback_.begin(std::move(generation));
  switch_file(scenario);
  replay_end_ = StopCondition({}, {rewinder().last_tick(), Length::Unit::Ticks});
  set_mode(Mode::Playing, replay_end_);
}

void SessionController::continue_from(Generation generation) {
  playback_.begin(std::move(generation.end));
  switch_file(simulation().scenario());
  set_mode(Mode::Paused, std::nullopt);
}

void SessionController::save_snapshot(const std::string& path) {
  std::error_code absent;
  if (std::filesystem::equivalent(path, file_.path(), absent)) {
    throw InputError({path}, "a snapshot may not replace the scenario");
  }
  write_snapshot(simulation().snapshot(), path);
  inform(fmt::format("saved tick {} to {}", playback_.clock().tick, path));
}

void SessionController::read_world() {
  const bool moved = viewed_revision_ != rewinder().revision();
  const Watch& before = view_.watch;
  if (moved || before.agents != watch_.agents || before.tint != watch_.tint) {
    view_.scene = std::make_shared<const RenderState>(
        take_render_state(simulation(), watch_.tint, watch_.agents));
  }
  if (moved || before.labels != watch_.labels) {
    view_.labels.clear();
    if (watch_.labels) view_.labels = take_action_labels(simulation(), *watch_.labels);
  }
  if (moved) view_.tracers = playback_.tracers();
  if (moved) view_.now = simulation().row();
  view_.history = playback_.history();
  if (moved || before.histograms != watch_.histograms) {
    view_.histograms.clear();
    for (const AgentValue& distribution : watch_.histograms) {
      if (auto taken = take_histogram(simulation(), distribution))
        view_.histograms.push_back(*taken);
    }
  }
  if (moved || before.selected != watch_.selected) {
    view_.selected = explain_any(simulation(), watch_.selected);
  }
  if (moved || before.pointed != watch_.pointed) {
    view_.pointed = watch_.pointed == watch_.selected ? view_.selected
                                                      : explain_any(simulation(), watch_.pointed);
  }
  view_.watch = watch_;
  viewed_revision_ = rewinder().revision();
}

void SessionController::read_knobs() {
  std::tuple sources(simulation().scenario().text, overrides(), file().scenario().text);
  if (sources == knobs_of_) return;
  view_.knobs = std::make_shared<const Knobs>(
      list_knobs(simulation().scenario(), overrides(), file().scenario()));
  knobs_of_ = std::move(sources);
}

View SessionController::take_view() {
  // A view that is only half updated could pair one model's render state with another's metrics.
  const View last = view_;
  if (rewinder().is_sound() && report_failure([&] {
        read_world();
        read_knobs();
      })) {
    view_.notices = std::exchange(view_, last).notices;
    viewed_revision_.reset();
    pause();
  }
  for (const Diagnostic& warning : simulation().take_warnings()) {
    notify(Notice::Level::Warning, warning);
  }
  ++view_.serial;
  view_.paused = mode_ == Mode::Paused || mode_ == Mode::Seeking;
  view_.speed = speed_;
  view_.timeline = timeline_of(rewinder());
  view_.generation = {playback_.generation_days(), stops_,
                      static_cast<uint32_t>(playback_.generation(!ended_) + 1), ended_};
  view_.backend = simulation().backend();
  view_.file = file().path();
  view_.file_errors = file().errors();
  is_view_stale_ = false;
  return view_;
}

}  // namespace droves
