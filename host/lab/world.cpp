#include "host/lab/world.h"

#include <algorithm>
#include <utility>

#include "host/save/hash.h"
#include "host/terrain/ground.h"
#include "model/random.h"

namespace droves::lab {

World::World(const BaseScenario& base, const JobOptions& job_options, Job job)
    : base_(&base),
      job_options_(&job_options),
      job_(std::move(job)),
      variant_(&base.variant(job_.setting)),
      setup_(base.setup(job_.seed, job_.setting)),
      stop_condition_(base.initial().clock(),
                      job_options.fits_expectations
                          ? length_needed(*variant_, setup_.params, base.initial().clock())
                          : job_options.length),
      checker_(*variant_, setup_.params, !job_options.every),
      outcome_{job_.run, job_.seed},
      clock_history_(base.initial().clock()) {
  const Model& model = *variant_->model;
  if (const std::optional<std::string> reason = base.unfairness(model, setup_))
    outcome_.incidents[Incident::UnfairMap] = {model.terrain->location, *reason};
}

bool World::observe(Engine& engine, uint32_t index) {
  const std::vector<Kind>& kinds = variant_->model->kinds;
  uint64_t agents = 0;
  uint64_t actors = 0;
  for (KindId kind = 0; kind < kinds.size(); ++kind) {
    const uint64_t count = engine.count(index, kind);
    agents += count;
    if (!kinds[kind].actions.empty()) actors += count;
  }
  const bool has_ticked = clock_.has_value();
  if (!has_ticked) {
    most_agents_ =
        job_options_->most_agents.value_or(std::max(kUsualMostAgents, kUsualGrowth * agents));
  }
  if (agents > most_agents_) {
    note_warnings(engine, index);
    explode();
    return false;
  }
  outcome_.agent_ticks += std::exchange(actors_, actors);
  outcome_.peak = std::max(outcome_.peak, agents);
  const Clock clock = clock_.emplace(engine.clock(index));
  clock_history_.observe(clock);

  const bool is_due = has_ticked && is_row_due(clock, job_options_->every.value_or(0));
  const bool is_finished = stop_condition_.reached(clock);
  is_last_ = is_finished || clock.tick == explodes_after_;
  moment_.reset();
  if (is_finished || is_due) {
    moment_ = is_finished ? ExpectationChecker::Moment::End : ExpectationChecker::Moment::Row;
  } else if (has_ticked && checker_.looks_between_rows(clock)) {
    moment_ = ExpectationChecker::Moment::BetweenRows;
  }
  // Every row has its metrics taken, kept or not, since one that is not finite changes the
  // verdicts.
  if (is_last_ || is_due) return !variant_->model->metrics.empty();
  return moment_ && checker_.needs_metrics(clock.day);
}

void World::record(Engine& engine, uint32_t index, Metrics metrics) {
  if (moment_ || is_last_) take_row(engine, index, std::move(metrics));
  if (!is_last_) return;
  if (job_options_->hashes) outcome_.hash = hash_state(*variant_->model, engine.state(index));
  note_warnings(engine, index);
  finish(!stop_condition_.reached(clock_.value()));
}

void World::take_row(Engine& engine, uint32_t index, Metrics metrics) {
  MetricRow row = make_row(*variant_->model, engine, index, std::move(metrics));
  if (moment_) checker_.check(row, *moment_);
  const bool is_row = moment_ && *moment_ != ExpectationChecker::Moment::BetweenRows;
  if (!is_row && !is_last_) return;

  row.metrics.resize(base_->model().metrics.size());
  if (is_last_ && job_options_->hashes) outcome_.last = row;
  if (job_.rows_kept == RowsKept::Sampled && is_row) sampled_rows_.add(row);
  if (job_.rows_kept == RowsKept::Full) outcome_.series.push_back(std::move(row));
}

void World::note_warnings(Engine& engine, uint32_t index) {
  std::vector<Warning>& known = outcome_.warnings;
  for (const Warning& warning : engine.warnings(index)) {
    if (std::ranges::find(known, warning.site, &Warning::site) == known.end())
      known.push_back(warning);
  }
}

void World::finish(bool exploded) {
  stage_ = Stage::Finished;
  outcome_.exploded = exploded;
  outcome_.verdicts = exploded
                          ? checker_.verdicts_cut_short(clock_.value_or(base_->initial().clock()))
                          : checker_.verdicts();
  if (job_.rows_kept == RowsKept::Sampled) outcome_.series = sampled_rows_.closed_buckets();
  note_incidents();
  outcome_.digest = checker_.digest();
  for (const Verdict& verdict : outcome_.verdicts)
    outcome_.digest = draws::mix(outcome_.digest + static_cast<uint64_t>(verdict.result));
}

void World::note_incidents() {
  const Model& model = *variant_->model;
  outcome_.incidents.merge(incidents_in(model, outcome_.warnings));
  if (lacked_memory_)
    outcome_.incidents[Incident::OutOfMemory] = {{}, "it did not fit in the memory budget"};
  const std::optional<uint32_t> tick = first_tick_not_finite(model, outcome_.warnings);
  if (!tick) return;
  for (Verdict& verdict : outcome_.verdicts)
    verdict = {Verdict::Result::RunNotFinite, clock_history_.at(*tick), {}, 1};
}

void World::run_out_of_memory() {
  // No amount of memory would save a run that begins with more agents than it may have.
  lacked_memory_ = clock_ || !job_options_->most_agents ||
                   base_->starting_agents(setup_) <= *job_options_->most_agents;
  explode();
}

void World::explode() {
  // It stopped short of an explosion only to give its state, so not even that fits.
  if (clock_ && clock_->tick == explodes_after_) throw std::bad_alloc();
  if (clock_ && job_options_->hashes) {
    explodes_after_ = clock_->tick;
    stage_ = Stage::Overshot;
  } else {
    finish(true);
  }
}

void World::restart() {
  const std::optional<uint32_t> explodes_after = explodes_after_;
  const bool lacked_memory = lacked_memory_;
  *this = World(*base_, *job_options_, job_);
  lacked_memory_ = lacked_memory;
  explodes_after_ = explodes_after;
}

void World::suspend(Engine& engine, uint32_t index) {
  note_warnings(engine, index);
  suspended_ = engine.state(index);
}

std::optional<WorldState> World::take_state() {
  if (suspended_) return std::exchange(suspended_, std::nullopt);
  if (!base_->initial().saved) return std::nullopt;
  return base_->saved_state(job_.seed, job_.setting);
}

Outcome outcome_without_map(const BaseScenario& base, const Job& job, const MapError& error) {
  Outcome outcome = {job.run, job.seed};
  outcome.incidents[Incident::NoMap] = error.faults().front();
  outcome.verdicts.assign(base.expectations().list.size(),
                          {Verdict::Result::NoMap, base.initial().clock(), {}, 1});
  return outcome;
}

}  // namespace droves::lab
