#include "bindings/python/native/handle.h"

#include <chrono>

#include "host/sim/metric_rows.h"

namespace droves::python {
namespace {

constexpr std::chrono::milliseconds kSlice{50};

droves_sim* create() {
  droves_sim* sim = nullptr;
  const droves_status status = droves_create(&sim);
  if (status != DROVES_OK) throw Failure(status, droves_status_text(status));
  return sim;
}

Column blank_column(droves_type type, size_t rows) {
  if (type == DROVES_UINT64) return {"uint64", std::vector<std::byte>(rows * 8)};
  if (type == DROVES_FLOAT64) return {"float64", std::vector<std::byte>(rows * 8)};
  return {type == DROVES_FLOAT32 ? "float32" : "uint32", std::vector<std::byte>(rows * 4)};
}

bool is_only_drawn(std::string_view name) {
  return name == "x" || name == "y" || name == "heading" || name.starts_with("look.");
}

}  // namespace

Handle::Handle() : sim_(create(), droves_destroy) {}

droves_world Handle::world() const {
  droves_world world = {};
  world.size = sizeof world;
  call(droves_get_world, &world);
  return world;
}

std::vector<Column> Handle::read(const char* kind, const std::vector<std::string>& names) const {
  const auto rows = get<size_t>(droves_count, kind);
  std::vector<Column> columns(names.size());
  std::vector<droves_column> places;
  for (size_t i = 0; i < names.size(); ++i) {
    auto type = get<droves_type>(droves_column_type, kind, names[i].c_str());
    if (type == DROVES_FLOAT32 && !is_only_drawn(names[i])) type = DROVES_FLOAT64;
    columns[i] = blank_column(type, rows);
    places.push_back({names[i].c_str(), columns[i].bytes.data(), type});
  }
  if (rows != 0) get<size_t>(droves_read, kind, places.data(), places.size(), DROVES_BY_ID, rows);
  return columns;
}

std::vector<double> Handle::row() const {
  const droves_world now = world();
  std::vector<double> cells = {static_cast<double>(now.tick), static_cast<double>(now.day)};
  for (const char* kind : list<const char*>(droves_names, DROVES_LIST_KINDS, nullptr))
    cells.push_back(static_cast<double>(get<size_t>(droves_count, kind)));
  const std::span<const double> metrics = list<double>(droves_get_metrics);
  cells.insert(cells.end(), metrics.begin(), metrics.end());
  return cells;
}

void Handle::keep_row() {
  const std::vector<double> cells = row();
  rows_.insert(rows_.end(), cells.begin(), cells.end());
}

bool Handle::advance(uint64_t end, bool in_days, uint32_t every) {
  const auto pause = std::chrono::steady_clock::now() + kSlice;
  droves_world now = world();
  const auto is_there = [&] { return (in_days ? now.day : now.tick) >= end; };
  while (!is_there()) {
    call(droves_step, 1U);
    now = world();
    if (is_row_due({now.tick, now.day, now.since_dawn}, every)) keep_row();
    if (std::chrono::steady_clock::now() >= pause) break;
  }
  return is_there();
}

}  // namespace droves::python
