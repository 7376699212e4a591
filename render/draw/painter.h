// The OpenGL renderer of a world. It draws the ground, then each kind at the level of detail that
// suits its size on screen, then night and rain.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "host/sim/backend.h"
#include "render/draw/agent_buffer.h"
#include "render/draw/density.h"
#include "render/draw/sprite_sheet.h"
#include "render/draw/terrain_texture.h"

namespace droves::render {

enum class Detail : uint8_t {
  Density,  ///< Smaller than a pixel: summed into a map.
  Dots,     ///< A few pixels: flat point sprites.
  Bodies,   ///< Instanced quads, with shading and eyes, or with sprites.
};

class Painter : NonCopyable {
 public:
  Painter();
  ~Painter();

  void paint(const std::shared_ptr<const RenderState>& scene, const Camera& camera,
             Framebuffer& target);

  // The parts of `paint`, in order, for timing them.
  void load(const std::shared_ptr<const RenderState>& scene, const Camera& camera);
  void paint_ground(Framebuffer& target);
  void paint_agents(Framebuffer& target);

  /// Whether some of the last scene was too small to be drawn one by one.
  bool drew_density() const { return drew_density_; }
  /// The width in pixels of the last scene's widest agent that has actions.
  float widest_actor() const;
  SpriteCache& sprites() { return sprite_cache_; }
  /// Whether a scene may leave its agents on the GPU. Tints are worked out on the host.
  bool can_share(Backend backend, const Tint& tint) const {
    return info_of(backend).is_gpu && tint.by == Tint::By::Look && !interop_failure_;
  }
  /// Why scenes that are on the GPU cannot be drawn. Until there is a reason, they can.
  const std::optional<std::string>& interop_failure() const { return interop_failure_; }

 private:
  struct Layer {
    AgentBuffer buffer;
    size_t count = 0;
    float mean_size = 0;
    float largest_size = 0;
    Detail detail = Detail::Bodies;
    bool whole = false;  ///< The buffer holds every agent of this scene.
  };

  void measure(KindId kind);
  void fill(KindId kind);
  void aim(const ShaderProgram& program) const;
  void draw_kind(const ShaderProgram& program, KindId kind) const;
  void cover_world(const ShaderProgram& program) const;
  bool sums_on_host() const;
  void sum_cells(const std::vector<KindId>& kinds);
  void paint_density(Framebuffer& target);
  void paint_kinds(bool grids);
  void draw_sprites(KindId kind);
  void paint_sky() const;

  ShaderProgram ground_;
  ShaderProgram land_;
  TerrainTexture terrain_texture_;
  ShaderProgram bodies_;
  ShaderProgram sprites_;
  SpriteCache sprite_cache_;
  ShaderProgram dots_;
  ShaderProgram density_sum_;
  ShaderProgram density_map_;
  ShaderProgram sky_;
  Framebuffer cells_{Framebuffer::Depth::Floats};
  DensityGrid host_cells_;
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

/// A scene as a camera sees it, painted again only when one of the two has changed.
class CachedPicture {
 public:
  const Framebuffer& of(Painter& painter, const std::shared_ptr<const RenderState>& scene,
                        const Camera& camera) {
    if (scene == scene_ && camera == camera_) return target_;
    painter.paint(scene, camera, target_);
    is_density_map_ = painter.drew_density();
    widest_actor_ = painter.widest_actor();
    scene_ = scene;
    camera_ = camera;
    return target_;
  }

  bool is_density_map() const { return is_density_map_; }
  float widest_actor() const { return widest_actor_; }

 private:
  bool is_density_map_ = false;
  float widest_actor_ = 0;
  Framebuffer target_;
  std::shared_ptr<const RenderState> scene_;
  Camera camera_;
};

}  // namespace droves::render
