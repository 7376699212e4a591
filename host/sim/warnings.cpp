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

bool is_cut_sum(const Model& model, SiteId site) {
  return has_var_at(model.world.vars, site) ||
         std::ranges::any_of(model.kinds,
                             [&](const Kind& kind) { return has_var_at(kind.slots, site); });
}

bool is_cut_search(const Model& model, SiteId site) {
  return std::ranges::any_of(model.kinds,
                             [&](const Kind& kind) { return kind.brain.search_site == site; });
}

}  // namespace

void WarningLog::note(const Model& model, std::span<const Warning> warnings) {
  std::vector<Diagnostic> errors;
  for (const Warning& warning : warnings) {
    if (!seen_.insert(warning.site).second) continue;
    const Site& site = model.sites[warning.site];
    const std::string when =
        fmt::format("first on tick {}, lowest id {}", warning.tick, warning.id);
    if (is_cut_sum(model, warning.site)) {
      pending_.push_back(
          {site.location,
           fmt::format("{}: its min or max cut a sum of writes by others ({})", site.key, when)});
      continue;
    }
    if (is_cut_search(model, warning.site)) {
      pending_.push_back(
          {site.location,
           fmt::format("the search for a plan reached its limit of {} tries, and took the "
                       "best that it had by then, if any ({})",
                       limits::kPlanTries, when)});
      continue;
    }
    const std::string message =
        fmt::format("{}: \"{}\" gave NaN or infinity ({})", site.key, site.text, when);
    if (strict_) {
      errors.push_back({site.location, message});
    } else {
      pending_.push_back(
          {site.location, message + "; a write of it is skipped, and a score or speed is 0"});
    }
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

WarningKind kind_of(const Model& model, const Warning& warning) {
  if (is_cut_sum(model, warning.site)) return WarningKind::CutSum;
  return is_cut_search(model, warning.site) ? WarningKind::CutSearch : WarningKind::NotFinite;
}

}  // namespace droves
