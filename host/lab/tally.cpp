#include "host/lab/tally.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "model/random.h"

namespace droves::lab {

Interval wilson_interval(uint64_t successes, uint64_t trials) {
  if (trials == 0) return {};
  constexpr double kZ = 1.959963984540054;
  const auto n = static_cast<double>(trials);
  const auto k = static_cast<double>(successes);
  const double middle = (k + kZ * kZ / 2) / (n + kZ * kZ);
  const double half = kZ * std::sqrt(k * (n - k) / n + kZ * kZ / 4) / (n + kZ * kZ);
  return {successes == 0 ? 0 : middle - half, successes == trials ? 1 : middle + half};
}

// 0.8 as a float32 is a little more than 4 in 5, so both sides are rounded alike.
bool reaches(uint64_t successes, uint64_t trials, float share) {
  return static_cast<float>(static_cast<double>(successes) / static_cast<double>(trials)) >= share;
}

void Tally::add(const Outcome& outcome) {
  Tally one = {1, outcome.exploded ? 1U : 0U, outcome.peak};
  one.digest = draws::mix(outcome.digest + outcome.seed);
  for (const auto& [incident, words] : outcome.incidents)
    one.incidents[incident] = {1, outcome.seed, words.message};
  for (const Verdict& verdict : outcome.verdicts) {
    Score& score = one.scores.emplace_back();
    if (verdict.result == Verdict::Result::Held) {
      score.held = 1;
      continue;
    }
    score.cut_short = verdict.result == Verdict::Result::Exploded ? 1 : 0;
    score.shortfall = static_cast<uint64_t>(verdict.shortfall * 1e6);
    Score::Failure& failure = score.first_failure.emplace(Score::Failure{outcome.seed, verdict});
    if (verdict.result == Verdict::Result::RunNotFinite)
      failure.cause = one.incidents[Incident::NotFinite].message;
    if (verdict.result == Verdict::Result::NoMap)
      failure.cause = one.incidents[Incident::NoMap].message;
  }
  merge(one);
}

void Tally::merge(const Tally& other) {
  runs += other.runs;
  exploded += other.exploded;
  peak = std::max(peak, other.peak);
  digest += other.digest;
  for (const auto& [incident, more] : other.incidents) {
    IncidentCount& count = incidents[incident];
    if (count.runs == 0 ||
        std::tie(more.first_seed, more.message) < std::tie(count.first_seed, count.message))
      count = {count.runs, more.first_seed, more.message};
    count.runs += more.runs;
  }
  scores.resize(std::max(scores.size(), other.scores.size()));
  for (size_t i = 0; i < other.scores.size(); ++i) {
    const Score& more = other.scores[i];
    Score& score = scores[i];
    score.held += more.held;
    score.cut_short += more.cut_short;
    score.shortfall += more.shortfall;
    if (more.first_failure &&
        (!score.first_failure || more.first_failure->seed < score.first_failure->seed))
      score.first_failure = more.first_failure;
  }
}

uint64_t Tally::runs_with(Incident incident) const {
  const auto found = incidents.find(incident);
  return found == incidents.end() ? 0 : found->second.runs;
}

double Tally::share(size_t expectation) const {
  return static_cast<double>(scores[expectation].held) / static_cast<double>(runs);
}

Interval Tally::interval(size_t expectation) const {
  return wilson_interval(scores[expectation].held, runs);
}

bool Tally::meets(const Expectations& all, size_t expectation) const {
  return reaches(scores[expectation].held, runs, all.list[expectation].share);
}

std::vector<size_t> Tally::unmet(const Expectations& all) const {
  std::vector<size_t> list;
  for (size_t i = 0; i < scores.size(); ++i) {
    if (!meets(all, i)) list.push_back(i);
  }
  return list;
}

void require_seeds(Seeds seeds) {
  constexpr uint64_t kLast = std::numeric_limits<uint64_t>::max();
  if (seeds.count - 1 <= kLast - seeds.first) return;
  throw InputError({}, fmt::format("{} seeds from {} upward would pass the last one, {}",
                                   seeds.count, seeds.first, kLast));
}

// A setting's seeds go together, so that the worlds of a batch are alike and end together.
std::vector<Tally> assess(Lab& lab, std::span<const Overrides> settings, Seeds seeds,
                          const JobOptions& job_options) {
  std::vector<Tally> tallies(settings.size());
  lab.run(
      settings.size() * seeds.count,
      [&](uint64_t run) {
        return Job{run, seeds.first + run % seeds.count, settings[run / seeds.count]};
      },
      job_options,
      [&](const Outcome& outcome) { tallies[outcome.run / seeds.count].add(outcome); });
  return tallies;
}

Tally assess(Lab& lab, const Overrides& setting, Seeds seeds, const JobOptions& job_options,
             History* history) {
  Tally tally;
  const auto is_charted = [&](uint64_t run) { return history != nullptr && run < kChartedRuns; };
  lab.run(
      seeds.count,
      [&](uint64_t run) {
        return Job{run, seeds.first + run, setting,
                   is_charted(run) ? RowsKept::Sampled : RowsKept::None};
      },
      job_options,
      [&](const Outcome& outcome) {
        tally.add(outcome);
        if (is_charted(outcome.run)) history->add(outcome);
      });
  return tally;
}

}  // namespace droves::lab
