// Reads the starting agents of a kind from a CSV file: `start = { file = "people.csv" }`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/scenario/compile/table.h"
#include "host/scenario/diagnostics.h"
#include "host/scenario/text/csv.h"
#include "model/model.h"

namespace droves::loader {

struct Context;

/// `start` is the kind's `start` table. The kind's slots and DNA must be compiled. Its links are
/// left to `link_rosters`.
Roster read_roster(const Table& start, Context& context, KindId kind);

/// The cells of one table that name agents. Each column has a cell for every row.
struct RosterNames {
  std::string file;
  /// A dump, or a table that is stored with its scenario, may name agents that this run lacks.
  bool is_saved = false;
  std::optional<std::vector<Cell>> ids = {};
  std::map<uint32_t, std::vector<Cell>> links = {};
  bool has_columns = true;  ///< False if the rows are the objects of a map.
};

/// Fills in the `links` of each roster. Every kind must be compiled.
void link_rosters(Context& context);

class ColumnErrors {
 public:
  /// A mistake in a table tends to be in every row, so this keeps only the first error under each
  /// heading, and counts the rest. An empty heading is for errors of a whole row. `explain` gives
  /// the cause, and is called only for the first.
  template <class Explain>
  void add(const std::string& heading, const Cell& cell, const Explain& explain) {
    const auto [error, is_first] = errors_.try_emplace(heading);
    if (is_first) error->second = {cell, explain()};
    ++error->second.rows;
  }

  std::vector<Diagnostic> summary(const std::string& file, bool has_columns = true) const;

 private:
  struct Error {
    Cell cell;
    std::string cause;
    size_t rows = 0;
  };

  std::map<std::string, Error> errors_;
};

}  // namespace droves::loader
