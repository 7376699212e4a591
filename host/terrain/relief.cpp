// Steps of the map generator that make the heights and carve the rivers.
#include <optional>
#include <utility>

#include "host/terrain/map_builder.h"

namespace droves::terrain {
namespace {

constexpr float kLowestLand = kSeaLevel + 0.002F;

using RiverPath = std::vector<uint32_t>;

/// Where the tiles round a river's course lie relative to it.
class Valley {
 public:
  /// `levels` has the river's height on each tile of its course.
  Valley(const MapBuilder& map, const RiverPath& course, const Field& levels, float radius)
      : reach_(static_cast<int>(radius) + 2), offsets_{2 * reach_ + 1, 2 * reach_ + 1} {
    const Extent extent = map.extent;
    area = extent.square_round(extent.spot(course.front()), radius);
    for (const uint32_t tile : course) {
      const Rectangle square = extent.square_round(extent.spot(tile), radius);
      area = {std::min(area.left, square.left), std::min(area.top, square.top),
              std::max(area.right, square.right), std::max(area.bottom, square.bottom)};
    }
    const Extent size{area.right - area.left + 1, area.bottom - area.top + 1};
    distances.assign(size.tiles(), maths::infinity());
    parts.resize(size.tiles());
    floors.assign(size.tiles(), 1);
    clearances_.reserve(size.tiles());
    extent.within(area, [&](size_t tile, Vec2) { clearances_.push_back(map.clear_of_home(tile)); });
    offsets_.each([&](uint32_t, Vec2 spot) {
      distances_by_offset_.push_back(distance_between(spot, offsets_.middle()));
      shares_by_offset_.push_back(smoothstep(radius, 0, distances_by_offset_.back()));
    });

    for (uint32_t nth = 0; nth < course.size(); ++nth) {
      const Rectangle square = extent.square_round(extent.spot(course[nth]), radius);
      for (int y = square.top; y <= square.bottom; ++y) {
        add_to_row(size.tile(square.left - area.left, y - area.top),
                   offsets_.tile(square.left - extent.x(course[nth]) + reach_,
                                 y - extent.y(course[nth]) + reach_),
                   std::span(map.heights)
                       .subspan(extent.tile(square.left, y), square.right - square.left + 1),
                   nth, std::max(levels[nth], kLowestLand));
      }
    }
  }

  Rectangle area;
  // For each tile of the area.
  Field distances;        ///< To the course. Infinite outside the valley.
  Tiles<uint32_t> parts;  ///< The first of the course's nearest tiles.
  Field floors;           ///< The height that the valley leaves it.

 private:
  void add_to_row(size_t first, size_t offset, std::span<const float> heights, uint32_t part,
                  float level) {
    for (size_t x = 0; x < heights.size(); ++x) {
      const float distance = distances_by_offset_[offset + x];
      const uint32_t known = parts[first + x];
      parts[first + x] = distance < distances[first + x] ? part : known;
      distances[first + x] = std::min(distances[first + x], distance);
    }
    for (size_t x = 0; x < heights.size(); ++x) {
      const float share = shares_by_offset_[offset + x] * clearances_[first + x];
      floors[first + x] = std::min(floors[first + x], mix(heights[x], level, share));
    }
  }

  int reach_;
  Extent offsets_;  ///< From one tile of the course, which is in its middle.
  Field distances_by_offset_;
  Field shares_by_offset_;
  Field clearances_;
};

class Rivers {
 public:
  explicit Rivers(MapBuilder& map)
      : map_(map),
        extent_(map.extent),
        rng_(map.rng("rivers")),
        bend_(std::max(1.5F, std::min(0.012F * map.span, 0.35F * map.home))) {
    Mask tile_costs(extent_.tiles());
    std::vector<uint32_t> mouths;
    extent_.each([&](uint32_t tile, Vec2 spot) {
      if (is_mouth(tile, spot)) {
        bool coast = map.biomes[tile] != Biome::Sea;
        extent_.beside(tile, spot, [&](uint32_t next) { coast |= map.biomes[next] != Biome::Sea; });
        if (coast) mouths.push_back(tile);
        return;
      }
      if (map.lift[tile] >= kMountainLift) return;
      const float shy = smoothstep(1.5F * map.home + 2 * bend_ + 2, map.home, map.from_start[tile]);
      const float toll =
          5 + 60 * (map.heights[tile] - kSeaLevel) + 1.5F * map.detail_noise[tile] + 80 * shy;
      tile_costs[tile] = map.biomes[tile] == Biome::Lake
                             ? 1
                             : static_cast<uint8_t>(std::clamp(toll, 1.0F, 120.0F));
    });
    down_ = walk(extent_, tile_costs, mouths);
  }

  /// False if this try found no way down.
  bool add() {
    const uint32_t source = choose_source();
    if (source == WalkDistances::kNever) return false;
    tried_.push_back(extent_.spot(source));
    const RiverPath course = tiles_along(meandering(way_down(source)));
    if (static_cast<float>(course.size()) < std::max(5.0F, 3 * bend_)) return false;
    const std::optional<Field> levels = levels_of(course);
    if (!levels) return false;
    carve(course, *levels);
    for (size_t nth = 0; nth < course.size(); nth += 1 + course.size() / 8)
      tried_.push_back(extent_.spot(course[nth]));
    map_.rivers.push_back(course);
    return true;
  }

