// `droves view`: the window's main loop, which decides when to draw a frame.
#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "host/cli/outputs.h"
#include "host/platform/terminal.h"
#include "host/save/agent_file.h"
#include "render/commands.h"
#include "render/draw/tints.h"
#include "render/panels/picker.h"
#include "render/session_ui.h"
#include "render/status.h"
#include "render/ui/gui.h"
#include "render/ui/window.h"

namespace droves::render {
namespace {

/// ImGui learns a size in one frame and uses it in the next, so input is followed by a few.
constexpr int kFramesToSettle = 3;

struct Start {
  InitialState initial;
  std::optional<Genome> founder;  ///< From `--from-agent`.
};

/// Reads all that the flags name, so that a mistake shows before any window does.
Start checked_start(const cli::ViewOptions& options) {
  const cli::RunSetup& setup = options.run.setup;
  Start start = {open_initial_state(setup.scenario, setup.seed, setup.overrides,
                                    setup.simulation.settled_budget()),
                 std::nullopt};
  const Model& model = start.initial.model();
  tint_named(model, options.color);
  if (options.pause_at) StopCondition(start.initial.clock(), *options.pause_at);
  if (options.run.from_agent) start.founder = read_agent(*options.run.from_agent, &model);
  cli::RunOutputs outputs(options.run, start.initial);
  if (options.status) outputs.files().reserve("--status", *options.status);
  return start;
}

std::string unused_snapshot_name(uint32_t tick) {
  std::string name = fmt::format("tick-{}.snap", tick);
  std::error_code unknown;
  for (int copy = 2; std::filesystem::exists(name, unknown); ++copy) {
    name = fmt::format("tick-{}-{}.snap", tick, copy);
  }
  return name;
}

std::optional<float> scale_of(const cli::ViewOptions& options) {
  if (!options.scale) return std::nullopt;
  return static_cast<float>(*options.scale) / 100;
}

class Application {
 public:
  explicit Application(const cli::ViewOptions& options)
      : options_(options), window_(options.size, scale_of(options)) {}

  void open(Start start) {
    InitialState& initial = start.initial;
    SessionOptions session = {options_.run.setup.simulation};
    if (!initial.saved) session.source = options_.run.setup.scenario;
    session.library_folder = options_.library.value_or("");
    session.paused = true;
    session.generation_days = options_.stop_every.value_or(session.generation_days);
    session.stop_at_generations = options_.stop_every.has_value();
    session.watch.tint = tint_named(initial.model(), options_.color);
    session.on_view = wake_;
    const std::string title = initial.model().name + " - Droves";
    const auto warnings = initial.saved ? std::vector<Diagnostic>() : initial.scenario.warnings;
    ui_ = std::make_unique<SessionUi>(std::move(initial), session, painter_, notices_);
    window_.set_title(title);
    for (const Diagnostic& warning : warnings) notices_.add(Notice::Level::Warning, warning);
    start_running(ui_->context().session, start.founder);
    // These were meant for the first scenario, and would not fit another.
    options_.run.setup.overrides.clear();
    options_.run.setup.seed.reset();
    options_.run.from_agent.reset();
    options_.color.clear();
    options_.pause_at.reset();
  }

  void run() {
    while (!quitting_ && !window_.closed() && !interrupted()) {
      window_.wait(seconds_to_sleep());
      if (window_.wants_frame()) frames_owed_ = kFramesToSettle;
      if (notices_.expire()) has_update_ = true;
      if (frames_owed_ > 0 || (has_update_ && since_frame_.seconds() >= frame_interval_))
        draw_frame();
    }
  }

  cli::Exit finish() {
    if (!save()) return cli::Exit::MachineCouldNot;
    return interrupted() ? cli::Exit::Interrupted : cli::Exit::Done;
  }

 private:
  /// Writes `--save`, if there is one. False if that failed.
  bool save() {
    if (!ui_ || !options_.run.save) return true;
    Session& session = ui_->context().session;
    session.pause();
    session.wait();
    ui_->refresh();
    const uint64_t errors = notices_.errors();
    session.post(&SessionController::save_snapshot, *options_.run.save);
    session.wait();
    ui_->refresh();
    return notices_.errors() == errors;
  }

  void start_running(Session& session, const std::optional<Genome>& founder) const {
    if (founder)
      session.post(&SessionController::populate, *founder,
                   static_cast<uint32_t>(options_.run.copies));
    if (options_.pause_at) return session.post(&SessionController::run_for, *options_.pause_at);
    session.post(&SessionController::resume);
  }

