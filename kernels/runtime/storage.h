// Owns the device memory of a layout's columns, and grows their tables.
#pragma once

#include <vector>

#include "kernels/device/device.h"
#include "kernels/lower/layout.h"

namespace droves::kernels {

class Storage {
 public:
  /// Every table begins with no room.
  Storage(const Layout& layout, Device& device);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  Columns columns() const { return columns_; }
  /// Null for a missing column.
  uint32_t* operator[](ColumnId column) const {
    return column == kNoColumn ? nullptr : columns_[column];
  }
  uint32_t* at(ColumnId column, uint32_t row) const {
    return columns_[column] + words(column, row);
  }
  size_t words(ColumnId column, uint32_t rows) const {
    return size_t{layout_.columns[column].words} * rows;
  }

  uint32_t capacity(TableId table) const { return capacities_[table]; }
  uint64_t bytes() const;
  uint64_t bytes_if(TableId table, uint64_t capacity) const;

  /// Keeps the first `keep` rows.
  void set_capacity(TableId table, uint32_t capacity, uint32_t keep);
  /// Gives memory to the columns that were added to the layout since the last call, and on the CPU
  /// fills in the directories among them. The status table must have its row.
  void adopt_new_columns();
  void swap(ColumnId a, ColumnId b) { std::swap(columns_[a], columns_[b]); }

  /// Exchanges the terrain's tables with another storage. Both must be on a CPU.
  void swap_ground(Storage& other);

  void fill(ColumnId column, Rows rows, uint8_t byte = 0);
  void upload(ColumnId column, uint32_t first_row, std::span<const uint32_t> values);
  std::vector<uint32_t> download(ColumnId column, Rows rows);
  /// A column of 64-bit counters.
  std::vector<uint64_t> download_longs(ColumnId column, Rows rows);

 private:
  uint32_t* allocate(ColumnId column, uint32_t capacity);

  const Layout& layout_;
  Device& device_;
  std::vector<uint32_t*> columns_;
  std::vector<uint32_t> capacities_;
  std::vector<uint64_t> row_bytes_;
};

}  // namespace droves::kernels
