// Summarises the errors in a CSV file, with one message for each column.
#include <fmt/format.h>

#include "host/scenario/compile/roster.h"

namespace droves::loader {

std::vector<Diagnostic> ColumnErrors::summary(const std::string& file) const {
  std::vector<Diagnostic> all;
  for (const auto& [heading, error] : errors_) {
    std::string message = error.cause + (error.cause.ends_with('?') ? "" : ".");
    if (heading.empty()) {
      message = error.rows > 1 ? fmt::format("{} {} rows are at fault", message, error.rows)
                               : error.cause;
    } else {
      message +=
          fmt::format(" The column '{0}' has {1} such cell{2}; to leave it unread, head it '# {0}'",
                      heading, error.rows, error.rows == 1 ? "" : "s");
    }
    all.push_back({{file, error.cell.line, error.cell.column}, std::move(message)});
  }
  return all;
}

}  // namespace droves::loader
