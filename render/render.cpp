// `droves render`: draws a run into PNG files, with no window.
#include <fmt/format.h>
#include <stb_image_write.h>

#include <filesystem>
#include <utility>

#include "host/cli/console.h"
#include "host/cli/outputs.h"
#include "render/commands.h"
#include "render/draw/gl.h"
#include "render/draw/painter.h"
#include "render/draw/tints.h"
#include "render/ui/captions.h"

namespace droves::render {
namespace {

namespace fs = std::filesystem;

std::string png_of(const Framebuffer& picture) {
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

fs::path frame_path(fs::path path, uint64_t number) {
  return path.replace_filename(
      fmt::format("{}-{:06}{}", path.stem().string(), number, path.extension().string()));
}

Camera camera_for(const cli::RenderOptions& options, const Setup& world) {
  Camera camera = Camera::whole(
      world, {static_cast<float>(options.size.width), static_cast<float>(options.size.height)});
  camera.scale *= static_cast<float>(options.zoom);
  if (const auto& at = options.at) {
    camera.centre = {static_cast<float>((*at)[0]), static_cast<float>((*at)[1])};
  }
  return camera;
}

/// OpenGL, and a picture of the world.
class OffscreenRenderer {
 public:
  explicit OffscreenRenderer(const cli::RenderOptions& options) : options_(options) {
    constexpr int kNarrowestCaptioned = 480;
    if (options.plain || options.size.width < kNarrowestCaptioned) return;
    try {
      gui_.emplace();
    } catch (const MachineError& error) {
      cli::note(fmt::format("drawing no legend or labels, since {}", error.what()));
    }
  }

  bool has_captions() const { return gui_.has_value(); }
  TracerLog& tracers() { return tracers_; }

  std::string png(Simulation& simulation, const Tint& tint) {
    const bool shares = !options_.no_interop && painter_.can_share(simulation.backend(), tint);
    paint(take_render_state(simulation, tint, !shares));
    if (const auto& failure = painter_.interop_failure(); shares && failure) {
      cli::note(copying_note(*failure));
      paint(take_render_state(simulation, tint));
    } else if (shares && !std::exchange(told_of_interop_, true)) {
      cli::note("drawing through interop, on " + renderer_name());
    }
    if (gui_) add_captions(*gui_, simulation);
    if (const auto note = painter_.sprites().take_note()) cli::note(*note);
    return png_of(picture_);
  }

 private:
  void paint(RenderState scene) {
    camera_ = camera_for(options_, scene.setup);
    scene_ = std::make_shared<const RenderState>(std::move(scene));
    painter_.paint(scene_, camera_, picture_);
  }

  void add_captions(Gui& gui, Simulation& simulation) {
    constexpr float kUsualSide = 900;  // Text grows with a picture that is larger.
    const Box viewport = {{0, 0}, {camera_.size.x, camera_.size.y}};
    const float side = std::min(camera_.size.x, camera_.size.y);
    gui.begin_frame(camera_.size, std::clamp(side / kUsualSide, 1.0F, 4.0F), 1);
    ImGui::SetNextWindowPos(viewport.low);
    ImGui::SetNextWindowSize(viewport.high);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::Begin("captions", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground);
    ImGui::PopStyleVar();
    draw_tracers(*scene_, tracers_.visible(simulation), camera_, viewport);
    if (const auto query = label_query(camera_, painter_.widest_actor())) {
      draw_action_labels(simulation.model(), take_action_labels(simulation, *query), camera_,
                         viewport);
    }
    std::vector<uint64_t> counts;
    for (KindId kind = 0; kind < scene_->kinds.size(); ++kind)
      counts.push_back(simulation.engine().count(0, kind));
    draw_legend(*scene_, counts, painter_.sprites(), viewport, painter_.drew_density());
    ImGui::End();
    Gui::end_frame_over(picture_);
  }

  const cli::RenderOptions& options_;
  bool told_of_interop_ = false;
  HeadlessContext context_;
  Painter painter_;
  std::optional<Gui> gui_;  ///< Empty for a picture without captions.
  Framebuffer picture_;
  std::shared_ptr<const RenderState> scene_;
  Camera camera_;
  TracerLog tracers_;
};

class FrameCapture : public cli::RunObserver {
 public:
  explicit FrameCapture(const cli::RenderOptions& options) : options_(options) {}

  void prepare(const Model& model, report::OutputSet& files) override {
    tint_ = tint_named(model, options_.color);
    files_ = &files;
    file_ = &files.open("--png", options_.png);
    renderer_ = std::make_unique<OffscreenRenderer>(options_);
    has_tracers_ = renderer_->has_captions() && !model.emits.empty();
  }

  bool wants_emitted_events() const override { return has_tracers_; }

  void receive(const Simulation& simulation, std::span<const AgentEvent> events) override {
    renderer_->tracers().note(simulation, events);
  }

  void look(Simulation& simulation) override {
    const std::optional<uint64_t>& every = options_.run.every;
    if (!every || (frames_ > 0 && simulation.clock().tick % *every != 0)) return;
    const std::string png = renderer_->png(simulation, tint_);
    const std::string path = frame_path(options_.png, frames_++).string();
    if (file_->is_stream()) {
      file_->write(png);
      return file_->flush();
    }
    OutputFile frame(path);
    files_->check("--png", path, frame.destination());
    frame.write(png);
    frame.commit();
  }

  void finish(Simulation& simulation) override {
    if (!options_.run.every) {
      file_->write(renderer_->png(simulation, tint_));
      return file_->commit();
    }
    const fs::path next = frame_path(options_.png, frames_);
    if (std::error_code absent; !file_->is_stream() && fs::exists(next, absent)) {
      cli::note(fmt::format("the frames from '{}' on are an earlier run's", next.string()));
    }
  }

 private:
  const cli::RenderOptions& options_;
  Tint tint_;
  const report::OutputSet* files_ = nullptr;
  OutputFile* file_ = nullptr;  ///< Numbered frames only take their names from it.
  uint64_t frames_ = 0;
  bool has_tracers_ = false;
  std::unique_ptr<OffscreenRenderer> renderer_;
};

}  // namespace

cli::Exit render_command(const cli::RenderOptions& options) {
  FrameCapture capture(options);
  return cli::run_command(options.run, capture);
}

}  // namespace droves::render