 private:
  bool is_mouth(uint32_t tile, Vec2 spot) const {
    return map_.recipe.layout == Layout::Inland ? extent_.to_edge(spot) == 0
                                                : map_.biomes[tile] == Biome::Sea;
  }
  bool is_river(uint32_t tile) const {
    return map_.biomes[tile] == Biome::River || map_.biomes[tile] == Biome::Ford;
  }

  /// At the foot of a mountain if there is one, far from the sea and from other rivers.
  uint32_t choose_source() {
    return best_of(rng_, extent_, 1500, [&](uint32_t tile) {
      if (map_.biomes[tile] != Biome::Meadow || !down_.reaches(tile) ||
          map_.lift[tile] > kMountainLift || map_.from_start[tile] < 1.5F * map_.home + 2)
        return 0.0F;
      const Vec2 spot = extent_.spot(tile);
      float alone = 0.15F * map_.span;
      for (const Vec2 other : tried_) alone = std::min(alone, distance_between(spot, other));
      const float inland = std::min(map_.from_sea[tile], extent_.to_edge(spot));
      return alone * alone * inland * (map_.lift[tile] > 1.4F * kHillLift ? 100.0F : 1.0F);
    });
  }

  std::vector<Vec2> way_down(uint32_t tile) const {
    std::vector<Vec2> way{extent_.spot(tile)};
    while (down_.cost[tile] > 0) {
      const int x = extent_.x(tile);
      const int y = extent_.y(tile);
      for (int nth = 0; nth < 9; ++nth) {
        const uint32_t next = extent_.nearest(x + nth % 3 - 1, y + nth / 3 - 1);
        if (down_.cost[next] < down_.cost[tile]) tile = next;
      }
      way.push_back(extent_.spot(tile));
    }
    return way;
  }

  /// Smooths the way, and swings it from side to side. Its ends stay where they are.
  std::vector<Vec2> meandering(const std::vector<Vec2>& way) {
    const int last = static_cast<int>(way.size()) - 1;
    const int window = static_cast<int>(1.5F * bend_);
    std::vector<Vec2> smooth;
    for (int nth = 0; nth <= last; ++nth) {
      const int reach = std::min({window, nth, last - nth});
      Vec2 sum;
      for (int other = nth - reach; other <= nth + reach; ++other) sum = sum + way[other];
      smooth.push_back(sum * (1 / static_cast<float>(2 * reach + 1)));
    }
    std::vector<Vec2> swung;
    const float slow = rng_.angle();
    const float fast = rng_.angle();
    for (int nth = 0; nth <= last; ++nth) {
      const Vec2 along = smooth[std::min(nth + window, last)] - smooth[std::max(nth - window, 0)];
      const float t = static_cast<float>(nth) / bend_;
      const float wave = 0.9F * maths::sin(0.55F * t + slow) +
                         0.7F * maths::sin(1.35F * t + fast + maths::sin(0.4F * t));
      const float swing = bend_ * wave * smoothstep(0, 3 * bend_, static_cast<float>(nth)) *
                          smoothstep(0, 1.5F * bend_, static_cast<float>(last - nth));
      swung.push_back(smooth[nth] +
                      Vec2{-along.y, along.x} * (swing / std::max(along.length(), 1.0F)));
    }
    return swung;
  }

  /// Tiles that share sides, without loops, as far as the sea or another river.
  RiverPath tiles_along(const std::vector<Vec2>& way) const {
    RiverPath course{extent_.nearest(way.front())};
    for (const Vec2 spot : way) {
      for (const uint32_t goal = extent_.nearest(spot); course.back() != goal;) {
        const int x = extent_.x(course.back());
        const int y = extent_.y(course.back());
        const int dx = extent_.x(goal) - x;
        const int dy = extent_.y(goal) - y;
        const uint32_t next = dx * dx > dy * dy ? extent_.tile(x + (dx > 0 ? 1 : -1), y)
                                                : extent_.tile(x, y + (dy > 0 ? 1 : -1));
        course.erase(std::ranges::find(course, next), course.end());
        course.push_back(next);
        if (is_mouth(next, extent_.spot(next)) || is_river(next)) return course;
      }
    }
    return course;
  }

  /// Never rising. Water that is there already keeps its level, which may make that impossible.
  std::optional<Field> levels_of(const RiverPath& course) const {
    Field levels;
    float lowest = 1;
    for (const uint32_t tile : course) {
      if (map_.from_start[tile] < 1.2F * map_.home + 2.5F) return std::nullopt;
      const bool fixed = map_.biomes[tile] != Biome::Meadow;
      lowest = fixed ? map_.heights[tile]
                     : std::max(std::min(lowest, map_.heights[tile] - 0.004F), kLowestLand);
      levels.push_back(lowest);
    }
    for (size_t nth = course.size() - 1; nth-- > 0;) {
      if (levels[nth] >= levels[nth + 1]) continue;
      const bool fixed = map_.biomes[course[nth]] != Biome::Meadow;
      if (fixed || levels[nth + 1] > map_.heights[course[nth]] + 0.01F) return std::nullopt;
      levels[nth] = levels[nth + 1];
    }
    return levels;
  }

