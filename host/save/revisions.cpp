#include "host/save/revisions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace droves {

std::vector<uint32_t> revisions_behind(const Inputs& inputs, uint32_t tick) {
  std::vector<uint32_t> revisions;
  for (const RevisionChange& change : inputs.revisions) {
    if (revisions.empty() || change.tick < tick) revisions.push_back(change.revision);
  }
  return revisions;
}

bool are_current(const std::vector<uint32_t>& revisions) {
  return revisions == std::vector{kRulesRevision};
}

std::string revisions_text(const std::vector<uint32_t>& revisions) {
  return fmt::format("revision{} {}", revisions.size() == 1 ? "" : "s",
                     fmt::join(revisions, " and "));
}

std::string against_current(const std::vector<uint32_t>& revisions) {
  return fmt::format("{} of the rules, and this Droves has revision {}", revisions_text(revisions),
                     kRulesRevision);
}

std::optional<Diagnostic> take_over(Inputs& inputs, uint32_t tick) {
  const uint32_t last = inputs.revisions.back().revision;
  if (last == kRulesRevision) return std::nullopt;
  inputs.revisions.push_back({tick});
  return Diagnostic{{},
                    fmt::format("this world was saved under {}. It carries on from tick {}, but "
                                "may not go as it would have under revision {}",
                                against_current({last}), tick, last)};
}

}  // namespace droves
