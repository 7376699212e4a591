// Draws a board: the ground, each kind in as much detail as its size on screen can show, then the
// sky.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "host/sim/backend.h"
#include "render/draw/agent_buffer.h"
#include "render/draw/density.h"
#include "render/draw/terrain_texture.h"

namespace droves::render {

enum class Detail : uint8_t {
  Density,  ///< Smaller than a pixel: summed into a map.
  Dots,     ///< A few pixels: flat point sprites.
  Bodies,   ///< Instanced quads, with shading and eyes.
};

class Painter : Pinned {
 public:
  Painter();
  ~Painter();

  void paint(const std::shared_ptr<const RenderState>& scene, const Camera& camera, Target& target);

  // The parts of `paint`, in order, for timing them.
  void load(const std::shared_ptr<const RenderState>& scene, const Camera& camera);
  void paint_ground(Target& target);
  void paint_agents(Target& target);

  /// Whether some of the last board was too small to be drawn one by one.
  bool drew_density() const { return drew_density_; }
  /// Whether a board may leave its agents on the card. Tints are worked out on the host.
  bool can_share(Backend backend, const Tint& tint) const {
    return info_of(backend).is_gpu && tint.by == Tint::By::Look && !interop_failure_;
  }
  /// Why boards that are on the card cannot be drawn. Until there is a reason, they can.
  const std::optional<std::string>& interop_failure() const { return interop_failure_; }

 private:
  struct Layer {
    AgentBuffer buffer;
    size_t count = 0;
    float mean_size = 0;
    float largest_size = 0;
    Detail detail = Detail::Bodies;
    bool whole = false;  ///< The buffer holds every agent of this board.
  };

  void measure(KindId kind);
  void fill(KindId kind);
  void aim(const Program& program) const;
  void draw_kind(const Program& program, KindId kind) const;
  void cover_world(const Program& program) const;
  bool sums_on_host() const;
  void sum_cells(const std::vector<KindId>& kinds);
  void paint_density(Target& target);
  void paint_kinds(bool grids) const;
  void paint_sky() const;

  Program ground_;
  Program land_;
  Relief relief_;
  Program bodies_;
  Program dots_;
  Program density_sum_;
  Program density_map_;
  Program sky_;
  Target cells_{Target::Depth::Floats};
  Cells host_cells_;
  bool in_software_ = draws_in_software();
  unsigned no_inputs_ = 0;

  std::shared_ptr<const RenderState> scene_;
  Camera camera_;
  bool drew_density_ = false;
  std::deque<Layer> layers_;  ///< By kind.
  std::optional<std::string> interop_failure_;
};

inline std::string copying_note(const std::string& interop_failure) {
  return "copying frames through the host, because interop failed: " + interop_failure;
}

/// A board as a camera sees it, painted again only when one of the two has changed.
class Picture {
 public:
  const Target& of(Painter& painter, const std::shared_ptr<const RenderState>& scene,
                   const Camera& camera) {
    if (scene == scene_ && camera == camera_) return target_;
    painter.paint(scene, camera, target_);
    is_density_map_ = painter.drew_density();
    scene_ = scene;
    camera_ = camera;
    return target_;
  }

  bool is_density_map() const { return is_density_map_; }

 private:
  bool is_density_map_ = false;
  Target target_;
  std::shared_ptr<const RenderState> scene_;
  Camera camera_;
};

}  // namespace droves::render