  /// Cuts the bed, which widens downstream, with its valley and its fords.
  void carve(const RiverPath& course, const Field& levels) {
    const Valley valley(map_, course, levels, 2 * bend_);
    const auto length = static_cast<uint32_t>(course.size());
    const uint32_t ford = 3 + maths::to_count(0.006F * map_.span);
    const uint32_t stretch = length / (1 + length / (4 * ford + maths::to_count(7 * bend_)));
    size_t next = 0;
    extent_.within(valley.area, [&](size_t tile, Vec2) {
      const size_t at = next++;
      if (map_.biomes[tile] != Biome::Meadow) return;
      const uint32_t nth = valley.parts[at];
      const float grown = maths::unit(static_cast<float>(nth) / (0.3F * map_.span));
      const float half = bend_ * mix(0.1F, 0.36F, grown);
      float& height = map_.heights[tile];
      if (valley.distances[at] <= half) {
        const bool shallow = (nth + stretch / 2) % stretch < ford && length > 3 * ford;
        map_.biomes[tile] = shallow ? Biome::Ford : Biome::River;
        height = std::max(levels[nth], kLowestLand);
      } else {
        height = std::min(height, valley.floors[at]);
      }
    });
  }

  MapBuilder& map_;
  Extent extent_;
  Rng rng_;
  float bend_;  ///< How far a river swings to each side.
  WalkDistances down_;
  std::vector<Vec2> tried_;
};

}  // namespace

void level_lakes(MapBuilder& map, Mask waiting) {
  const Extent extent = map.extent;
  const float bank = std::max(2.0F, 0.022F * map.span);
  const Field from_lake = distance_transform(extent, waiting, bank);
  std::vector<uint32_t> tiles;
  Field levels(extent.tiles());
  for (uint32_t first = 0; first < waiting.size(); ++first) {
    if (!waiting[first]) continue;
    const size_t begin = tiles.size();
    float level = 1;
    waiting[first] = 0;
    tiles.push_back(first);
    for (size_t nth = begin; nth < tiles.size(); ++nth) {
      level = std::min(level, map.heights[tiles[nth]]);
      extent.beside(tiles[nth], [&](uint32_t next) {
        if (std::exchange(waiting[next], 0)) tiles.push_back(next);
      });
    }
    for (size_t nth = begin; nth < tiles.size(); ++nth)
      map.heights[tiles[nth]] = levels[tiles[nth]] = std::max(level - 0.002F, kLowestLand);
  }
  for (size_t nth = 0; nth < tiles.size(); ++nth) {
    const float level = levels[tiles[nth]];
    extent.beside(tiles[nth], [&](uint32_t next) {
      if (levels[next] > 0 || from_lake[next] > bank || map.biomes[next] != Biome::Meadow) return;
      levels[next] = level;
      tiles.push_back(next);
      float& height = map.heights[next];
      const float share = smoothstep(bank, 0, from_lake[next]) * map.clear_of_home(next);
      if (height > level) height = mix(height, level, share);
    });
  }
}

void raise_heights(MapBuilder& map) {
  const Extent extent = map.extent;
  const float roughness = map.recipe.roughness;
  map.from_sea = distance_transform(extent, map.where(Biome::Sea));
  const Field offshore = distance_transform(extent, map.where_not(Biome::Sea));
  const Field rolling = map.noise("heights", 0.11F * map.span, 0.4F + 0.22F * roughness);
  extent.each([&](uint32_t tile, Vec2) {
    if (map.biomes[tile] == Biome::Sea) {
      const float out =
          offshore[tile] / (0.045F * map.span) * std::max(1 + 0.25F * rolling[tile], 0.3F);
      map.heights[tile] = (kSeaLevel - 0.002F) / (1 + out);
      return;
    }
    const float in = map.from_sea[tile] / map.span;
    const float swell = std::max(1 + 0.36F * rolling[tile], 0.0F);
    const float hills = (0.01F + 0.05F * roughness) * swell * swell;
    // Bumps die away towards the sea, which leaves beaches.
    const float lowland = 0.1F * in / (in + 0.12F) + hills * smoothstep(0.004F, 0.06F, in);
    map.heights[tile] = std::min(kLowestLand + lowland + 0.56F * map.lift[tile], 1.0F);
  });
  level_lakes(map, map.where(Biome::Lake));
}

void run_rivers(MapBuilder& map) {
  const uint32_t wanted = map.recipe.rivers;
  if (wanted == 0) return;
  Rivers rivers(map);
  for (uint32_t tries = 0; tries < 4 * wanted + 4 && map.rivers.size() < wanted; ++tries)
    rivers.add();
}

}  // namespace droves::terrain
