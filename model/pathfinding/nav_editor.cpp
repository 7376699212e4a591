#include "model/pathfinding/nav_editor.h"

#include <algorithm>
#include <utility>

namespace droves::pathfinding {
namespace {

/// Costs stay finite, and no step is lost in the rounding of a path's total.
constexpr float kMostSlowness = 0x1p20F;

uint32_t sectors_along(uint32_t tiles) {
  return (tiles + table::kSectorSide - 1) / table::kSectorSide;
}

Table blank_table(const NavShape& shape) {
  const uint32_t extra = shape.body_width % 2 == 0 && !shape.wraps ? 1 : 0;
  const uint32_t columns = shape.columns + extra;
  const uint32_t rows = shape.rows + extra;
  const uint32_t sectors = shape.has_paths ? sectors_along(columns) * sectors_along(rows) : 0;
  Table words(table::kHeader);
  words[table::kColumns] = columns;
  words[table::kRows] = rows;
  words[table::kWraps] = shape.wraps ? 1 : 0;
  words[table::kBodyWidth] = shape.body_width;
  words[table::kFractionBits] = table::fraction_bits(shape.columns, shape.rows);
  words[table::kSectorColumns] = sectors_along(columns);
  words[table::kSectorCount] = sectors;
  words[table::kSectors] = table::kHeader + columns * rows + sectors * table::kMostComponents;
  words[table::kCosts] = words[table::kSectors] + sectors * table::kSectorWords;
  const uint32_t end = words[table::kCosts] + sectors * table::kCostsPerSector;
  words[table::kPaces] = shape.has_paces ? end : 0;
  words[table::kWidth] = to_bits(shape.width);
  words[table::kHeight] = to_bits(shape.height);
  words[table::kTileWidth] = to_bits(shape.width / static_cast<float>(shape.columns));
  words[table::kTileHeight] = to_bits(shape.height / static_cast<float>(shape.rows));
  words[table::kColumnsPerUnit] = to_bits(static_cast<float>(shape.columns) / shape.width);
  words[table::kRowsPerUnit] = to_bits(static_cast<float>(shape.rows) / shape.height);
  words.reserve(end + (shape.has_paces ? columns * rows : 0));
  words.resize(end);
  if (shape.has_paces) words.resize(end + columns * rows, to_bits(1.0F));
  return words;
}

TileRect grown(TileRect rect, int32_t by) {
  return {rect.first + Tile{-by, -by}, rect.end + Tile{by, by}};
}

/// Whether no tile nearer than `half` is blocked. Clearances go only so far, so a large square is
/// covered with several.
bool is_clear_round(const NavGrid& ground, Tile tile, int32_t half) {
  const int32_t each = std::min<int32_t>(half, table::kMostDistance);
  const int32_t out = half - each;
  for (int32_t y = -out; y < out + 2 * each - 1; y += 2 * each - 1) {
    for (int32_t x = -out; x < out + 2 * each - 1; x += 2 * each - 1) {
      const Tile at = ground.folded(tile + Tile{std::min(x, out), std::min(y, out)});
      if (ground.clearance({std::clamp(at.x, 0, ground.columns - 1),
                            std::clamp(at.y, 0, ground.rows - 1)}) < each)
        return false;
    }
  }
  return true;
}

}  // namespace

uint32_t body_width(float radius, float tile_side) {
  // A body that is a hair too wide, as rounding may make it, still passes.
  return std::clamp(maths::to_count(maths::ceil(2 * radius / tile_side - 0x1p-10F)), 1U,
                    kWidestBody);
}

TileRect rect_of_sector(uint32_t sector, Tile map_size) {
  const uint32_t across = sectors_along(static_cast<uint32_t>(map_size.x));
  const Tile first =
      Tile{static_cast<int32_t>(sector % across), static_cast<int32_t>(sector / across)} *
      table::kSectorSide;
  return {first,
          {std::min(first.x + table::kSectorSide, map_size.x),
           std::min(first.y + table::kSectorSide, map_size.y)}};
}

std::vector<std::pair<uint32_t, uint32_t>> PagedTable::take_changes() {
  // A GPU pays for each upload, so short gaps go along.
  constexpr uint32_t kLongestGap = 16 * kPageWords;
  std::ranges::sort(written_);
  std::vector<std::pair<uint32_t, uint32_t>> ranges;
  for (const uint32_t page : written_) {
    is_written_[page] = 0;
    if (ranges.empty() || page * kPageWords > ranges.back().second + kLongestGap)
      ranges.emplace_back(page * kPageWords, 0);
    ranges.back().second = std::min((page + 1) * kPageWords, static_cast<uint32_t>(words_.size()));
  }
  written_.clear();
  return ranges;
}

void SectorSet::add(const NavGrid& nav, TileRect tiles) {
  const auto next = [](int32_t at, int32_t count) {
    const int32_t tile = within(at, count);
    return at + std::min((tile | (table::kSectorSide - 1)) + 1, count) - tile;
  };
  for (int32_t y = tiles.first.y; y < tiles.end.y; y = next(y, nav.rows)) {
    for (int32_t x = tiles.first.x; x < tiles.end.x; x = next(x, nav.columns)) {
      if (nav.holds(nav.folded({x, y}))) add(nav.sector_of(nav.folded({x, y})));
    }
  }
}

std::vector<uint32_t> SectorSet::take() {
  for (const uint32_t sector : list_) has_[sector] = 0;
  return std::exchange(list_, {});
}

NavEditor::NavEditor(const NavShape& shape) : NavEditor(blank_table(shape)) {
  for (uint32_t sector = 0; sector < nav().sector_count(); ++sector) changed_.add(sector);
}

NavEditor::NavEditor(Table finished)
    : table_(std::move(finished)), changed_(nav().sector_count()) {}

void NavEditor::set_tile(const NavGrid& nav, Tile tile, uint32_t flags, float slowness) {
  const uint32_t index = nav.index_of(tile);
  const uint32_t mask =
      table::kBlocked | table::kOpaque | (nav.body_width() != 1 ? table::kOverWall : 0);
  bool differs = table_.put(table::kHeader + index, (nav.word_at(index) & ~mask) | flags);
  if (nav.has_paces())
    differs |= table_.put(nav.words()[table::kPaces] + index,
                          to_bits((flags & table::kBlocked) != 0 ? 1 : slowness));
  if (differs && nav.sector_count() != 0) changed_.add(nav.sector_of(tile));
}

void NavEditor::set(TileRect tiles, const TileValues& values) {
  const NavGrid grid = nav();
  size_t nth = 0;
  for (int32_t y = tiles.first.y; y < tiles.end.y; ++y) {
    for (int32_t x = tiles.first.x; x < tiles.end.x; ++x, ++nth) {
      const float pace = values.pace.empty() ? 1 : values.pace[nth];
      const bool is_blocked =
          !(pace > 0) || (!values.blocked.empty() && maths::holds(values.blocked[nth]));
      const bool is_opaque = !values.opaque.empty() && maths::holds(values.opaque[nth]);
      set_tile(grid, {x, y}, (is_blocked ? table::kBlocked : 0) | (is_opaque ? table::kOpaque : 0),
               maths::clamped(1 / pace, 1 / kMostSlowness, kMostSlowness));
    }
  }
}

void NavEditor::follow(const NavGrid& ground, uint32_t sector) {
  const NavGrid grid = nav();
  const auto half = static_cast<int32_t>((grid.body_width() + 1) / 2);
  const int32_t back = grid.shift() != 0 ? 1 : 0;
  const TileRect tiles = grown(rect_of_sector(sector, {ground.columns, ground.rows}), half);
  for (int32_t y = tiles.first.y; y < tiles.end.y; ++y) {
    for (int32_t x = tiles.first.x; x < tiles.end.x; ++x) {
      if (!grid.holds(grid.folded({x, y}))) continue;
      bool fits = true;
      float slowness = 0;
      for (const Tile by : {Tile{0, 0}, {-back, 0}, {0, -back}, {-back, -back}}) {
        const Tile under = ground.folded(Tile{x, y} + by);
        if (!ground.holds(under)) continue;
        fits = fits && is_clear_round(ground, under, half);
        slowness = std::max(slowness, ground.slowness(under));
      }
      const uint32_t flags = (fits ? 0 : table::kBlocked) |
                             (ground.is_opaque({x, y}) ? table::kOpaque : 0) |
                             (ground.is_free({x, y}) ? 0 : table::kOverWall);
      set_tile(grid, grid.folded({x, y}), flags, slowness);
    }
  }
}

std::vector<uint32_t> NavEditor::finish() {
  std::vector<uint32_t> changed = changed_.take();
  const NavGrid grid = nav();
  const auto rect = [&](uint32_t sector) {
    return rect_of_sector(sector, {grid.columns, grid.rows});
  };
  for (const uint32_t sector : changed)
    changed_.add(grid, grown(rect(sector), table::kMostDistance));
  for (const uint32_t sector : changed_.take()) measure_distances(table_, sector);

  bool joins_differ = false;
  bool paces_differ = false;
  for (const uint32_t sector : changed) {
    const float slowness = grid.sector(sector).least_slowness();
    joins_differ |= find_components(table_, sector);
    const float now = grid.sector(sector).least_slowness();
    paces_differ |= now != slowness && std::min(now, slowness) <= grid.least_slowness();
    const auto [first, end] = rect(sector);
    changed_.add(grid, {first + Tile{-1, 0}, end + Tile{1, 0}});
    changed_.add(grid, {first + Tile{0, -1}, end + Tile{0, 1}});
  }
  for (const uint32_t sector : changed_.take()) joins_differ |= link_portals(table_, sector);
  if (joins_differ) label_regions();
  if (paces_differ) {
    float least = kMostSlowness;
    for (uint32_t sector = 0; sector < grid.sector_count(); ++sector)
      least = std::min(least, grid.sector(sector).least_slowness());
    table_.put(table::kLeastSlowness, to_bits(least));
  }
  return changed;
}

/// A region's number is that of its lowest component, plus 1.
void NavEditor::label_regions() {
  const NavGrid grid = nav();
  const uint32_t sectors = grid.sector_count();
  const uint32_t across = grid.words()[table::kSectorColumns];
  const auto each_component = [&](auto visit) {
    for (uint32_t sector = 0; sector < sectors; ++sector) {
      for (uint32_t i = 0; i < grid.sector(sector).components(); ++i) visit(i * sectors + sector);
    }
  };
  const auto root_of = [&](uint32_t component) {
    while (parents_[component] != component)
      component = parents_[component] = parents_[parents_[component]];
    return component;
  };
  each_component([&](uint32_t component) {
    if (component >= parents_.size()) parents_.resize(component + sectors);
    parents_[component] = component;
  });
  for (uint32_t sector = 0, column = 0; sector < sectors;
       ++sector, column = column + 1 < across ? column + 1 : 0) {
    const Sector own = grid.sector(sector);
    for (const uint32_t side : {0, 1}) {
      const uint32_t next = side == 0 ? (column + 1 < across ? sector + 1 : sector - column)
                                      : (sector + across < sectors ? sector + across : column);
      for (uint32_t nth = 0; nth < own.portals(side); ++nth) {
        const uint32_t a = root_of(own.component_of_portal(side, nth) * sectors + sector);
        const uint32_t b =
            root_of(grid.sector(next).component_of_portal(side + 2, nth) * sectors + next);
        parents_[std::max(a, b)] = std::min(a, b);
      }
    }
  }
  const uint32_t first = table::kHeader + static_cast<uint32_t>(grid.columns * grid.rows);
  each_component(
      [&](uint32_t component) { table_.put(first + component, root_of(component) + 1); });
}

}  // namespace droves::pathfinding
