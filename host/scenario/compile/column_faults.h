// A slip in a table tends to be in every row, so each column gets one message.
#pragma once

#include <map>
#include <string>

#include "host/scenario/diagnostics.h"
#include "host/scenario/text/csv.h"

namespace droves::loader {

class ColumnErrors {
 public:
  /// Keeps the first fault under each heading, and counts the rest. An empty heading is for faults
  /// of a whole row. `explain` gives the cause, and is called only for the first.
  template <class Explain>
  void add(const std::string& heading, const Cell& cell, const Explain& explain) {
    const auto [fault, is_first] = errors_.try_emplace(heading);
    if (is_first) fault->second = {cell, explain()};
    ++fault->second.rows;
  }

  std::vector<Diagnostic> summary(const std::string& file) const;

 private:
  struct Error {
    Cell cell;
    std::string cause;
    size_t rows = 0;
  };

  std::map<std::string, Error> errors_;
};

}  // namespace droves::loader
