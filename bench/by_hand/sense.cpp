// Neighbours in a band sense together: each is a lane, and candidates are shown to all at once.
#include <cmath>

#include "bench/by_hand/world.h"

namespace by_hand {
namespace {

constexpr float kPreyRatio = 1.2F;

/// The nearest so far, for each lane. A tie goes to the lowest id.
class Nearest {
 public:
  explicit Nearest(Floats within) : best_(std::bit_cast<Ints>(within * within)) {}

  /// No comparison here waits for the last candidate's, so several candidates are in flight at
  /// once.
  void offer(Ints passes, Floats squared_distance, int32_t id, Ints row) {
    const Ints bits = passes ? std::bit_cast<Ints>(squared_distance) : all(INT32_MAX);
    const Ints if_tied = bits == best_ ? min(id_, all(id)) : id_;
    id_ = bits < best_ ? all(id) : if_tied;
    best_ = min(best_, bits);
    row_ = id_ == id ? row : row_;
  }

  /// Writes no further than `count`, since the next band may be another thread's.
  void save(const Finds& finds, int first, int count) const {
    store_first(count, finds.row.from(first), row_);
    store_first(count, finds.squared_distance.from(first), std::bit_cast<Floats>(best_));
  }

 private:
  template <class Value, class Vector>
  static void store_first(int count, Value* to, Vector v) {
    if (count == kLanes) return store(to, v);
    for (int lane = 0; lane < count; ++lane) to[lane] = v[lane];
  }

  Ints best_;  ///< A squared distance: floats that are not negative rank as their bits do.
  Ints id_ = all(INT32_MAX);
  Ints row_ = all(kNobody);
};

/// Bands or cells, with both ends included. They may run over the seam on either side.
struct Span {
  int first;
  int last;
};

struct Group {
  Floats x;
  Floats y;
  Span bands;
  Span cells;
};

Span span_of(Floats centre, Floats radius, int count, float per_unit) {
  return {static_cast<int>(std::floor(least(centre - radius, count) * per_unit)),
          static_cast<int>(-least(-centre - radius, count) * per_unit)};
}

Group group_at(const World& world, int first, int count) {
  const Torus& torus = world.torus;
  const Floats x = load(world.blobs[kX].from(first));
  const Floats y = load(world.blobs[kY].from(first));
  const float rounding = torus.side * 0x1p-22F;
  const Floats radius = load(world.blobs[kSense].from(first)) + rounding;
  return {x, y, span_of(y, radius, count, torus.bands_per_unit),
          span_of(x, radius, count, torus.cells_per_unit)};
}

/// How many times round the torus a band or cell lies: -1, 0 or 1.
int lap_of(int place, int places) { return place < 0 ? -1 : (place < places ? 0 : 1); }

/// Calls `visit(row, row in every lane, squared distances)` for each agent in the group's cells.
template <class Visit>
void scan(const Torus& torus, const Herd& herd, const Group& group, Visit visit) {
  const float* xs = herd[kX].from(0);
  const float* ys = herd[kY].from(0);
  const Span laps = {lap_of(group.cells.first, torus.cells), lap_of(group.cells.last, torus.cells)};
  for (int band = group.bands.first; band <= group.bands.last; ++band) {
    const int band_lap = lap_of(band, torus.bands);
    const int* starts = herd.cell_starts(band - band_lap * torus.bands);
    const Floats y = group.y - static_cast<float>(band_lap) * torus.side;
    for (int lap = laps.first; lap <= laps.last; ++lap) {
      const Floats x = group.x - static_cast<float>(lap) * torus.side;
      const int begin = starts[std::max(group.cells.first - lap * torus.cells, 0)];
      const int end = starts[std::min(group.cells.last - lap * torus.cells + 1, torus.cells)];
      Ints rows = all(begin);
      for (int row = begin; row < end; ++row, rows += 1) {
        const Floats dx = xs[row] - x;
        const Floats dy = ys[row] - y;
        visit(row, rows, dx * dx + dy * dy);
      }
    }
  }
}

void sense_together(const World& world, int first, int count) {
  const Group group = group_at(world, first, count);
  const Floats within = load(world.blobs[kSense].from(first));

  Nearest meal(within);
  scan(world.torus, world.food, group, [&](int row, Ints rows, Floats squared_distance) {
    meal.offer(all(-1), squared_distance, world.food.ids()[row], rows);
  });
  meal.save(world.meal, first, count);

  // No blob passes either filter against itself.
  const Floats size = load(world.blobs[kSize].from(first));
  Nearest prey(within);
  Nearest threat(within);
  scan(world.torus, world.blobs, group, [&](int row, Ints rows, Floats squared_distance) {
    const Floats other_size = all(world.blobs[kSize][row]);
    const int32_t id = world.blobs.ids()[row];
    prey.offer(size >= kPreyRatio * other_size, squared_distance, id, rows);
    threat.offer(other_size >= kPreyRatio * size, squared_distance, id, rows);
  });
  prey.save(world.prey, first, count);
  threat.save(world.threat, first, count);
}

}  // namespace

void sense(World& world) {
  world.team.share(world.torus.bands, 1, [&](Part part) {
    for (int band = part.begin; band < part.end; ++band) {
      const int* starts = world.blobs.cell_starts(band);
      const int end = starts[world.torus.cells];
      for (int first = starts[0]; first < end; first += kLanes) {
        sense_together(world, first, std::min(kLanes, end - first));
      }
    }
  });
}

}  // namespace by_hand
