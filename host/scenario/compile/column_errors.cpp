// A slip in a table tends to be in every row, so each column gets one message.
#include <fmt/format.h>

#include "host/scenario/compile/roster.h"

namespace droves::loader {

std::vector<Diagnostic> ColumnErrors::summary(const std::string& file) const {
  std::vector<Diagnostic> all;
  for (const auto& [heading, fault] : errors_) {
    std::string message = fault.cause + (fault.cause.ends_with('?') ? "" : ".");
    if (heading.empty()) {
      message = fault.rows > 1 ? fmt::format("{} {} rows are at fault", message, fault.rows)
                               : fault.cause;
    } else {
      message +=
          fmt::format(" The column '{0}' has {1} such cell{2}; to leave it unread, head it '# {0}'",
                      heading, fault.rows, fault.rows == 1 ? "" : "s");
    }
    all.push_back({{file, fault.cell.line, fault.cell.column}, std::move(message)});
  }
  return all;
}

}  // namespace droves::loader
