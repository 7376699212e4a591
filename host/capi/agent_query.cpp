#include "host/capi/agent_query.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "cpu_ref/edits.h"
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

  bool has(float position) const {
    return crosses_ ? position >= low_ || position <= high_ : position >= low_ && position <= high_;
  }

 private:
  float low_;
  float high_;
  bool crosses_ = false;
};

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
  if (by_id) sort_rows(positions_of(kind).ids);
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

/// A radix sort, over just the bits in which the ids differ.
void AgentQuery::sort_rows(std::span<const uint64_t> ids) {
  constexpr uint32_t kBits = 11;
  const auto [lowest, highest] = std::ranges::minmax(ids);
  order_.resize(ids.size());
  spare_order_.resize(ids.size());
  std::iota(order_.begin(), order_.end(), 0);
  for (uint32_t shift = 0; shift < 64 && (highest - lowest) >> shift != 0; shift += kBits) {
    const auto digit = [&, base = lowest](uint64_t id) {
      return (id - base) >> shift & ((1U << kBits) - 1);
    };
    std::array<uint32_t, 1U << kBits> next = {};
    for (const uint64_t id : ids) ++next[digit(id)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const uint32_t row : order_) spare_order_[next[digit(ids[row])]++] = row;
    order_.swap(spare_order_);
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
  WorldState state = {simulation.setup(), simulation.clock(), engine.vars(0),
                      std::vector<Population>(game_.model().kinds.size())};
  state.kinds[kind] = std::move(agent);
  return ref::agent_value(game_.model(), state, kind, 0, index,
                          [&](KindId its, uint64_t other) { return engine.agent(0, its, other); });
}

const AgentQuery::Positions& AgentQuery::positions_of(KindId kind) {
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
  return positions;
}

template <class Test>
void AgentQuery::find_if(KindId kind, Test is_inside, std::vector<uint64_t>& found) {
  const Positions& positions = positions_of(kind);
  found.clear();
  for (size_t row = 0; row < positions.ids.size(); ++row) {
    if (is_inside(positions.x[row], positions.y[row])) found.push_back(positions.ids[row]);
  }
  std::ranges::sort(found);
}

void AgentQuery::find(KindId kind, Circle circle, std::vector<uint64_t>& found) {
  const Setup& setup = game_.simulation().setup();
  const bool wraps = game_.model().world.wraps;
  const float from_x = wraps ? geometry::wrapped(circle.x, setup.width) : circle.x;
  const float from_y = wraps ? geometry::wrapped(circle.y, setup.height) : circle.y;
  const auto gap = [wraps](float offset, float side) {
    return wraps ? std::min(std::abs(offset), side - std::abs(offset)) : offset;
  };
  find_if(
      kind,
      [=, width = setup.width, height = setup.height](float x, float y) {
        const float dx = gap(x - from_x, width);
        const float dy = gap(y - from_y, height);
        return dx * dx + dy * dy <= circle.radius * circle.radius;
      },
      found);
}

void AgentQuery::find(KindId kind, Box box, std::vector<uint64_t>& found) {
  const Setup& setup = game_.simulation().setup();
  const Interval across(box.left, box.right, setup.width, game_.model().world.wraps);
  const Interval down(box.top, box.bottom, setup.height, game_.model().world.wraps);
  find_if(kind, [=](float x, float y) { return down.has(y) && across.has(x); }, found);
}

}  // namespace droves::capi
