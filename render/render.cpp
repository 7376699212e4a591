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

/// OpenGL, and a picture of the whole world.
class OffscreenRenderer {
 public:
  explicit OffscreenRenderer(bool interop) : interop_(interop) {}

  std::string png(Simulation& simulation, const Tint& tint, cli::PictureSize size) {
    const bool shares = interop_ && painter_.can_share(simulation.backend(), tint);
    paint(take_render_state(simulation, tint, !shares), size);
    if (const auto& failure = painter_.interop_failure(); shares && failure) {
      cli::note(copying_note(*failure));
      paint(take_render_state(simulation, tint), size);
    } else if (shares && !std::exchange(told_of_interop_, true)) {
      cli::note("drawing through interop, on " + renderer_name());
    }
    return png_of(picture_);
  }

 private:
  void paint(RenderState scene, cli::PictureSize size) {
    const Camera camera = Camera::whole(
        scene.setup, {static_cast<float>(size.width), static_cast<float>(size.height)});
    painter_.paint(std::make_shared<const RenderState>(std::move(scene)), camera, picture_);
  }

  bool interop_;
  bool told_of_interop_ = false;
  HeadlessContext context_;
  Painter painter_;
  Framebuffer picture_;
};

class FrameCapture : public cli::RunObserver {
 public:
  explicit FrameCapture(const cli::RenderOptions& options) : options_(options) {}

  void prepare(const Model& model, report::OutputSet& files) override {
    tint_ = tint_named(model, options_.color);
    files_ = &files;
    file_ = &files.open("--png", options_.png);
    renderer_ = std::make_unique<OffscreenRenderer>(!options_.no_interop);
  }

  void look(Simulation& simulation) override {
    const std::optional<uint64_t>& every = options_.run.every;
    if (!every || (frames_ > 0 && simulation.clock().tick % *every != 0)) return;
    const std::string png = renderer_->png(simulation, tint_, options_.size);
    const fs::path path = frame_path(options_.png, frames_++);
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
      file_->write(renderer_->png(simulation, tint_, options_.size));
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
  std::unique_ptr<OffscreenRenderer> renderer_;
};

}  // namespace

cli::Exit render_command(const cli::RenderOptions& options) {
  FrameCapture capture(options);
  return cli::run_command(options.run, capture);
}

}  // namespace droves::render
