// `droves bench --frames`: what a frame of the window costs, part by part.
#include <fmt/format.h>

#include <numeric>

#include "host/cli/built_in.h"
#include "host/cli/console.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "render/commands.h"
#include "render/draw/gl.h"
#include "render/session_ui.h"

namespace droves::render {
namespace {

constexpr Point kWindow = {1360, 820};
constexpr std::array kParts = {"board", "upload", "ground", "agents", "panels"};

struct Zoom {
  const char* name;
  float scale;  ///< Pixels for one unit of the world, or 0 for all of it.
};
/// One for each level of detail.
constexpr std::array<Zoom, 3> kZooms = {{{"whole", 0}, {"dots", 3}, {"bodies", 12}}};

struct Trial {
  uint64_t size = 0;
  const char* zoom = "";
  std::string backend;
  bool interop = false;
  uint64_t agents = 0;
  std::array<double, kParts.size()> milliseconds = {};

  double total() const { return std::accumulate(milliseconds.begin(), milliseconds.end(), 0.0); }
};

/// The real panels over a paused session, and a second copy of its world that runs and is painted.
class FrameBenchmark {
 public:
  FrameBenchmark(const InitialState& initial, const SimulationOptions& options)
      : simulation_(initial, options),
        ui_(initial, {.simulation = options, .paused = true}, painter_, notices_) {}

  Trial measure(const Zoom& zoom, uint64_t warmup, uint64_t frames) {
    Trial trial = {0, zoom.name, std::string(name_of(simulation_.backend()))};
    for (uint64_t frame = 0; frame < warmup; ++frame) draw_frame(zoom, trial);
    trial.milliseconds = {};
    for (uint64_t frame = 0; frame < frames; ++frame) draw_frame(zoom, trial);
    for (double& part : trial.milliseconds) part /= static_cast<double>(frames);
    for (const uint64_t count : simulation_.row().counts) trial.agents += count;
    return trial;
  }

  /// The first call lays them out, and paints the picture that they then keep showing.
  void draw_panels() {
    ui_.refresh();
    gui_.begin_frame(kWindow, 1, 1.0F / 60);
    ui_.draw();
    Gui::end_frame(&window_);
  }

 private:
  void draw_frame(const Zoom& zoom, Trial& trial) {
    simulation_.step();
    Camera camera = ui_.context().camera;
    if (zoom.scale > 0) camera.scale = zoom.scale;
    trial.interop = painter_.can_share(simulation_.backend(), {});
    size_t part = 0;
    const auto time = [&](const auto& work) {
      const Stopwatch stopwatch;
      work();
      finish_drawing();
      trial.milliseconds[part++] += 1000 * stopwatch.seconds();
    };
    std::shared_ptr<const RenderState> scene;
    time([&] {
      scene =
          std::make_shared<const RenderState>(take_render_state(simulation_, {}, !trial.interop));
    });
    time([&] { painter_.load(scene, camera); });
    time([&] { painter_.paint_ground(viewport_); });
    time([&] { painter_.paint_agents(viewport_); });
    time([&] { draw_panels(); });
  }

  Simulation simulation_;
  Gui gui_;
  Painter painter_;
  Notices notices_;
  SessionUi ui_;
  Framebuffer viewport_;
  Framebuffer window_;
};

std::string frames_json(const std::vector<Trial>& trials) {
  std::vector<Json> results;
  for (const Trial& trial : trials) {
    Json parts = Json::object();
    for (size_t i = 0; i < kParts.size(); ++i) {
      parts[kParts[i]] = trial.milliseconds[i];
    }
    results.push_back({{"backend", trial.backend},
                       {"interop", trial.interop},
                       {"n", trial.size},
                       {"agents", trial.agents},
                       {"zoom", trial.zoom},
                       {"ms_per_frame", trial.total()},
                       {"ms_by_part", parts}});
  }
  return json_line({{"renderer", renderer_name()}, {"results", results}});
}

std::string frames_text(const std::vector<Trial>& trials) {
  TextTable table = {{"back end", "agents", "zoom", "frames/s", "all"}};
  table[0].insert(table[0].end(), kParts.begin(), kParts.end());
  for (const Trial& trial : trials) {
    table.push_back({trial.backend + (trial.interop ? ", interop" : ""),
                     std::to_string(trial.agents), trial.zoom,
                     fmt::format("{:.0f}", 1000 / trial.total()),
                     fmt::format("{:.1f}", trial.total())});
    for (const double part : trial.milliseconds)
      table.back().push_back(fmt::format("{:.1f}", part));
  }
  return fmt::format(
      "The bench scenario in a window of {}x{}, drawn by {}.\n"
      "Milliseconds for each frame, by part. Ticks are not counted.\n\n{}",
      kWindow.x, kWindow.y, renderer_name(),
      table_text(table, "<><>>" + std::string(kParts.size(), '>')));
}

std::vector<SimulationOptions> machines_of(const cli::BenchOptions& options) {
  std::vector<SimulationOptions> machines;
  for (const cli::BackendRequest& request : options.backends) {
    machines.push_back(options.simulation);
    machines.back().backend = request.backend;
    if (request.threads) machines.back().threads = request.threads;
  }
  if (machines.empty()) machines.push_back(options.simulation);
  return machines;
}

}  // namespace

cli::Exit bench_frames_command(const cli::BenchOptions& options) {
  const HeadlessContext context;
  std::vector<Trial> trials;
  for (const uint64_t size :
       options.sizes.empty() ? std::vector<uint64_t>{50'000} : options.sizes) {
    const InitialState initial = cli::built_in_initial_state(
        cli::kBenchScenario, options.seed, {{cli::kBenchSize, static_cast<float>(size)}});
    for (const SimulationOptions& machine : machines_of(options)) {
      FrameBenchmark benchmark(initial, machine);
      benchmark.draw_panels();
      for (const Zoom& zoom : kZooms) {
        trials.push_back(benchmark.measure(zoom, options.warmup, options.ticks));
        trials.back().size = size;
      }
    }
  }
  cli::print(options.json ? frames_json(trials) : frames_text(trials));
  return cli::Exit::Done;
}

}  // namespace droves::render
