// Works out one sector's part of a navigation table from the tiles in it and round it.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "model/pathfinding/nav_editor.h"
#include "model/pathfinding/search.h"

namespace droves::pathfinding {
namespace {

constexpr int32_t kSide = table::kSectorSide;

/// One sector of a table that is being edited.
struct SectorView {
  SectorView(PagedTable& paged, uint32_t number)
      : table(paged),
        nav(paged.words().data()),
        sector(number),
        rect(rect_of_sector(number, {nav.columns, nav.rows})),
        size(rect.end + rect.first * -1) {}

  /// These take a tile counted from the sector's first.
  uint32_t index_of(Tile tile) const { return nav.index_of(rect.first + tile); }
  uint32_t word(Tile tile) const { return nav.word_at(index_of(tile)); }
  void put_bits(Tile tile, uint32_t mask, uint32_t bits) const {
    table.put(table::kHeader + index_of(tile), (word(tile) & ~mask) | bits);
  }

  bool put_field(uint32_t field, uint32_t word) const {
    return table.put(nav.words()[table::kSectors] + sector * table::kSectorWords + field, word);
  }

  PagedTable& table;
  NavGrid nav;
  uint32_t sector;
  TileRect rect;
  Tile size;
};

constexpr int32_t kRim = table::kMostDistance - 1;

/// In a `Bitmap`.
size_t row_of(int32_t y) { return static_cast<uint32_t>(y + kRim); }
/// A bit for each tile of a sector and of the rim round it.
using Bitmap = std::array<uint32_t, kSide + 2 * kRim>;

/// The Chebyshev distance from each tile to the nearest set bit, as three planes of bits.
std::array<Bitmap, 3> distances_to(Bitmap reached) {
  std::array<Bitmap, 3> planes = {};
  for (uint32_t distance = 0; distance < table::kMostDistance; ++distance) {
    Bitmap wider = {};
    for (size_t y = 0; y < reached.size(); ++y) {
      uint32_t carry = ~reached[y];
      for (Bitmap& plane : planes) carry &= ~(plane[y] ^= carry);
      wider[y] = reached[y] | reached[y] << 1U | reached[y] >> 1U;
    }
    for (size_t y = 1; y + 1 < reached.size(); ++y)
      reached[y] = wider[y - 1] | wider[y] | wider[y + 1];
  }
  return planes;
}

struct Portal {
  Tile tile;  ///< From the sector's first.
  float crossing;
};

/// Each opening in a side is cut into pieces, and each piece has a portal where it is quickest to
/// cross. The sector on the other side finds the same ones. Returns their places, four bits each.
uint32_t find_portals(const SectorView& view, uint32_t side, std::vector<Portal>& portals) {
  constexpr int32_t kLongestPiece = 8;
  const NavGrid& nav = view.nav;
  const int32_t tiles = side % 2 == 0 ? view.size.y : view.size.x;
  std::array<float, kSide + 1> crossings = {};  // 0 where it is shut.
  for (int32_t place = 0; place < tiles; ++place) {
    const Tile own = nav.on_side(view.rect.first, side, place);
    const Tile next = nav.folded(own + straight(side));
    if (nav.is_free(own) && nav.is_free(next))
      crossings[static_cast<size_t>(place)] = 0.5F * (nav.slowness(own) + nav.slowness(next));
  }
  const auto crossing = [&](int32_t place) { return crossings[static_cast<size_t>(place)]; };
  uint32_t places = 0;
  uint32_t count = 0;
  for (int32_t first = 0, end = 0; first < tiles; first = end + 1) {
    for (end = first; crossing(end) != 0;) ++end;
    const int32_t pieces = (end - first + kLongestPiece - 1) / kLongestPiece;
    for (int32_t piece = 0; piece < pieces; ++piece) {
      const int32_t low = first + (end - first) * piece / pieces;
      const int32_t high = first + (end - first) * (piece + 1) / pieces - 1;
      // Ground that is only a little quicker is not worth leaving the middle for.
      const auto score = [&](int32_t place) {
        return crossing(place) *
               (1 + 0.04F * static_cast<float>(magnitude(2 * place - low - high)));
      };
      int32_t best = low;
      for (int32_t place = low; place <= high; ++place)
        best = score(place) < score(best) ? place : best;
      places |= static_cast<uint32_t>(best) << 4 * count++;
      portals.push_back(
          {nav.on_side(view.rect.first, side, best) + view.rect.first * -1, crossing(best)});
    }
  }
  return places;
}

/// The least costs from several portals at once to every tile of a sector. It sweeps the sector to
/// and fro until nothing changes, with a SIMD lane for each portal.
class CostSweeps {
 public:
  static constexpr size_t kLanes = 8;

  explicit CostSweeps(const SectorView& view) {
    halves_.fill(maths::infinity());
    for (int32_t y = 0; y < view.size.y; ++y) {
      for (int32_t x = 0; x < view.size.x; ++x) {
        if ((view.word({x, y}) & table::kBlocked) == 0)
          halves_[cell({x, y})] = 0.5F * view.nav.slowness_at(view.index_of({x, y}));
      }
    }
    for (size_t at = kStride; at + kStride + 1 < kCells; ++at) {
      const float square =
          halves_[at] + halves_[at + 1] + halves_[at + kStride] + halves_[at + kStride + 1];
      diagonals_[at] = maths::is_finite(square) ? kDiagonal : maths::infinity();
    }
  }

