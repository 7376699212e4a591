#include "render/draw/painter.h"

#include <glad/gl.h>

#include <cmath>
#include <utility>

#include "host/inspect/explain.h"
#include "host/terrain/ground.h"
#include "render/draw/picking.h"
#include "render/draw/shaders.h"
#include "render/draw/tints.h"

namespace droves::render {
namespace {

/// The side of a cell of the density map, in pixels.
constexpr float kCell = 2;
/// An agent that is narrower than this, in pixels, is drawn as its shape and not as its sprite.
constexpr int kSmallestSprite = 8;

std::string with_camera(const std::string& definition) {
  return "#define " + definition + "\n" + shaders::kCamera;
}

std::vector<float> all_channels(std::span<const uint32_t> colors) {
  std::vector<float> all;
  for (const uint32_t color : colors)
    std::ranges::copy(channels_of(color), std::back_inserter(all));
  return all;
}

Detail detail_for(float mean_pixels, float most_pixels) {
  if (mean_pixels < 1 && most_pixels < 4) return Detail::Density;
  return mean_pixels < 5 && most_pixels < 20 ? Detail::Dots : Detail::Bodies;
}

std::array<float, 3> ground_of(const RenderState& scene) {
  if (scene.tint.by != Tint::By::Look) return channels_of(kNeutralGround);
  std::array<float, 3> color = scene.ground;
  for (float& channel : color) channel = std::clamp(channel / 255, 0.0F, 1.0F);
  return color;
}

}  // namespace

Painter::Painter()
    : ground_(shaders::kCamera, shaders::kWorldVertex, shaders::kGroundFragment),
      land_(shaders::kCamera, shaders::kWorldVertex, shaders::kLandFragment),
      bodies_(with_camera("QUADS"), shaders::kAgentVertex, shaders::kAgentFragment),
      sprites_("#define QUADS\n" + with_camera("SPRITES " + std::to_string(kSmallestSprite) + ".0"),
               shaders::kAgentVertex, shaders::kAgentFragment),
      dots_(with_camera("POINTS"), shaders::kAgentVertex, shaders::kAgentFragment),
      density_sum_(with_camera("DENSITY"), shaders::kAgentVertex, shaders::kAgentFragment),
      density_map_(shaders::kCamera, shaders::kWorldVertex, shaders::kDensityFragment),
      sky_(shaders::kCamera, shaders::kPictureVertex, shaders::kSkyFragment) {
  glGenVertexArrays(1, &no_inputs_);
}

Painter::~Painter() { glDeleteVertexArrays(1, &no_inputs_); }

void Painter::paint(const std::shared_ptr<const RenderState>& scene, const Camera& camera,
                    Framebuffer& target) {
  load(scene, camera);
  paint_ground(target);
  paint_agents(target);
}

void Painter::load(const std::shared_ptr<const RenderState>& scene, const Camera& camera) {
  const bool is_new = scene != scene_;
  scene_ = scene;
  camera_ = camera;
  while (layers_.size() < scene->kinds.size()) layers_.emplace_back();
  for (KindId kind = 0; kind < scene->kinds.size(); ++kind) {
    if (is_new) measure(kind);
    fill(kind);
  }
}

void Painter::measure(KindId kind) {
  const AgentColumns& group = scene_->kinds[kind];
  Layer& layer = layers_[kind];
  layer.whole = false;
  if (group.device) {
    // The sizes are on the GPU, so a newborn's stands for them all.
    const Model& model = *scene_->model;
    layer.count = group.device->rows;
    layer.mean_size = preview_agent(model, scene_->setup, {model.kinds[kind].name}).size;
    layer.largest_size = layer.mean_size;
    return;
  }
  double total = 0;
  float largest = 0;
  for (const float size : group.size) {
    total += std::max(size, 0.0F);
    largest = std::max(largest, size);
  }
  layer.count = group.size.size();
  layer.mean_size =
      static_cast<float>(total / static_cast<double>(std::max<size_t>(layer.count, 1)));
  layer.largest_size = largest;
}

void Painter::fill(KindId kind) {
  const AgentColumns& group = scene_->kinds[kind];
  Layer& layer = layers_[kind];
  layer.detail = detail_for(layer.mean_size * camera_.scale, layer.largest_size * camera_.scale);
  // Cells would drown the other agents in a density map.
  if (scene_->model->kinds[kind].grid) layer.detail = std::max(layer.detail, Detail::Dots);
  if (layer.detail == Detail::Density && sums_on_host()) return;
  if (layer.detail == Detail::Bodies && !group.device) {
    layer.buffer.copy_visible(group, camera_);
    layer.whole = false;
    return;
  }
  if (std::exchange(layer.whole, true)) return;
  if (!group.device || interop_failure_) return layer.buffer.copy(group);
  try {
    layer.buffer.share(*group.device);
  } catch (const MachineError& error) {
    interop_failure_ = error.what();
  }
}

void Painter::aim(const ShaderProgram& program) const {
  program.use();
  program.set("pixels", camera_.size);
  program.set("centre", camera_.centre);
  program.set("scale", camera_.scale);
}

void Painter::cover_world(const ShaderProgram& program) const {
  program.set("world", Point{scene_->setup.width, scene_->setup.height});
  glBindVertexArray(no_inputs_);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void Painter::paint_ground(Framebuffer& target) {
  constexpr float kSmallestTile = 24;  // In pixels.
  target.begin(camera_.size);
  const auto [red, green, blue] = channels_of(kBackdrop);
  glClearColor(red, green, blue, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glDisable(GL_BLEND);
  if (scene_->setup.ground) {
    aim(land_);
    terrain_texture_.bind(scene_->setup.ground->terrain, scene_->walls,
                          scene_->model->terrain->drawn != nullptr);
    land_.set("fade", scene_->tint.by == Tint::By::Look ? 0.0F : 1.0F);
    return cover_world(land_);
  }
  aim(ground_);
  ground_.set_colors("ground", ground_of(*scene_));
  ground_.set("tile",
              std::pow(5.0F, std::ceil(std::log(kSmallestTile / camera_.scale) / std::log(5.0F))));
  cover_world(ground_);
}

void Painter::draw_kind(const ShaderProgram& program, KindId kind) const {
  const Kind& described = scene_->model->kinds[kind];
  aim(program);
  program.set("shape", static_cast<int>(described.look.shape));
  // Everything is born with a random heading, which means nothing for what only lies there.
  const bool turns = !described.actions.empty() || described.look.shape == Look::Shape::Triangle;
  program.set("turns", static_cast<int>(turns));
  const Setup& world = scene_->setup;
  program.set("world", Point{world.width, world.height});
  program.set("cell", described.grid ? static_cast<float>(scene_->model->exprs.evaluate(
                                           described.grid->side, world.params))
                                     : 0.0F);
  program.set("paint", static_cast<int>(color_source_of(*scene_, kind)));
  program.set("tint_range", Point{scene_->lowest_tint, scene_->highest_tint});
  program.set_colors("ramp", all_channels(kRamp));
  program.set_colors("swatches", all_channels(kSwatches));
  program.set_colors("idle", channels_of(kIdle));
  const Layer& layer = layers_[kind];
  if (layer.detail == Detail::Bodies) return layer.buffer.draw_quads();
  layer.buffer.draw_points();
}

bool Painter::sums_on_host() const {
  return in_software_ && std::ranges::none_of(scene_->kinds, [](const AgentColumns& group) {
           return group.device != nullptr;
         });
}

void Painter::sum_cells(const std::vector<KindId>& kinds) {
  cells_.begin({camera_.size.x / kCell, camera_.size.y / kCell});
  if (sums_on_host()) {
    host_cells_.clear(cells_.width(), cells_.height());
    for (const KindId kind : kinds) host_cells_.add(*scene_, kind, camera_);
    return cells_.fill(host_cells_.sums);
  }
  glClearColor(0, 0, 0, 0);
  glClear(GL_COLOR_BUFFER_BIT);
  glBlendFunc(GL_ONE, GL_ONE);
  glDisable(GL_PROGRAM_POINT_SIZE);
  for (const KindId kind : kinds) draw_kind(density_sum_, kind);
}

void Painter::paint_density(Framebuffer& target) {
  std::vector<KindId> kinds;
  double area = 0;  // In the shader's measure: a radius in pixels, squared.
  for (KindId kind = 0; kind < scene_->kinds.size(); ++kind) {
    const Layer& layer = layers_[kind];
    if (layer.detail != Detail::Density || layer.mean_size == 0) continue;
    kinds.push_back(kind);
    area += static_cast<double>(layer.count) * std::pow(layer.mean_size * camera_.scale / 2.0, 2);
  }
  drew_density_ = !kinds.empty();
  if (kinds.empty()) return;

  sum_cells(kinds);
  const double cells =
      double{scene_->setup.width} * scene_->setup.height * std::pow(camera_.scale / kCell, 2);
  target.begin(camera_.size);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  aim(density_map_);
  density_map_.set("usual", static_cast<float>(area / cells));
  cells_.bind_texture();
  cover_world(density_map_);
}

void Painter::draw_sprites(KindId kind) {
  const Look& look = scene_->model->kinds[kind].look;
  sprites_.use();
  sprite_cache_.sheet_of(look).bind(sprites_);
  sprites_.set("points", static_cast<int>(look.facing));
  sprites_.set("tints", static_cast<int>(look.tints || scene_->tint.by != Tint::By::Look));
  draw_kind(sprites_, kind);
}

float Painter::widest_actor() const {
  float widest = 0;
  for (KindId kind = 0; kind < scene_->kinds.size(); ++kind) {
    if (!scene_->model->kinds[kind].actions.empty())
      widest = std::max(widest, layers_[kind].largest_size);
  }
  return widest * camera_.scale;
}

void Painter::paint_kinds(bool grids) {
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  glEnable(GL_PROGRAM_POINT_SIZE);
  for (const KindId kind : drawing_order(*scene_)) {
    const Detail detail = layers_[kind].detail;
    if (detail == Detail::Density || scene_->model->kinds[kind].grid.has_value() != grids) continue;
    if (detail == Detail::Bodies && !scene_->model->kinds[kind].look.sprites.empty()) {
      draw_sprites(kind);
    } else {
      draw_kind(detail == Detail::Dots ? dots_ : bodies_, kind);
    }
  }
}

// Colours that stand for values or actions must stay those of the legend.
void Painter::paint_sky() const {
  if (scene_->tint.by != Tint::By::Look || (scene_->light == 1 && scene_->rain == 0)) return;
  aim(sky_);
  sky_.set("light", scene_->light);
  sky_.set("rain", scene_->rain);
  sky_.set("fallen", static_cast<float>(scene_->clock.tick % 1000 * 12));
  cover_world(sky_);
}

void Painter::paint_agents(Framebuffer& target) {
  glEnable(GL_BLEND);
  paint_kinds(true);
  paint_density(target);
  paint_kinds(false);
  paint_sky();
}

}  // namespace droves::render
