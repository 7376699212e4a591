#include "host/terrain/fields.h"

namespace droves::terrain {
namespace {

/// Halves the spacing along the rows, and swaps rows for columns. A midpoint lies on the cubic
/// through four points, since a plain mean leaves creases that shading shows. So the outermost
/// points are lost.
Field halve_and_turn(Extent& extent, const Field& field) {
  const Extent turned{extent.rows, 2 * extent.columns - 5};
  Field result(turned.tiles());
  for (int x = 1; x + 1 < extent.columns; ++x) {
    for (int y = 0; y < extent.rows; ++y) {
      const float* at = &field[extent.tile(x, y)];
      result[turned.tile(y, 2 * x - 2)] = at[0];
      if (x + 2 < extent.columns)
        result[turned.tile(y, 2 * x - 1)] = (9 * (at[0] + at[1]) - (at[-1] + at[2])) / 16;
    }
  }
  extent = turned;
  return result;
}

/// One row of Meijster's transform: `heights` are the distances within each column.
void distances_in_row(std::span<const int> heights, std::vector<int>& sites,
                      std::vector<int>& begins, float* result) {
  const int size = static_cast<int>(heights.size());
  const auto squared = [&](int x, int site) {
    return (x - site) * (x - site) + heights[site] * heights[site];
  };
  int last = 0;
  sites[0] = begins[0] = 0;
  for (int x = 1; x < size; ++x) {
    while (last >= 0 && squared(begins[last], sites[last]) > squared(begins[last], x)) --last;
    if (last < 0) {
      sites[last = 0] = x;
      continue;
    }
    const int begin = 1 + (squared(0, x) - squared(0, sites[last])) / (2 * (x - sites[last]));
    if (begin >= size) continue;
    sites[++last] = x;
    begins[last] = begin;
  }
  for (int x = size - 1; x >= 0; --x) {
    result[x] = maths::sqrt(static_cast<float>(squared(x, sites[last])));
    if (x == begins[last]) --last;
  }
}

}  // namespace

Field fractal_noise(Extent extent, const Rng& rng, float wavelength, float persistence) {
  wavelength = std::max(wavelength, 1.0F);
  float spacing = wavelength;
  const auto points = [&](int tiles) {
    return static_cast<int>(static_cast<float>(tiles) / wavelength) + 7;
  };
  Extent lattice{points(extent.columns), points(extent.rows)};
  Field values(lattice.tiles());
  float height = 1;
  float variance = 0;
  for (uint32_t level = 0;; ++level) {
    const uint64_t key = draws::mix(rng.key() + level);
    for (uint32_t point = 0; point < values.size(); ++point)
      values[point] += height * (2 * draws::uniform(draws::bits(key, point)) - 1);
    variance += height * height / 4;
    if (spacing < 2) break;
    values = halve_and_turn(lattice, values);
    values = halve_and_turn(lattice, values);
    spacing /= 2;
    height *= persistence;
  }
  Field field(extent.tiles());
  const float scale = 1 / maths::sqrt(variance);
  const float step = 1 / spacing;
  extent.each([&](uint32_t tile, Vec2 spot) {
    field[tile] = scale * sample(lattice, values, spot * step);
  });
  return field;
}

Field distance_transform(Extent extent, const Mask& mask) {
  const auto stride = static_cast<uint32_t>(extent.columns);
  const int far = extent.columns + extent.rows + 1;
  std::vector<int> upright(extent.tiles());
  for (uint32_t tile = 0; tile < upright.size(); ++tile)
    upright[tile] = mask[tile]      ? 0
                    : tile < stride ? far
                                    : std::min(upright[tile - stride] + 1, far);
  for (uint32_t tile = extent.tiles() - stride; tile-- > 0;)
    upright[tile] = std::min(upright[tile], upright[tile + stride] + 1);

  Field field(extent.tiles());
  std::vector<int> sites(stride);
  std::vector<int> begins(stride);
  for (uint32_t first = 0; first < field.size(); first += stride)
    distances_in_row(std::span(upright).subspan(first, stride), sites, begins, &field[first]);
  return field;
}

Mask flood_fill(Extent extent, const Mask& open, std::vector<uint32_t> from) {
  Mask joined(extent.tiles());
  std::erase_if(from, [&](uint32_t tile) { return !open[tile]; });
  for (const uint32_t tile : from) joined[tile] = 1;
  while (!from.empty()) {
    const uint32_t tile = from.back();
    from.pop_back();
    extent.beside(tile, [&](uint32_t next) {
      if (!open[next] || joined[next]) return;
      joined[next] = 1;
      from.push_back(next);
    });
  }
  return joined;
}

// Dial's algorithm: costs are small whole numbers, so a ring of lists stands in for a heap.
WalkDistances walk(Extent extent, const Mask& tile_costs, std::span<const uint32_t> sources) {
  WalkDistances walks{std::vector(extent.tiles(), WalkDistances::kNever),
                      std::vector(extent.tiles(), WalkDistances::kNever)};
  uint32_t ring = 32;
  for (const uint32_t most = std::ranges::max(tile_costs) * WalkDistances::kDiagonal; ring <= most;)
    ring *= 2;
  std::vector<std::vector<uint32_t>> due(ring);
  size_t waiting = 0;
  const auto offer = [&](uint32_t tile, uint32_t cost, uint32_t source) {
    if (cost == walks.cost[tile]) walks.source[tile] = std::min(walks.source[tile], source);
    if (cost >= walks.cost[tile]) return;
    walks.cost[tile] = cost;
    walks.source[tile] = source;
    due[cost & (ring - 1)].push_back(tile);
    ++waiting;
  };
  for (uint32_t source = 0; source < sources.size(); ++source) offer(sources[source], 0, source);

  const auto stride = static_cast<uint32_t>(extent.columns);
  for (uint32_t cost = 0; waiting > 0; ++cost) {
    std::vector<uint32_t>& tiles = due[cost & (ring - 1)];
    for (const uint32_t tile : tiles) {
      if (walks.cost[tile] != cost) continue;
      const auto step = [&](bool inside, uint32_t to, uint32_t length) {
        if (!inside || !tile_costs[to]) return false;
        offer(to, cost + length * tile_costs[to], walks.source[tile]);
        return true;
      };
      const uint32_t column = tile % stride;
      const bool left = step(column > 0, tile - 1, WalkDistances::kStraight);
      const bool right = step(column + 1 < stride, tile + 1, WalkDistances::kStraight);
      const bool up = step(tile >= stride, tile - stride, WalkDistances::kStraight);
      const bool down =
          step(tile + stride < extent.tiles(), tile + stride, WalkDistances::kStraight);
      step(left && up, tile - stride - 1, WalkDistances::kDiagonal);
      step(right && up, tile - stride + 1, WalkDistances::kDiagonal);
      step(left && down, tile + stride - 1, WalkDistances::kDiagonal);
      step(right && down, tile + stride + 1, WalkDistances::kDiagonal);
    }
    waiting -= tiles.size();
    tiles.clear();
  }
  return walks;
}

}  // namespace droves::terrain
