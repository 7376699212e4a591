#include "host/lab/tune.h"

#include <nlopt.h>

#include <algorithm>
#include <exception>
#include <map>
#include <memory>
#include <utility>

namespace droves::lab {
namespace {

using Point = std::vector<double>;

constexpr uint64_t kRounds = 3;
/// A check has this many times the seeds of the search. If it fails, the search takes them over.
constexpr uint64_t kCheckFactor = 2;
// Along an axis, where 0.7 is a doubling. They shrink with an axis shorter than 1.
constexpr double kFirstStep = 0.35;
constexpr double kFinestStep = 0.004;
constexpr double kRoundingSlack = 0.05;

/// The best of many tries is partly luck, so the search aims halfway from what is asked to 100%.
float aim(const Expectation& expectation) {
  return expectation.share == 0 ? 0 : (1 + expectation.share) / 2;
}

/// 0 if every aim is reached, and below 1 if every expectation is at least met.
double cost_of(const Tally& tally, const Expectations& all) {
  double cost = 0;
  for (size_t i = 0; i < all.list.size(); ++i) {
    const Score& score = tally.scores[i];
    if (reaches(score.held, tally.runs, aim(all.list[i]))) continue;
    const double lack = aim(all.list[i]) - tally.share(i);
    const double shortfall =
        1e-6 * static_cast<double>(score.shortfall) / static_cast<double>(tally.runs);
    // Squared, so that two expectations that pull against each other meet in the middle.
    cost += (lack * lack + shortfall / 4) / 2 / static_cast<double>(all.list.size());
  }
  return tally.unmet(all).empty() ? cost : 1 + cost;
}

/// One search, on one set of seeds.
class Search {
 public:
  Search(Lab& lab, std::span<const Axis> axes, Seeds seeds, const JobOptions& job_options,
         Tuning& tuning)
      : lab_(lab), axes_(axes), seeds_(seeds), job_options_(job_options), tuning_(tuning) {}

  /// Near the start, then over all of the ranges, then near the best so far.
  void run(const Trial& start, uint64_t tries) {
    if (is_in_range(start.changes)) record(start);
    optimise(NLOPT_LN_SBPLX, point_of(start.changes), tries * 2 / 5);
    if (!has_met()) optimise(NLOPT_GN_DIRECT_L, point_of(start.changes), tries * 2 / 5);
    if (!has_met() && best_) optimise(NLOPT_LN_SBPLX, point_of(best_->changes), tries / 5);
    if (!has_met()) return;
    undo_needless_changes();
    round_off();
  }

  bool has_met() const { return best_ && best_cost_ < 1; }
  const std::optional<Trial>& best() const { return best_; }

 private:
  void optimise(nlopt_algorithm algorithm, Point point, uint64_t tries) {
    if (best_ && best_cost_ == 0) return;
    const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> optimiser(
        nlopt_create(algorithm, static_cast<unsigned>(axes_.size())), nlopt_destroy);
    if (!optimiser) throw std::bad_alloc();
    optimiser_ = optimiser.get();
    nlopt_set_lower_bounds(optimiser_, each(low_coordinate).data());
    nlopt_set_upper_bounds(optimiser_, each(high_coordinate).data());
    nlopt_set_initial_step(optimiser_, each(first_step).data());
    nlopt_set_xtol_abs(optimiser_, each(precision).data());
    nlopt_set_maxeval(optimiser_, static_cast<int>(std::max<uint64_t>(tries, 1)));
    nlopt_set_stopval(optimiser_, 1e-12);
    nlopt_set_min_objective(optimiser_, objective, this);
    double lowest = 0;
    const nlopt_result result = nlopt_optimize(optimiser_, point.data(), &lowest);
    if (error_) std::rethrow_exception(error_);
    if (result == NLOPT_INVALID_ARGS || result == NLOPT_OUT_OF_MEMORY)
      throw MachineError(std::string("the optimiser failed: ") + nlopt_result_to_string(result));
  }

  // No exception may pass through NLopt, which is C.
  static double objective(unsigned size, const double* coordinates, double* /*gradient*/,
                          void* self) {
    Search& search = *static_cast<Search*>(self);
    try {
      return search.error_ ? 0 : search.cost(search.changes_at({coordinates, size}));
    } catch (...) {
      search.error_ = std::current_exception();
      nlopt_force_stop(search.optimiser_);
      return 0;
    }
  }

