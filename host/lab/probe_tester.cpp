#include "host/lab/probe_tester.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace droves::lab {
namespace {

constexpr int kMostStages = 3;
constexpr uint64_t kStageGrowth = 4;
/// The chance that one stage of one test calls a setting safe that is not. A range has two ends,
/// and by Bonferroni's inequality all of their tests together stay within 5%.
constexpr double kRiskOfFalseSafe = 0.001;
static_assert(2 * ProbeTester::kMostConfirmations * kMostStages * kRiskOfFalseSafe <= 0.05);
constexpr double kRiskOfFalseBreak = 0.005;
constexpr double kRiskOfFalseAlarm = 0.05;

constexpr uint64_t kFreshSeedsForEachSeed = 3;
constexpr double kLargestFirstStage = 100'000;
/// No sample can show that every seed holds, so such an expectation gets the seeds of this share.
constexpr double kShareThatStandsForAll = 0.95;

/// Enough that a setting is safe at once if no run fails.
uint64_t first_stage_for(const Expectations& all, Seeds seeds) {
  double needed = 1;
  for (const Expectation& each : all.list) {
    if (each.share == 0) continue;
    const double share = each.share == 1 ? kShareThatStandsForAll : each.share;
    needed = std::max(needed, std::ceil(std::log(kRiskOfFalseSafe) / std::log(share)));
  }
  return std::max(static_cast<uint64_t>(std::min(needed, kLargestFirstStage)),
                  kFreshSeedsForEachSeed * seeds.count);
}

uint64_t growth_over(int stages) {
  uint64_t factor = 1;
  for (int stage = 0; stage < stages; ++stage) factor *= kStageGrowth;
  return factor;
}

std::vector<Overrides> settings_of(std::span<Probe* const> probes) {
  std::vector<Overrides> settings;
  for (const Probe* probe : probes) settings.push_back(probe->setting);
  return settings;
}

}  // namespace

double binomial_tail(uint64_t successes, uint64_t trials, double chance) {
  if (successes == 0 || chance >= 1) return 1;
  if (chance <= 0) return 0;
  const auto n = static_cast<double>(trials);
  double sum = 0;
  for (uint64_t count = successes; count <= trials; ++count) {
    const auto k = static_cast<double>(count);
    sum += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                    k * std::log(chance) + (n - k) * std::log1p(-chance));
  }
  return sum;
}

ProbeTester::ProbeTester(const Expectations& all, Evaluator evaluator, Seeds seeds,
                         const Tally& baseline)
    : all_(all),
      evaluator_(std::move(evaluator)),
      seeds_(seeds),
      own_digest_(baseline.digest),
      next_seed_(seeds.first + seeds.count),
      first_stage_(first_stage_for(all, seeds)) {
  // If the scenario's own setting takes the last stage to confirm, so will those near it.
  const int stages = test_in_stages(std::array{&baseline_}, kMostStages, false);
  if (baseline_.finding == Finding::Safe) stages_ = std::max(stages_, stages);
}

void ProbeTester::screen(std::span<Probe* const> probes) {
  std::vector<Overrides> settings = settings_of(probes);
  std::erase_if(settings, [&](const Overrides& each) { return screened_.contains(each); });
  const std::vector<Tally> tallies = evaluator_.assess(settings, seeds_);
  for (size_t i = 0; i < settings.size(); ++i) screened_.emplace(settings[i], tallies[i]);
  for (Probe* probe : probes) {
    probe->seeds = seeds_;
    probe->tally = screened_.at(probe->setting);
    probe->finding = screening(probe->tally);
    probe->changed_results = probe->tally.digest != own_digest_;
  }
}

void ProbeTester::confirm(std::span<Probe* const> probes) { test_in_stages(probes, stages_, true); }

bool ProbeTester::fails_clearly(const Probe& probe) const {
  return is_below_share(probe.tally, 1, kRiskOfFalseAlarm);
}

void ProbeTester::check_baseline_against(const Probe& broken) {
  if (broken.seeds.first == seeds_.first || !has_counterexample(broken.tally)) return;
  const Tally tally = evaluator_.assess(std::array{Overrides{}}, broken.seeds).front();
  if (has_counterexample(tally)) baseline_ = {{}, 0, Finding::Broken, broken.seeds, tally};
}

// Giving up on a setting that looks like staying doubtful saves runs, and can call nothing safe.
int ProbeTester::test_in_stages(std::span<Probe* const> probes, int stages, bool may_give_up) {
  std::vector<Probe*> open(probes.begin(), probes.end());
  for (Probe* probe : open) probe->tally = {};
  Seeds used = {next_seed_, 0};
  int stage = 0;
  for (; stage < stages && !open.empty(); ++stage) {
    const Seeds more = {next_seed_, first_stage_ * growth_over(stage) - used.count};
    next_seed_ += more.count;
    used.count += more.count;
    const std::vector<Tally> tallies = evaluator_.assess(settings_of(open), more);
    for (size_t i = 0; i < open.size(); ++i) {
      open[i]->seeds = used;
      open[i]->tally.merge(tallies[i]);
      open[i]->finding = conclusion(open[i]->tally, 1);
    }
    const uint64_t growth_left = growth_over(stages - 1 - stage);
    std::erase_if(open, [&](const Probe* probe) {
      return probe->finding != Finding::Doubtful ||
             (may_give_up && conclusion(probe->tally, growth_left) == Finding::Doubtful);
    });
  }
  return stage;
}

Finding ProbeTester::conclusion(const Tally& tally, uint64_t scale) const {
  if (is_below_share(tally, scale, kRiskOfFalseBreak)) return Finding::Broken;
  for (size_t i = 0; i < all_.list.size(); ++i) {
    const float share = all_.list[i].share;
    const uint64_t held = tally.scores[i].held;
    const bool is_shown =
        share == 1 ? held == tally.runs
                   : binomial_tail(scale * held, scale * tally.runs, share) <= kRiskOfFalseSafe;
    if (share != 0 && !is_shown) return Finding::Doubtful;
  }
  return Finding::Safe;
}

// A run that exploded might have gone on to hold, so it is no evidence of a break.
bool ProbeTester::is_below_share(const Tally& tally, uint64_t scale, double risk) const {
  for (size_t i = 0; i < all_.list.size(); ++i) {
    const double share = all_.list[i].share;
    const uint64_t failed = tally.runs - tally.scores[i].held - tally.scores[i].cut_short;
    if (share == 1 ? failed != 0
                   : binomial_tail(scale * failed, scale * tally.runs, 1 - share) <= risk)
      return true;
  }
  return false;
}

Finding ProbeTester::screening(const Tally& tally) const {
  const std::vector<size_t> unmet = tally.unmet(all_);
  if (unmet.empty()) return Finding::Held;
  if (has_counterexample(tally)) return Finding::Broken;
  const bool is_due_to_explosions = std::ranges::all_of(unmet, [&](size_t i) {
    const Score& score = tally.scores[i];
    return reaches(score.held + score.cut_short, tally.runs, all_.list[i].share);
  });
  return is_due_to_explosions ? Finding::Outgrew : Finding::Failed;
}

}  // namespace droves::lab
