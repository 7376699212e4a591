#include "host/capi/agent_query.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "cpu_ref/edits.h"
#include "host/sim/commands.h"
#include "host/sim/state_editor.h"
#include "model/geometry.h"

namespace droves::capi {
namespace {

/// A stretch of one axis, which on a torus may cross the seam.
class Interval {
 public:
  Interval(float low, float high, float side, bool wraps) : low_(low), high_(high) {
    if (!wraps) return;
    low_ = geometry::wrapped(low, side);
    high_ = geometry::wrapped(high, side);
    crosses_ = low_ > high_;
    if (high - low >= side) *this = {0, side, side, false};
  }

  bool meets(float from, float to) const {
    return crosses_ ? to >= low_ || from <= high_ : to >= low_ && from <= high_;
  }

 private:
  float low_;
  float high_;
  bool crosses_ = false;
};

constexpr size_t kBlockRows = 64;

std::vector<Box> bounds_of_blocks(std::span<const float> x, std::span<const float> y) {
  std::vector<Box> bounds;
  for (size_t first = 0; first < x.size(); first += kBlockRows) {
    Box box = {x[first], y[first], x[first], y[first]};
    for (size_t row = first; row < std::min(first + kBlockRows, x.size()); ++row) {
      box = {std::min(box.left, x[row]), std::min(box.top, y[row]), std::max(box.right, x[row]),
             std::max(box.bottom, y[row])};
    }
    bounds.push_back(box);
  }
  return bounds;
}

}  // namespace

void AgentQuery::read(KindId kind, std::span<const Request> requests, bool by_id) {
  std::vector<Reading> readings;
  std::vector<void*> to;
  for (const Request& request : requests) {
    readings.push_back(request.column->reading);
    to.push_back(request.to);
  }
  Engine& engine = game_.simulation().engine();
  const size_t rows = engine.count(0, kind);
  if (rows == 0) return;
  if (by_id) order_ = sort_.order_of(positions_of(kind).ids);
  engine.read(kind, readings, to);
  for (const Request& request : requests) {
    if (request.as_float64) widen(kind, request, rows);
    if (!by_id) continue;
    if (request.as_float64 || request.column->type == DROVES_UINT64) {
      put_in_order<uint64_t>(request.to);
    } else {
      put_in_order<uint32_t>(request.to);
    }
  }
}

/// Turns the high parts at the start of the array into whole float64 values.
void AgentQuery::widen(KindId kind, const Request& request, size_t rows) {
  parts_.assign(2 * rows, 0);
  std::memcpy(parts_.data(), request.to, rows * sizeof(float));
  if (const std::optional<Reading>& low = request.column->low)
    game_.simulation().engine().read(kind, {&*low, 1}, std::array<void*, 1>{&parts_[rows]});
  for (size_t row = 0; row < rows; ++row) {
    const double value = to_double(extended::trimmed(DoubleFloat{parts_[row], parts_[rows + row]}));
    std::memcpy(static_cast<char*>(request.to) + row * sizeof value, &value, sizeof value);
  }
}

template <class Value>
void AgentQuery::put_in_order(void* column) {
  char* const values = static_cast<char*>(column);
  spare_column_.assign(values, values + order_.size() * sizeof(Value));
  const char* const from = spare_column_.data();
  char* to = values;
  for (const uint32_t row : order_) {
    std::memcpy(to, from + size_t{row} * sizeof(Value), sizeof(Value));
    to += sizeof(Value);
  }
}

double AgentQuery::value(KindId kind, uint64_t id, const Column& column) {
  Simulation& simulation = game_.simulation();
  Engine& engine = simulation.engine();
  Population agent = engine.agent(0, kind, id);
  if (agent.ids.empty()) throw NoSuchAgent(game_.model().kinds[kind], id);
  const auto [of, index] = column.reading;
  if (of == Reading::Of::Id) return static_cast<double>(id);
  if (column.is_link()) return static_cast<double>(linked_in(agent, index, 0)) - 1;
  if (of == Reading::Of::Field) {
    const uint32_t bits = agent.columns[index][0];
    if (column.type != DROVES_FLOAT32) return bits;
    const float low = column.low ? from_bits(agent.columns[column.low->index][0]) : 0;
    return to_double(extended::trimmed(DoubleFloat{from_bits(bits), low}));
  }
  WorldState state = without_agents(game_.model(), simulation.setup(), engine);
  state.kinds[kind] = std::move(agent);
  return ref::agent_value(game_.model(), state, kind, 0, index,
                          [&](KindId its, uint64_t other) { return engine.agent(0, its, other); });
}

AgentQuery::Positions& AgentQuery::positions_of(KindId kind) {
  Positions& positions = positions_[kind];
  if (positions.revision == game_.revision()) return positions;
  Engine& engine = game_.simulation().engine();
  const size_t count = engine.count(0, kind);
  positions.ids.resize(count);
  positions.x.resize(count);
  positions.y.resize(count);
  constexpr std::array<Reading, 3> kReadings = {
      {{}, {Reading::Of::Field, kX}, {Reading::Of::Field, kY}}};
  engine.read(kind, kReadings,
              std::array<void*, 3>{positions.ids.data(), positions.x.data(), positions.y.data()});
  positions.revision = game_.revision();
  positions.was_searched = false;
  positions.bounds.clear();
  return positions;
}

// A kind that senses or is sensed is kept in the order of its cells, so its blocks are compact.
template <class Test>
void AgentQuery::find_if(KindId kind, Test meets, std::vector<uint64_t>& found) {
  Positions& positions = positions_of(kind);
  const std::span<const float> x = positions.x;
  const std::span<const float> y = positions.y;
  if (std::exchange(positions.was_searched, true) && positions.bounds.empty())
    positions.bounds = bounds_of_blocks(x, y);
  found.clear();
  for (size_t first = 0; first < x.size(); first += kBlockRows) {
    if (!positions.bounds.empty() && !meets(positions.bounds[first / kBlockRows])) continue;
    for (size_t row = first; row < std::min(first + kBlockRows, x.size()); ++row) {
      if (meets({x[row], y[row], x[row], y[row]})) found.push_back(positions.ids[row]);
    }
  }
  std::ranges::sort(found);
}

void AgentQuery::find(KindId kind, Circle circle, std::vector<uint64_t>& found) {
  const Setup& setup = game_.simulation().setup();
  const bool wraps = game_.model().world.wraps;
  const float from_x = wraps ? geometry::wrapped(circle.x, setup.width) : circle.x;
  const float from_y = wraps ? geometry::wrapped(circle.y, setup.height) : circle.y;
  // To the nearest of a range of offsets.
  const auto gap = [wraps](float least, float most, float side) {
    const float direct = std::max({least, -most, 0.0F});
    return wraps ? std::min(direct, side - std::max(-least, most)) : direct;
  };
  find_if(
      kind,
      [=, width = setup.width, height = setup.height](Box box) {
        const float dx = gap(box.left - from_x, box.right - from_x, width);
        const float dy = gap(box.top - from_y, box.bottom - from_y, height);
        return dx * dx + dy * dy <= circle.radius * circle.radius;
      },
      found);
}

void AgentQuery::find(KindId kind, Box box, std::vector<uint64_t>& found) {
  const Setup& setup = game_.simulation().setup();
  const Interval across(box.left, box.right, setup.width, game_.model().world.wraps);
  const Interval down(box.top, box.bottom, setup.height, game_.model().world.wraps);
  find_if(
      kind,
      [=](Box other) {
        return down.meets(other.top, other.bottom) && across.meets(other.left, other.right);
      },
      found);
}

}  // namespace droves::capi