  double cost(const Overrides& changes) {
    constexpr double kRefused = 2;
    if (const auto known = tried_.find(changes); known != tried_.end())
      return cost_of(known->second.tally, lab_.base().expectations());
    if (!is_allowed(lab_.base(), changes)) return kRefused;
    tuning_.tries.push_back({changes, seeds_, assess(lab_, changes, seeds_, job_options_)});
    return record(tuning_.tries.back());
  }

  /// Of two that are as good, the one with fewer changes is the better.
  double record(const Trial& tried) {
    const double value = cost_of(tried.tally, lab_.base().expectations());
    if (!best_ ||
        std::pair(value, tried.changes.size()) < std::pair(best_cost_, best_->changes.size())) {
      best_ = tried;
      best_cost_ = value;
    }
    tried_[tried.changes] = tried;
    return value;
  }

  void undo_needless_changes() {
    for (const Axis& axis : axes_) {
      Overrides fewer = best_.value().changes;
      if (fewer.erase(axis.name()) != 0 && is_in_range(fewer)) cost(fewer);
    }
  }

  /// 43 is a better answer than 42.6, if it does as well.
  void round_off() {
    for (const Axis& axis : axes_) {
      Overrides rounder = best_.value().changes;
      const auto changed = rounder.find(axis.name());
      if (changed == rounder.end()) continue;
      const double coordinate = axis.coordinate_of(changed->second);
      changed->second = axis.value_at(coordinate, kRoundingSlack * std::min(axis.length(), 1.0));
      if (changed->second == axis.value() || cost(rounder) > best_cost_) continue;
      best_ = tried_.at(rounder);
    }
  }

  bool is_in_range(const Overrides& changes) const {
    return std::ranges::all_of(axes_, [&](const Axis& axis) {
      return changes.contains(axis.name()) ||
             (axis.value() >= axis.low() && axis.value() <= axis.high());
    });
  }

  Overrides changes_at(std::span<const double> coordinates) const {
    Overrides changes;
    for (size_t i = 0; i < axes_.size(); ++i) {
      const double value = axes_[i].value_at(coordinates[i], precision(axes_[i]));
      if (coordinates[i] != 0 && value != axes_[i].value()) changes[axes_[i].name()] = value;
    }
    return changes;
  }

  Point point_of(const Overrides& changes) const {
    return each([&](const Axis& axis) {
      const auto changed = changes.find(axis.name());
      const double coordinate = changed == changes.end() ? 0 : axis.coordinate_of(changed->second);
      return std::clamp(coordinate, low_coordinate(axis), high_coordinate(axis));
    });
  }

  template <class Measure>
  Point each(Measure measure) const {
    Point values;
    for (const Axis& axis : axes_) values.push_back(measure(axis));
    return values;
  }
  static double low_coordinate(const Axis& axis) { return axis.coordinate_of(axis.low()); }
  static double high_coordinate(const Axis& axis) { return axis.coordinate_of(axis.high()); }
  static double first_step(const Axis& axis) { return kFirstStep * std::min(axis.length(), 1.0); }
  static double precision(const Axis& axis) { return kFinestStep * std::min(axis.length(), 1.0); }

  Lab& lab_;
  std::span<const Axis> axes_;
  Seeds seeds_;
  const JobOptions& job_options_;
  Tuning& tuning_;
  std::map<Overrides, Trial> tried_;
  std::optional<Trial> best_;
  double best_cost_ = 0;
  nlopt_opt optimiser_ = nullptr;
  std::exception_ptr error_;
};

}  // namespace

uint64_t seeds_for_tuning(uint64_t count) {
  uint64_t all = count;
  for (uint64_t round = 0; round < kRounds; ++round) all += count *= kCheckFactor;
  return all;
}

Tuning tune(Lab& lab, std::span<const Axis> axes, Seeds seeds, const JobOptions& job_options,
            const Tally& baseline, uint64_t most_tries) {
  Trial start = {{}, seeds, baseline};
  Tuning tuning = {{start}, start, {}};
  for (uint64_t round = 0; round < kRounds && !tuning.confirmed; ++round) {
    Search search(lab, axes, start.seeds, job_options, tuning);
    search.run(start, most_tries - std::min<uint64_t>(most_tries, tuning.tries.size() - 1));
    tuning.best = search.best().value_or(tuning.best);
    if (!search.has_met()) break;

    const Seeds unseen = {start.seeds.first + start.seeds.count, kCheckFactor * start.seeds.count};
    start = {tuning.best.changes, unseen, assess(lab, tuning.best.changes, unseen, job_options)};
    tuning.checks.push_back(start);
    tuning.confirmed = start.tally.unmet(lab.base().expectations()).empty();
  }
  return tuning;
}

}  // namespace droves::lab
