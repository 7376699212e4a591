#include "host/lab/incidents.h"

#include <fmt/format.h>

#include <utility>

#include "host/sim/warnings.h"

namespace droves::lab {
namespace {

/// The order of the list depends on the batch, and this does not. Null if there is none.
const Warning* earliest(const Model& model, std::span<const Warning> warnings, WarningKind kind) {
  const Warning* first = nullptr;
  for (const Warning& each : warnings) {
    if (kind_of(model, each) != kind) continue;
    if (first == nullptr || std::pair(each.tick, each.site) < std::pair(first->tick, first->site))
      first = &each;
  }
  return first;
}

}  // namespace

Incidents incidents_in(const Model& model, std::span<const Warning> warnings) {
  Incidents found;
  if (const Warning* first = earliest(model, warnings, WarningKind::NotFinite)) {
    const Site& site = model.sites[first->site];
    found[Incident::NotFinite] = {
        site.location, fmt::format("{}: \"{}\" gave NaN or infinity on tick {}", site.key,
                                   site.text, first->tick)};
  }
  if (const Warning* first = earliest(model, warnings, WarningKind::CutSum)) {
    const Site& site = model.sites[first->site];
    found[Incident::Overdraft] = {
        site.location,
        fmt::format("{}: shared writes overdrew its min or max on tick {}", site.key, first->tick)};
  }
  return found;
}

std::optional<uint32_t> first_tick_not_finite(const Model& model,
                                              std::span<const Warning> warnings) {
  const Warning* first = earliest(model, warnings, WarningKind::NotFinite);
  return first != nullptr ? std::optional(first->tick) : std::nullopt;
}

}  // namespace droves::lab