  // An idle window wakes now and then only to look for Ctrl-C and for notices to take down.
  double seconds_to_sleep() const {
    if (frames_owed_ > 0) return 0;
    return has_update_ ? frame_interval_ - since_frame_.seconds() : 0.25;
  }

  void draw_frame() {
    const Stopwatch cost;
    const auto elapsed = static_cast<float>(std::exchange(since_frame_, {}).seconds());
    has_update_ = false;
    window_.pass_input();
    if (ui_) ui_->refresh();
    gui_.begin_frame(window_.pixels(), window_.scale(), elapsed);
    const std::optional<std::string> picked = draw_panels();
    Gui::end_frame();
    window_.show_frame();

    frames_owed_ = std::max(frames_owed_ - 1, 0);
    ++frames_;
    // Flat out, a software renderer leaves two thirds of the time to the ticks.
    const bool yields = in_software_ && ui_ && !ui_->context().speed;
    frame_interval_ = std::max(1.0 / 62, yields ? 3 * cost.seconds() : 0);
    report_status();
    if (picked) pick(*picked);  // Only now, because the frame drew with the old panels' textures.
  }

  std::optional<std::string> draw_panels() {
    std::optional<std::string> picked;
    if (ui_) ui_->draw();
    if (!ui_ || ui_->context().dialog == Dialog::Picker) {
      if (!picker_) picker_.emplace(wake_);
      picked = picker_->draw(painter_, ui_ != nullptr);
    }
    notices_.draw(ui_ ? ui_->context().view->file_errors : std::vector<Diagnostic>());
    // GLFW's codes for letters are their capitals.
    const auto with_control = [](int key) { return ImGui::GetIO().KeyCtrl && is_key_pressed(key); };
    quitting_ = with_control('Q');
    if (ui_ && with_control('S')) {
      UiContext& context = ui_->context();
      context.session.post(
          &SessionController::save_snapshot,
          options_.run.save.value_or(unused_snapshot_name(context.scene().clock.tick)));
    }
    return picked;
  }

  void pick(const std::string& name) {
    frames_owed_ = kFramesToSettle;
    if (name.empty()) return ui_->context().close_dialog();
    const cli::ViewOptions before = options_;
    try {
      options_.run.setup.scenario = name;
      Start start = checked_start(options_);
      // `--save` is for the first run, whose file another must not take over.
      if (!save()) return;
      if (ui_) options_.run.save.reset();
      open(std::move(start));
    } catch (const std::runtime_error& error) {
      options_ = before;
      notices_.add(Notice::Level::Error, {{}, error.what()});
    }
  }

  void report_status() {
    if (!options_.status) return;
    const UiContext* context = ui_ ? &ui_->context() : nullptr;
    const bool settled = frames_owed_ == 0 && !window_.wants_frame() &&
                         (context == nullptr || context->view->watch == context->watch);
    try {
      write_status(*options_.status,
                   {frames_, window_.strokes(), settled, context, notices_, gui_.widgets()});
    } catch (const MachineError& error) {
      options_.status.reset();
      notices_.add(Notice::Level::Error, {{}, error.what()});
    }
  }

  cli::ViewOptions options_;
  Window window_;
  Gui gui_;
  Painter painter_;
  Notices notices_;
  bool in_software_ = draws_in_software();
  std::atomic<bool> has_update_ = false;
  std::function<void()> wake_ = [this] {
    has_update_ = true;
    Window::wake();
  };
  std::optional<Picker> picker_;
  std::unique_ptr<SessionUi> ui_;

  int frames_owed_ = kFramesToSettle;
  uint64_t frames_ = 0;
  Stopwatch since_frame_;
  double frame_interval_ =
      0;  ///< The least time from one frame to the next that no input asks for.
  bool quitting_ = false;
};

}  // namespace

cli::Exit view_command(const cli::ViewOptions& options) {
  std::optional<Start> start;
  if (!options.run.setup.scenario.empty()) start = checked_start(options);
  if (!start && options.status) report::OutputSet().reserve("--status", *options.status);
  catch_interrupts();
  Application application(options);
  if (start) application.open(std::move(*start));
  try {
    application.run();
  } catch (const std::exception&) {
    application.finish();  // A picture that cannot be drawn must not cost the run.
    throw;
  }
  return application.finish();
}

}  // namespace droves::render
