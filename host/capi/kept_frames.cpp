#include "host/capi/kept_frames.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace droves::capi {
namespace {

bool is_id(const Column& column) { return column.reading.of == Reading::Of::Id; }

bool is_pose(const Column& column) {
  return column.reading.of == Reading::Of::Field && column.reading.index <= kHeading;
}

}  // namespace

void KeptFrames::keep(KindId kind, std::span<const Column* const> columns) {
  DoubleBuffer frame;
  for (const Column* column : columns) {
    if (!is_id(*column) && !is_pose(*column)) frame.columns.push_back(column);
  }
  fill_next(kind, frame);
  std::swap(frame.shown, frame.next);
  frames_[kind] = std::move(frame);
}

std::map<KindId, std::vector<const Column*>> KeptFrames::choices() const {
  std::map<KindId, std::vector<const Column*>> all;
  for (const auto& [kind, frame] : frames_) all[kind] = frame.columns;
  return all;
}

void KeptFrames::capture() {
  for (auto& [kind, frame] : frames_) fill_next(kind, frame);
  has_next_ = true;
}

void KeptFrames::publish() noexcept {
  if (!std::exchange(has_next_, false)) return;
  for (auto& [kind, frame] : frames_) std::swap(frame.shown, frame.next);
}

void KeptFrames::fill_next(KindId kind, DoubleBuffer& frame) {
  const Simulation& simulation = game_.simulation();
  const size_t rows = simulation.engine().count(0, kind);
  const auto named = [&](const char* name) { return &game_.names().column(kind, name); };
  Buffer& next = frame.next;
  next.ids.resize(rows);
  for (std::vector<float>& values : next.pose) values.resize(rows);
  std::vector<AgentQuery::Request> requests = {{named("id"), next.ids.data()},
                                               {named("x"), next.pose[kX].data()},
                                               {named("y"), next.pose[kY].data()},
                                               {named("heading"), next.pose[kHeading].data()}};
  next.columns.resize(frame.columns.size());
  for (size_t i = 0; i < frame.columns.size(); ++i) {
    const Column* column = frame.columns[i];
    next.columns[i].resize(rows *
                           (column->type == DROVES_UINT64 ? sizeof(uint64_t) : sizeof(float)));
    requests.push_back({column, next.columns[i].data()});
  }
  query_.read(kind, requests, true);
  const float wraps = game_.model().world.wraps ? 1 : 0;
  next.periods = {wraps * simulation.setup().width, wraps * simulation.setup().height,
                  2 * maths::kPi};
  find_moves(frame.shown, next);
}

// A newborn has not moved. The others have gone the shorter way round.
void KeptFrames::find_moves(const Buffer& before, Buffer& now) {
  for (std::vector<float>& moves : now.moves) moves.assign(now.ids.size(), 0);
  size_t earlier = 0;
  for (size_t row = 0; row < now.ids.size(); ++row) {
    while (earlier < before.ids.size() && before.ids[earlier] < now.ids[row]) ++earlier;
    if (earlier == before.ids.size()) break;
    if (before.ids[earlier] != now.ids[row]) continue;
    for (size_t axis = 0; axis < kPoseColumns; ++axis) {
      const float period = now.periods[axis];
      float move = now.pose[axis][row] - before.pose[axis][earlier];
      if (period != 0 && maths::abs(move) > period / 2)
        move -= period * maths::floor(move / period + 0.5F);
      now.moves[axis][row] = move;
    }
  }
}

bool KeptFrames::keeps(KindId kind, const Column& column) const {
  return is_id(column) || is_pose(column) ||
         std::ranges::count(frames_.at(kind).columns, &column) != 0;
}

void KeptFrames::read(KindId kind, const Column& column, float blend, void* to) const {
  const DoubleBuffer& frame = frames_.at(kind);
  const Buffer& shown = frame.shown;
  if (is_id(column)) {
    std::ranges::copy(shown.ids, static_cast<uint64_t*>(to));
  } else if (is_pose(column)) {
    const uint32_t axis = column.reading.index;
    const float side = axis == kHeading ? 0 : shown.periods[axis];
    const std::span values(static_cast<float*>(to), shown.ids.size());
    std::ranges::transform(shown.pose[axis], shown.moves[axis], values.begin(),
                           [left = 1 - blend](float now, float move) { return now - left * move; });
    if (side == 0) return;
    for (float& value : values) {
      if (value < 0) value += side;
      if (value >= side) value -= side;
    }
  } else {
    const auto place = std::ranges::find(frame.columns, &column) - frame.columns.begin();
    std::ranges::copy(shown.columns[static_cast<size_t>(place)], static_cast<char*>(to));
  }
}

}  // namespace droves::capi
