#include "host/terrain/pictures.h"

namespace droves::terrain {
namespace {

constexpr size_t kAlpha = 3;

uint8_t to_8_bits(uint16_t channel) { return static_cast<uint8_t>((channel + 128) / 257); }

Biome by_height(float height, float sea) {
  if (height < sea) return Biome::Sea;
  const float up = (height - sea) / std::max(1 - sea, 1e-6F);
  if (up < 0.015F && sea > 0) return Biome::Beach;
  return up < 0.3F   ? Biome::Meadow
         : up < 0.5F ? Biome::Hills
         : up < 0.8F ? Biome::Mountain
                     : Biome::Snow;
}

/// What the sun makes of each tile's colour: 1 on level ground.
Field light_on(const Terrain& terrain) {
  const Extent extent = Extent::of(terrain);
  Field light(extent.tiles(), 1);
  const Field deep =
      distance_to(extent, [&](uint32_t tile) { return !is_water(terrain.biomes[tile]); });
  for (uint32_t tile = 0; tile < light.size(); ++tile) {
    const Biome biome = terrain.biomes[tile];
    if (biome == Biome::Lake)
      light[tile] = 1.12F - 0.26F * smoothstep(0, 0.025F * extent.span(), deep[tile]);
    if (is_water(biome)) continue;
    const Vec2 rise = gradient_at(terrain, tile) * 1.3F;
    const float facing =
        (1 + 0.75F * rise.x + 0.65F * rise.y) / maths::sqrt(1 + rise.x * rise.x + rise.y * rise.y);
    light[tile] = 0.46F + 0.54F * std::max(facing, 0.0F);
  }
  return light;
}

/// The crowns of trees, as bumps of light on a jittered lattice with a spacing of 1.
float canopy(Vec2 spot) {
  Vec2 nearest{9, 9};
  float tone = 0;
  for (int nth = 0; nth < 4; ++nth) {
    const Vec2 cell{maths::floor(spot.x) + static_cast<float>(nth & 1),
                    maths::floor(spot.y) + static_cast<float>(nth >> 1)};
    const uint32_t bits = draws::bits(7, join_words(to_bits(cell.x), to_bits(cell.y)));
    const auto part = [&](uint32_t shift) {
      return static_cast<float>(bits >> shift & 255U) / 255 - 0.5F;
    };
    const Vec2 offset = spot - cell - Vec2{part(0), part(8)} * 0.7F;
    if (offset.length() >= nearest.length()) continue;
    nearest = offset;
    tone = part(16);
  }
  return 1.1F + 0.12F * tone - 0.2F * (nearest.x + nearest.y) -
         0.4F * nearest.length() * nearest.length();
}

/// The tiles round a pixel that are of one sort, each weighted by how near it is.
struct Blend {
  std::array<float, 3> sums = {};
  float weight = 0;

