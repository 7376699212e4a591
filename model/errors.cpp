#include "model/errors.h"

#include <utility>

#include "model/limits.h"

namespace droves {
namespace {

std::string describe_all(const std::vector<Diagnostic>& faults) {
  std::string text;
  for (const Diagnostic& fault : faults) text += (text.empty() ? "" : "\n") + describe(fault);
  return text;
}

std::string megabytes(uint64_t bytes) { return std::to_string(bytes / 1'000'000) + " MB"; }

}  // namespace

std::string describe(const Diagnostic& diagnostic) {
  const Location& at = diagnostic.location;
  std::string prefix = at.file;
  if (at.line != 0) prefix += ":" + std::to_string(at.line);
  if (at.line != 0 && at.column != 0) prefix += ":" + std::to_string(at.column);
  return prefix.empty() ? diagnostic.message : prefix + ": " + diagnostic.message;
}

InputError::InputError(std::vector<Diagnostic> faults)
    : std::runtime_error(describe_all(faults)), faults_(std::move(faults)) {}

InputError::InputError(Location location, std::string message)
    : InputError(std::vector<Diagnostic>{{std::move(location), std::move(message)}}) {}

void require_room(const std::string& kind, uint64_t count, uint64_t bytes, uint64_t budget) {
  if (count <= limits::kAgents && bytes <= budget) return;
  const std::string cause =
      count > limits::kAgents
          ? "one kind can have at most " + std::to_string(limits::kAgents)
          : "the run would need " + megabytes(bytes) + " and may use " + megabytes(budget);
  throw OutOfMemory("not enough memory for " + std::to_string(count) + " agents of kind '" + kind +
                    "': " + cause + ". Start or breed fewer, or give the kind a `limit`");
}

}  // namespace droves