  void run(std::span<const Portal> sources) {
    for (Lanes& lanes : costs_) lanes.fill(maths::infinity());
    for (size_t lane = 0; lane < sources.size(); ++lane) costs_[cell(sources[lane].tile)][lane] = 0;
    sweep<1>();
    while (sweep<-1>() && sweep<1>()) {
    }
  }

  float cost(size_t lane, Tile tile) const { return costs_[cell(tile)][lane]; }

 private:
  using Lanes = std::array<float, kLanes>;
  /// With a rim of blocked cells.
  static constexpr size_t kStride = kSide + 1;
  static constexpr size_t kCells = kStride * (kSide + 2) + 2;

  static size_t cell(Tile tile) {
    return static_cast<size_t>(tile.y + 1) * kStride + static_cast<size_t>(tile.x + 1);
  }

  /// Each cell takes in the four that come before it. Returns whether any cost fell.
  template <int kSign>
  bool sweep() {
    constexpr size_t kFirst = kStride + 1;
    constexpr size_t kLast = kStride * (kSide + 1) - 1;
    constexpr auto kBack = static_cast<size_t>(-kSign);
    std::array<uint32_t, kLanes> changes = {};
    for (size_t i = 0; i <= kLast - kFirst; ++i) {
      const size_t at = kSign > 0 ? kFirst + i : kLast - i;
      const float own = halves_[at];
      if (!maths::is_finite(own)) continue;
      const size_t beside = at + kBack;
      const size_t above = at + kBack * kStride;
      const size_t row = std::min(at, above);
      const float to_beside = own + halves_[beside];
      const float to_above = own + halves_[above];
      const float to_left = (own + halves_[above - 1]) * diagonals_[row - 1];
      const float to_right = (own + halves_[above + 1]) * diagonals_[row];
      Lanes least;
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const float known = costs_[at][lane];
        const float from_row = std::min(
            std::min(known, costs_[above][lane] + to_above),
            std::min(costs_[above - 1][lane] + to_left, costs_[above + 1][lane] + to_right));
        least[lane] = std::min(from_row, costs_[beside][lane] + to_beside);
        changes[lane] |= to_bits(least[lane]) ^ to_bits(known);
      }
      costs_[at] = least;
    }
    return changes != std::array<uint32_t, kLanes>{};
  }

  std::array<float, kCells> halves_ = {};  ///< Of each cell's slowness.
  /// The length of a diagonal in the square of four cells that each begins, if they are all free.
  std::array<float, kCells> diagonals_ = filled(maths::infinity());
  std::array<Lanes, kCells> costs_ = {};

  static std::array<float, kCells> filled(float value) {
    std::array<float, kCells> values = {};
    values.fill(value);
    return values;
  }
};

/// Whether all its tiles are free, and have one pace.
bool is_uniform(const SectorView& view) {
  const float first = view.nav.slowness_at(view.index_of({}));
  for (int32_t y = 0; y < view.size.y; ++y) {
    for (int32_t x = 0; x < view.size.x; ++x) {
      if ((view.word({x, y}) & table::kBlocked) != 0 ||
          view.nav.slowness_at(view.index_of({x, y})) != first)
        return false;
    }
  }
  return true;
}

void store_costs(const SectorView& view, std::span<const Portal> portals) {
  const uint32_t first = view.nav.words()[table::kCosts] + view.sector * table::kCostsPerSector;
  const auto put = [&](size_t a, size_t b, float cost) {
    view.table.put(first + table::cost_index(static_cast<uint32_t>(a), static_cast<uint32_t>(b)),
                   to_bits(cost));
  };
  for (size_t i = 0; i < portals.size(); ++i) put(i, i, portals[i].crossing);
  if (portals.size() < 2) return;
  if (is_uniform(view)) {
    for (size_t b = 1; b < portals.size(); ++b) {
      for (size_t a = 0; a < b; ++a)
        put(a, b,
            octile(portals[b].tile + portals[a].tile * -1) * view.nav.slowness(view.rect.first));
    }
    return;
  }
  CostSweeps sweeps(view);
  for (size_t batch = 0; batch + 1 < portals.size(); batch += CostSweeps::kLanes) {
    const size_t lanes = std::min(CostSweeps::kLanes, portals.size() - 1 - batch);
    sweeps.run(portals.subspan(batch, lanes));
    for (size_t lane = 0; lane < lanes; ++lane) {
      for (size_t b = batch + lane + 1; b < portals.size(); ++b)
        put(batch + lane, b, sweeps.cost(lane, portals[b].tile));
    }
  }
}

/// Removes from `open` the tiles that are connected to its first, and returns them.
std::array<uint32_t, kSide + 2> take_component(std::array<uint32_t, kSide + 2>& open, size_t row) {
  std::array<uint32_t, kSide + 2> taken = {};
  taken[row] = open[row] & (0U - open[row]);
  const auto spread = [&](size_t y) {
    uint32_t bits = (taken[y] | taken[y - 1] | taken[y + 1]) & open[y];
    for (uint32_t last = 0; bits != last; bits = (bits | bits << 1U | bits >> 1U) & open[y])
      last = bits;
    return std::exchange(taken[y], bits) != bits;
  };
  for (bool grows = true; grows;) {
    grows = false;
    for (size_t y = row; y <= kSide; ++y) grows |= spread(y);
    for (size_t y = kSide; grows && y >= row; --y) spread(y);
  }
  for (size_t y = row; y <= kSide; ++y) open[y] &= ~taken[y];
  return taken;
}

}  // namespace

