#include "kernels/runtime/storage.h"

#include <utility>

namespace droves::kernels {
namespace {

/// SIMD code reads up to two whole vectors, so it may read this many words past a column's last
/// row.
constexpr size_t kPadding = 32;

}  // namespace

Storage::Storage(const Layout& layout, Device& device)
    : layout_(layout), device_(device), capacities_(layout.tables), row_bytes_(layout.tables) {}

Storage::~Storage() {
  for (uint32_t* column : columns_) device_.release(column);
}

uint32_t* Storage::allocate(ColumnId column, uint32_t capacity) {
  const size_t size = words(column, capacity) + kPadding;
  uint32_t* memory = device_.allocate(size);
  if (const auto blank = layout_.columns[column].blank) device_.fill(memory, size, *blank);
  return memory;
}

void Storage::adopt_new_columns() {
  columns_.reserve(layout_.columns.size());
  for (auto id = static_cast<ColumnId>(columns_.size()); id < layout_.columns.size(); ++id) {
    const Column& column = layout_.columns[id];
    columns_.push_back(allocate(id, capacities_[column.table]));
    row_bytes_[column.table] += column.words * sizeof(uint32_t);
    if (!layout_.options.on_gpu && layout_.directories.contains(id))
      upload(id, 0, layout_.directories.at(id));
  }
}

uint64_t Storage::bytes() const {
  uint64_t total = 0;
  for (TableId table = 0; table < layout_.tables; ++table)
    total += row_bytes_[table] * capacities_[table];
  return total;
}

uint64_t Storage::bytes_if(TableId table, uint64_t capacity) const {
  return bytes() - row_bytes_[table] * capacities_[table] + row_bytes_[table] * capacity;
}

void Storage::set_capacity(TableId table, uint32_t capacity, uint32_t keep) {
  // A column at a time, so that the old and the new table never both exist.
  for (ColumnId id = 0; id < columns_.size(); ++id) {
    if (layout_.columns[id].table != table) continue;
    uint32_t* old = std::exchange(columns_[id], allocate(id, capacity));
    device_.copy(old, columns_[id], words(id, keep));
    device_.release(old);
    if (layout_.columns[id].feeds_stencil) device_.disturb_stencils();
  }
  capacities_[table] = capacity;
}

void Storage::swap_ground(Storage& other) {
  std::swap(columns_[layout_.ground], other.columns_[other.layout_.ground]);
  std::swap(capacities_[kGroundTable], other.capacities_[kGroundTable]);
}

void Storage::fill(ColumnId column, Rows rows, uint8_t byte) {
  if (layout_.columns[column].feeds_stencil) device_.disturb_stencils();
  device_.fill(at(column, rows.begin), words(column, rows.size()), byte);
}

void Storage::upload(ColumnId column, uint32_t first_row, std::span<const uint32_t> values) {
  if (layout_.columns[column].feeds_stencil) device_.disturb_stencils();
  device_.upload(values, at(column, first_row));
}

std::vector<uint32_t> Storage::download(ColumnId column, Rows rows) {
  std::vector<uint32_t> values(words(column, rows.size()));
  const Download download{at(column, rows.begin), values};
  device_.download({&download, 1});
  return values;
}

std::vector<uint64_t> Storage::download_longs(ColumnId column, Rows rows) {
  const std::vector<uint32_t> halves = download(column, rows);
  std::vector<uint64_t> values(halves.size() / 2);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = join_words(halves[2 * i], halves[2 * i + 1]);
  return values;
}

}  // namespace droves::kernels