  void add(Rgb color, float light, float share) {
    for (size_t nth = 0; nth < 3; ++nth)
      sums[nth] += static_cast<float>(color[nth]) * light * share;
    weight += share;
  }
  float channel(size_t nth) const { return weight > 0 ? sums[nth] / weight : 0; }
};

uint8_t to_byte(float value) {
  return static_cast<uint8_t>(std::clamp(maths::round(value), 0.0F, 255.0F));
}

}  // namespace

Terrain terrain_of(const MapImages& images) {
  const Extent extent = (images.heights ? images.heights : images.colors)->extent;
  Terrain terrain;
  terrain.columns = static_cast<uint32_t>(extent.columns);
  terrain.rows = static_cast<uint32_t>(extent.rows);
  const Mask painted = mask_of(extent, [&](uint32_t tile) {
    return images.colors && images.colors->pixels[tile][kAlpha] > UINT16_MAX / 2;
  });
  for (uint32_t tile = 0; tile < extent.tiles(); ++tile) {
    uint16_t height = 0;
    Biome biome = Biome::Meadow;
    if (images.heights) {
      const auto [red, green, blue, alpha] = images.heights->pixels[tile];
      height = static_cast<uint16_t>((red + green + blue) / 3);
      biome = by_height(static_cast<float>(height) / kHeightSteps, images.sea);
    }
    Rgb color = color_of(biome);
    if (painted[tile] != 0) {
      for (size_t nth = 0; nth < 3; ++nth) color[nth] = to_8_bits(images.colors->pixels[tile][nth]);
    }
    terrain.heights.push_back(height);
    terrain.biomes.push_back(biome);
    terrain.colors.push_back(color);
  }
  if (!images.legend.empty()) apply_legend(images.legend, painted, terrain);
  return terrain;
}

std::vector<float> alpha_of(const MapImages& images) {
  const auto& pixels = (images.colors ? images.colors : images.heights)->pixels;
  const auto alpha = [](const std::array<uint16_t, 4>& pixel) { return to_8_bits(pixel[kAlpha]); };
  if (std::ranges::count(pixels, kOpaque, alpha) == std::ssize(pixels)) return {};
  std::vector<float> field(pixels.size());
  std::ranges::transform(pixels, field.begin(), alpha);
  return field;
}

Picture shaded(const Terrain& terrain, int zoom, bool is_drawn) {
  const Extent extent = Extent::of(terrain);
  const Field light = light_on(terrain);
  Picture picture{{extent.columns * zoom, extent.rows * zoom}, {}};
  picture.pixels.resize(picture.extent.tiles());
  const float step = 1 / static_cast<float>(zoom);
  const float crown = std::max(3 * step, extent.span() / 170);
  const float sharp = std::min(0.5F, 0.7F * step);
  picture.extent.each([&](uint32_t pixel, Vec2 at) {
    const Vec2 spot = (at + Vec2{0.5F, 0.5F}) * step - Vec2{0.5F, 0.5F};
    const Vec2 corner{maths::floor(spot.x), maths::floor(spot.y)};
    Vec2 along = spot - corner;
    if (is_drawn) along = {maths::round(along.x), maths::round(along.y)};
    Blend land;
    Blend water;
    float forest = 0;
    for (int nth = 0; nth < 4; ++nth) {
      const uint32_t tile = extent.nearest(static_cast<int>(corner.x) + (nth & 1),
                                           static_cast<int>(corner.y) + (nth >> 1));
      const float share =
          ((nth & 1) != 0 ? along.x : 1 - along.x) * (nth >= 2 ? along.y : 1 - along.y);
      (is_water(terrain.biomes[tile]) ? water : land).add(terrain.colors[tile], light[tile], share);
      if (terrain.biomes[tile] == Biome::Forest) forest += share;
    }
    const float wet = smoothstep(0.5F - sharp, 0.5F + sharp, water.weight);
    const float trees = forest > 0 && !is_drawn ? mix(1, canopy(spot * (1 / crown)), forest) : 1;
    const float foam = 0.3F * smoothstep(0, 0.5F, land.weight);
    for (size_t nth = 0; nth < 3; ++nth) {
      picture.pixels[pixel][nth] =
          to_byte(mix(land.channel(nth) * trees * (1 - 0.25F * water.weight),
                      mix(water.channel(nth), 235, foam), wet));
    }
  });
  return picture;
}

void darken_walls(Picture& picture, const Terrain& terrain, const Table& walls) {
  const auto columns = static_cast<size_t>(picture.extent.columns);
  const size_t side = columns / terrain.columns;
  // A map that is dark already takes pale walls.
  size_t light = 0;
  for (const Rgb& color : picture.pixels) light += size_t{color[0]} + color[1] + color[2];
  const int base = light < 150 * picture.pixels.size() ? 120 : 16;
  for (size_t tile = 0; tile < walls.size(); ++tile) {
    if (!maths::holds(from_bits(walls[tile])) || !is_walkable(terrain.biomes[tile])) continue;
    const size_t corner = (tile / terrain.columns * columns + tile % terrain.columns) * side;
    for (size_t nth = 0; nth < side * side; ++nth) {
      for (uint8_t& channel : picture.pixels[corner + nth / side * columns + nth % side])
        channel = static_cast<uint8_t>(base + channel / 4);
    }
  }
}

Picture shaded(const Ground& ground, int zoom, bool is_drawn) {
  Picture picture = shaded(*ground.terrain, zoom, is_drawn);
  if (ground.walls) darken_walls(picture, *ground.terrain, *ground.walls);
  return picture;
}

void mark(Picture& picture, Vec2 centre, float radius, Rgb color) {
  const float rim = std::max(1.2F, 0.22F * radius);
  picture.extent.around(centre, radius + rim + 1, [&](uint32_t pixel, Vec2 spot) {
    const float inside = radius - distance_between(spot, centre) + 0.5F;
    for (size_t nth = 0; nth < 3; ++nth) {
      uint8_t& channel = picture.pixels[pixel][nth];
      channel = to_byte(
          mix(mix(channel, 24, maths::unit(inside + rim)), color[nth], maths::unit(inside)));
    }
  });
}

}  // namespace droves::terrain
