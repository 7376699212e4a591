// A CSV parser for tables as spreadsheets save them, which gives each cell's line and column.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/errors.h"

namespace droves::loader {

struct Cell {
  std::string text;  ///< With no quotes, and no spaces at its ends.
  uint32_t line = 0;
  uint32_t column = 0;
};

/// Commas, semicolons or tabs may separate the cells. A first line such as `sep=;` says which, or
/// else the header does.
class CsvReader {
 public:
  /// These throw an InputError that names `file`.
  CsvReader(std::string_view bytes, std::string file);
  /// The next row that has anything in it. Empty at the end.
  std::vector<Cell> next_row();
  /// A quick bound on the rows still to come: a quoted cell may have several lines.
  uint64_t filled_lines_left() const;

  /// Whether a comma in a number is its decimal point.
  bool has_decimal_commas() const { return separator_ != ','; }
  Location locate(const Cell& cell) const { return {file_, cell.line, cell.column}; }

 private:
  Cell next_cell();
  void read_quoted(Cell& cell);
  char take();

  std::string file_;
  std::string text_;
  char separator_ = ',';
  size_t next_ = 0;
  uint32_t line_ = 1;
  uint32_t column_ = 1;
};

}  // namespace droves::loader
