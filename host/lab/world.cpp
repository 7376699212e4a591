#include "host/lab/world.h"

#include <algorithm>
#include <utility>

#include "host/save/hash.h"
#include "host/terrain/ground.h"
#include "model/random.h"

namespace droves::lab {

World::World(const BaseScenario& base, const JobOptions& terms, Job job)
    : base_(&base),
      terms_(&terms),
      job_(std::move(job)),
      variant_(&base.variant(job_.setting)),
      setup_(base.setup(job_.seed, job_.setting)),
      finish_line_(base.initial().clock(),
                   terms.fits_expectations
                       ? length_needed(*variant_, setup_.params, base.initial().clock())
                       : terms.length),
      judge_(*variant_, setup_.params, !terms.every),
      outcome_{job_.run, job_.seed},
      calendar_(base.initial().clock()) {
  const Model& model = *variant_->model;
  if (const std::optional<std::string> reason = base.unfairness(model, setup_))
    outcome_.incidents[Incident::UnfairMap] = {model.terrain->location, *reason};
}

bool World::follow(Engine& engine, uint32_t place) {
  const std::vector<Kind>& kinds = variant_->model->kinds;
  uint64_t agents = 0;
  uint64_t actors = 0;
  for (KindId kind = 0; kind < kinds.size(); ++kind) {
    const uint64_t count = engine.count(place, kind);
    agents += count;
    if (!kinds[kind].actions.empty()) actors += count;
  }
  const bool has_ticked = clock_.has_value();
  if (!has_ticked) {
    most_agents_ = terms_->most_agents.value_or(std::max(kUsualMostAgents, kUsualGrowth * agents));
  }
  if (agents > most_agents_) {
    note_warnings(engine, place);
    explode();
    return false;
  }
  outcome_.agent_ticks += std::exchange(actors_, actors);
  outcome_.peak = std::max(outcome_.peak, agents);
  const Clock clock = clock_.emplace(engine.clock(place));
  calendar_.follow(clock);

  const bool is_due = has_ticked && is_row_due(clock, terms_->every.value_or(0));
  const bool is_finished = finish_line_.reached(clock);
  is_last_ = is_finished || clock.tick == explodes_after_;
  moment_.reset();
  if (is_finished || is_due) {
    moment_ = is_finished ? Judge::Moment::End : Judge::Moment::Row;
  } else if (has_ticked && judge_.looks_between_rows(clock)) {
    moment_ = Judge::Moment::BetweenRows;
  }
  // Every row has its metrics taken, kept or not, since one that is not finite changes the
  // verdicts.
  if (is_last_ || is_due) return !variant_->model->metrics.empty();
  return moment_ && judge_.needs_metrics(clock.day);
}

void World::record(Engine& engine, uint32_t place, Metrics metrics) {
  if (moment_ || is_last_) take_row(engine, place, std::move(metrics));
  if (!is_last_) return;
  if (terms_->hashes) outcome_.hash = hash_state(*variant_->model, engine.state(place));
  note_warnings(engine, place);
  finish(!finish_line_.reached(clock_.value()));
}

void World::take_row(Engine& engine, uint32_t place, Metrics metrics) {
  MetricRow row = make_row(*variant_->model, engine, place, std::move(metrics));
  if (moment_) judge_.see(row, *moment_);
  const bool is_row = moment_ && *moment_ != Judge::Moment::BetweenRows;
  if (!is_row && !is_last_) return;

  row.metrics.resize(base_->model().metrics.size());
  if (is_last_ && terms_->hashes) outcome_.last = row;
  if (job_.detail == Detail::Sketch && is_row) sketch_.add(row);
  if (job_.detail == Detail::Full) outcome_.series.push_back(std::move(row));
}

void World::note_warnings(Engine& engine, uint32_t place) {
  std::vector<Warning>& known = outcome_.warnings;
  for (const Warning& warning : engine.warnings(place)) {
    if (std::ranges::find(known, warning.site, &Warning::site) == known.end())
      known.push_back(warning);
  }
}

void World::finish(bool exploded) {
  stage_ = Stage::Finished;
  outcome_.exploded = exploded;
  outcome_.verdicts = exploded
                          ? judge_.verdicts_cut_short(clock_.value_or(base_->initial().clock()))
                          : judge_.verdicts();
  if (job_.detail == Detail::Sketch) outcome_.series = sketch_.closed_buckets();
  note_incidents();
  outcome_.digest = judge_.digest();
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
    verdict = {Verdict::Result::RunNotFinite, calendar_.at(*tick), {}, 1};
}

void World::run_out_of_memory() {
  // No amount of memory would save a run that begins with more agents than it may have.
  lacked_memory_ =
      clock_ || !terms_->most_agents || base_->founders(setup_) <= *terms_->most_agents;
  explode();
}

void World::explode() {
  // It stopped short of an explosion only to give its state, so not even that fits.
  if (clock_ && clock_->tick == explodes_after_) throw std::bad_alloc();
  if (clock_ && terms_->hashes) {
    explodes_after_ = clock_->tick;
    stage_ = Stage::Overshot;
  } else {
    finish(true);
  }
}

void World::restart() {
  const std::optional<uint32_t> explodes_after = explodes_after_;
  const bool lacked_memory = lacked_memory_;
  *this = World(*base_, *terms_, job_);
  lacked_memory_ = lacked_memory;
  explodes_after_ = explodes_after;
}

void World::park(Engine& engine, uint32_t place) {
  note_warnings(engine, place);
  parked_ = engine.state(place);
}

std::optional<WorldState> World::take_state() {
  if (parked_) return std::exchange(parked_, std::nullopt);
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
