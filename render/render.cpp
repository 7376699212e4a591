// `droves render`.
#include <fmt/core.h>
#include <stb_image_write.h>

#include <filesystem>

#include "host/cli/console.h"
#include "host/cli/progress.h"
#include "host/cli/terminal.h"
#include "render/commands.h"
#include "render/draw/headless.h"
#include "render/draw/painter.h"
#include "render/draw/tints.h"
#include "render/output_checks.h"

namespace droves::render {
namespace {

namespace fs = std::filesystem;

std::string png_of(const Target& picture) {
  const auto append = [](void* png, void* bytes, int count) {
    static_cast<std::string*>(png)->append(static_cast<const char*>(bytes), count);
  };
  std::string png;
  stbi_flip_vertically_on_write(1);
  if (stbi_write_png_to_func(append, &png, picture.width(), picture.height(), 3,
                             picture.pixels().data(), 0) == 0) {
    throw std::bad_alloc();
  }
  return png;
}

/// Takes the pictures. Each file is opened before the ticks that lead to it are run.
class Photographer {
 public:
  Photographer(const cli::RenderOptions& options, const Model& model)
      : options_(options), tint_(tint_named(model, options.color)) {
    open_next();
  }

  void shoot(Simulation& simulation) {
    const bool shares = painter_.can_share(simulation.backend(), tint_);
    paint(take_board(simulation, tint_, !shares));
    if (shares && painter_.interop_failure()) {
      cli::note(copying_note(*painter_.interop_failure()));
      paint(take_board(simulation, tint_));
    }
    file_->write(png_of(picture_));
    if (file_->is_stream()) return file_->flush();
    file_->commit();
    ++frames_;
    if (options_.every) open_next();
  }

 private:
  void paint(Board board) {
    const Point size = {static_cast<float>(options_.size.width),
                        static_cast<float>(options_.size.height)};
    const Camera camera = Camera::whole(board.setup, size);
    painter_.paint(std::make_shared<const Board>(std::move(board)), camera, picture_);
  }

  void open_next() {
    fs::path path = options_.png;
    if (options_.every && path != "-") {
      path.replace_filename(
          fmt::format("{}-{:06}{}", path.stem().string(), frames_, path.extension().string()));
    }
    refuse_to_overwrite("--png", path, options_.setup, options_.save);
    file_.emplace(path);
  }

  const cli::RenderOptions& options_;
  Tint tint_;
  std::optional<OutputFile> file_;
  uint64_t frames_ = 0;
  HeadlessContext context_;
  Painter painter_;
  Target picture_;
};

}  // namespace

cli::Exit render_command(const cli::RenderOptions& options) {
  const cli::RunSetup& setup = options.setup;
  Origin origin = open_origin(setup.scenario, setup.seed, setup.overrides,
                              setup.simulation.for_engine().memory_budget);
  if (!origin.saved) cli::report("warning", origin.scenario.warnings);
  const FinishLine finish(origin.clock(), setup.length);
  cli::Outputs outputs = snapshot_output(setup, options.save, origin);
  Photographer photographer(options, origin.model());

  cli::catch_interrupts();
  Simulation simulation(std::move(origin), setup.simulation);
  cli::Progress progress;
  for (uint64_t ticks = 0;; ++ticks) {
    const Clock clock = simulation.clock();
    const bool ends = finish.reached(clock) || cli::interrupted();
    if (options.every ? ticks % *options.every == 0 : ends) photographer.shoot(simulation);
    if (ends) break;
    progress.show(finish.progress(clock, simulation.setup().day_length),
                  [&] { return fmt::format("day {}, tick {}", clock.day, clock.tick); });
    simulation.step();
  }
  progress.clear();
  cli::report("warning", simulation.take_warnings());
  outputs.finish(simulation);
  return finish.reached(simulation.clock()) ? cli::Exit::Done : cli::Exit::Interrupted;
}

}  // namespace droves::render
