#include "host/sim/warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernels/engines.h"
#include "model/limits.h"

namespace droves {
namespace {

bool has_var_at(const std::vector<Slot>& slots, SiteId site) {
  return std::ranges::any_of(
      slots, [&](const Slot& slot) { return slot.role == Slot::Role::Var && slot.site == site; });
}

std::string problem_at(const Site& site, WarningKind kind) {
  if (kind == WarningKind::CutSum)
    return fmt::format("{}: its min or max cut a sum of writes by others", site.key);
  if (kind == WarningKind::NotFinite)
    return fmt::format("{}: \"{}\" gave NaN or infinity", site.key, site.text);
  return fmt::format(
      "the search for a plan reached its limit of {} tries, and took the best that it had by "
      "then, if any",
      limits::kPlanTries);
}

}  // namespace

WarningKind kind_of(const Model& model, const Warning& warning) {
  if (has_var_at(model.world.vars, warning.site)) return WarningKind::CutSum;
  for (const Kind& kind : model.kinds) {
    if (has_var_at(kind.slots, warning.site)) return WarningKind::CutSum;
    if (kind.brain.search_site == warning.site) return WarningKind::CutSearch;
  }
  return WarningKind::NotFinite;
}

void WarningLog::note(const Model& model, std::span<const Warning> warnings) {
  std::vector<Diagnostic> errors;
  for (const Warning& warning : warnings) {
    if (!seen_.insert(warning.site).second) continue;
    const Site& site = model.sites[warning.site];
    const WarningKind kind = kind_of(model, warning);
    std::string message = fmt::format("{} (first on tick {}, lowest id {})", problem_at(site, kind),
                                      warning.tick, warning.id);
    const bool is_error = strict_ && kind == WarningKind::NotFinite;
    if (!strict_ && kind == WarningKind::NotFinite)
      message += "; a write of it is skipped, and a score or speed is 0";
    (is_error ? errors : pending_).push_back({site.location, std::move(message)});
  }
  if (!errors.empty()) throw InputError(std::move(errors));
}

void WarningLog::note(const Setup& setup) {
  if (setup.ground)
    pending_.insert(pending_.end(), setup.ground->warnings.begin(), setup.ground->warnings.end());
}

void WarningLog::note(const Scenario& scenario, const Setup& setup, Engine& engine) {
  std::ranges::move(alarm_.check(scenario, setup, engine), std::back_inserter(pending_));
}

void WarningLog::note_gpu() {
  for (std::string& notice : kernels::take_gpu_notices())
    pending_.push_back({{}, std::move(notice)});
}

std::vector<Diagnostic> WarningLog::take() { return std::exchange(pending_, {}); }

}  // namespace droves