void measure_distances(PagedTable& table, uint32_t sector) {
  const SectorView view(table, sector);
  Bitmap blocked = {};
  Bitmap water = {};
  for (int32_t y = -kRim; y < view.size.y + kRim; ++y) {
    for (int32_t x = -kRim; x < view.size.x + kRim; ++x) {
      const Tile tile = view.nav.folded(view.rect.first + Tile{x, y});
      const uint32_t word = view.nav.holds(tile) ? view.nav.word_at(view.nav.index_of(tile)) : 0;
      blocked[row_of(y)] |= word >> 31U << (x + kRim);
      water[row_of(y)] |= (word & ~(word << 1U)) >> 31U << (x + kRim);
    }
  }
  const uint32_t mask = (view.nav.body_width() == 1 ? 0x3fU : 7U) << table::kClearanceShift;
  const std::array<Bitmap, 3> clearances = distances_to(blocked);
  const std::array<Bitmap, 3> shores = distances_to(water);
  for (int32_t y = 0; y < view.size.y; ++y) {
    const auto row = row_of(y);
    for (int32_t x = 0; x < view.size.x; ++x) {
      uint32_t bits = 0;
      for (uint32_t plane = 0; plane < 3; ++plane) {
        bits |= (clearances[plane][row] >> (x + kRim) & 1U) << (table::kClearanceShift + plane) |
                (shores[plane][row] >> (x + kRim) & 1U) << (table::kShoreShift + plane);
      }
      view.put_bits({x, y}, mask, bits & mask);
    }
  }
}

bool find_components(PagedTable& table, uint32_t sector) {
  const SectorView view(table, sector);
  std::array<uint32_t, kSide + 2> open = {};
  float least = maths::infinity();
  uint32_t checksum = 0;
  for (int32_t y = 0; y < view.size.y; ++y) {
    for (int32_t x = 0; x < view.size.x; ++x) {
      const bool is_free = (view.word({x, y}) & table::kBlocked) == 0;
      const float slowness =
          is_free ? view.nav.slowness_at(view.index_of({x, y})) : maths::infinity();
      open[static_cast<size_t>(y) + 1] |= (is_free ? 1U : 0U) << x;
      least = std::min(least, slowness);
      // Its exponent and one bit more, so that small changes of pace make nobody plan again.
      checksum = (std::rotl(checksum, 5) ^ to_bits(slowness) >> 22U) * 0x9e3779b1U;
      if (!is_free) view.put_bits({x, y}, table::kComponentMask, 0);
    }
  }
  uint32_t count = 0;
  for (size_t row = 1; row <= kSide; ++row) {
    for (; open[row] != 0; ++count) {
      const std::array<uint32_t, kSide + 2> taken = take_component(open, row);
      for (size_t y = row; y <= kSide; ++y) {
        for (uint32_t bits = taken[y]; bits != 0; bits &= bits - 1)
          view.put_bits({std::countr_zero(bits), static_cast<int32_t>(y - 1)},
                        table::kComponentMask, count * view.nav.sector_count() + sector);
      }
    }
  }
  view.put_field(table::kSlowness, to_bits(least));
  view.put_field(table::kChecksum, checksum);
  return view.put_field(table::kComponents, count);
}

bool link_portals(PagedTable& table, uint32_t sector) {
  const SectorView view(table, sector);
  std::vector<Portal> portals;
  portals.reserve(table::kMostPortals);
  uint32_t counts = 0;
  bool differs = false;
  for (uint32_t side = 0; side < 4; ++side) {
    const size_t first = portals.size();
    view.put_field(table::kPortalPlaces + side, find_portals(view, side, portals));
    counts |= static_cast<uint32_t>(portals.size() - first) << 8 * side;
    uint64_t components = 0;
    for (size_t nth = first; nth < portals.size(); ++nth)
      components |=
          uint64_t{(view.word(portals[nth].tile) & table::kComponentMask) / view.nav.sector_count()}
          << 8 * (nth - first);
    differs |= view.put_field(table::kPortalComponents + 2 * side, low_word(components));
    differs |= view.put_field(table::kPortalComponents + 2 * side + 1, high_word(components));
  }
  store_costs(view, portals);
  return view.put_field(table::kPortalCounts, counts) || differs;
}

}  // namespace droves::pathfinding
