#include "bindings/python/native/commands.h"

#include <limits>
#include <utility>

#include "host/format/json.h"
#include "host/format/text.h"
#include "host/inspect/activity.h"
#include "host/inspect/slow_senses.h"
#include "host/platform/stopwatch.h"
#include "host/report/run_report.h"
#include "host/report/run_summary.h"
#include "host/report/studies.h"

namespace droves::python {
namespace {

constexpr double kSecondsBetweenProgress = 0.05;

void add_warnings(Response& response, std::span<const Diagnostic> warnings) {
  response.warnings.insert(response.warnings.end(), warnings.begin(), warnings.end());
}

void name_columns(Response& response, const Scenario& scenario) {
  for (const Kind& kind : scenario.model->kinds) response.kinds.push_back(kind.name);
  for (const Metric& metric : scenario.model->metrics) response.metrics.push_back(metric.name);
  for (const Expectation& each : scenario.expectations.list)
    response.expectations.push_back(each.name);
}

/// A null row is all empty.
void add_row(Response& response, const MetricRow* row) {
  std::vector<double>& cells = response.rows;
  if (row == nullptr) {
    cells.insert(cells.end(), 2 + response.kinds.size() + response.metrics.size(),
                 std::numeric_limits<double>::quiet_NaN());
    return;
  }
  cells.push_back(row->clock.tick);
  cells.push_back(row->clock.day);
  for (const double cell : lab::cells_of(*row)) cells.push_back(cell);
}

void add_sweep_row(Response& response, const lab::Design& design, const lab::Outcome& outcome,
                   const MetricRow* row) {
  for (const lab::Design::Factor& factor : design.factors())
    response.settings.push_back(
        as_written(factor.values[factor.level(design.setting_of(outcome.run))]));
  response.runs.insert(response.runs.end(),
                       {outcome.seed, outcome.hash, static_cast<uint64_t>(outcome.status())});
  for (const lab::Verdict& verdict : outcome.verdicts)
    response.runs.push_back(verdict.result == lab::Verdict::Result::Held ? 1 : 0);
  add_row(response, row);
}

void write_whole(OutputFile& file, std::string_view text) {
  file.write(text);
  file.commit();
}

Lineage begin_lineage(Simulation& simulation, OutputFile& file,
                      std::optional<report::RunReport>& page) {
  if (page) page->begin_lineage(simulation.clock().tick);
  Lineage lineage(simulation, [&](std::string_view line, const Kinship& row) {
    file.write(line);
    if (page) page->add(row);
  });
  file.write(lineage.header());
  lineage.write_living();
  return lineage;
}

/// A study, with its output files and the response that it fills in.
struct StudyCall {
  explicit StudyCall(const Request& request)
      : study(request.study, {request.simulation},
              {[this](std::span<const Diagnostic> warnings) { add_warnings(response, warnings); },
               [this, &request](double share) {
                 const auto done = static_cast<double>(total == 0 ? study.lab().runs() : total);
                 request.on_progress(total == 0 ? done : share * done, total);
               }}) {
    files.protect_inputs(request.study.scenario, study.scenario());
    page = files.open_if("report", request.report);
  }

  Response finish(const auto& result) {
    if (page != nullptr) write_whole(*page, report::html_of(study, result));
    response.text = report::text_of(study, result);
    response.json = report::json_of(study, result);
    return std::move(response);
  }

  Response response;
  uint64_t total = 0;  ///< Of runs. A search does not know it.
  lab::Study study;
  report::OutputSet files;
  OutputFile* page = nullptr;
};

}  // namespace

Response run(const Request& request) {
  const lab::StudyOptions& options = request.study;
  SimulationOptions settings = request.simulation;
  settings.memory_budget = settings.settled_budget();
  if (request.activity) settings.activity_counts.emplace();
  if (request.lineage) settings.watched = kLineageEvents;
  InitialState initial = open_initial_state(options.scenario, options.first_seed, options.overrides,
                                            *settings.memory_budget);
  Response response;
  name_columns(response, initial.scenario);
  if (!initial.saved) add_warnings(response, initial.scenario.warnings);
  report::OutputSet files;
  files.protect_inputs(options.scenario, initial.scenario);
  OutputFile* file = files.open_if("report", request.report);
  OutputFile* lineage_file = files.open_if("lineage", request.lineage);
  const Length length = options.length.value();
  const StopCondition finish(initial.clock(), length);

  Simulation simulation(std::move(initial), settings);
  report::RunSummary summary(simulation);
  std::optional<report::RunReport> page;
  if (file != nullptr) page.emplace(simulation.scenario(), simulation, options.every);
  std::optional<Lineage> lineage;
  if (lineage_file != nullptr) lineage.emplace(begin_lineage(simulation, *lineage_file, page));
  const auto take_row = [&] {
    const MetricRow row = simulation.row();
    add_row(response, &row);
    summary.add(row);
    if (page) page->add(row);
  };
  SlowSenses slow_senses;
  Stopwatch since_progress;
  bool has_row = false;
  while (!finish.reached(simulation.clock())) {
    simulation.step();
    if (lineage) lineage->write_tick(simulation.take_events());
    has_row = is_row_due(simulation.clock(), options.every.value_or(0));
    if (has_row) take_row();
    if (!has_row && page) page->look_between_rows();
    add_warnings(response, slow_senses.look(simulation));
    if (since_progress.seconds() < kSecondsBetweenProgress) continue;
    const double share = finish.progress(simulation.clock(), simulation.setup().day_length);
    request.on_progress(share * static_cast<double>(length.amount), length.amount);
    since_progress = {};
  }
  if (!has_row) take_row();
  request.on_progress(static_cast<double>(length.amount), length.amount);
  add_warnings(response, simulation.take_warnings());

  if (lineage) lineage_file->commit();
  if (page) write_whole(*file, page->html());
  Json json = summary.json();
  response.text = summary.text(false);
  if (request.activity) {
    const ActivityReport activity(simulation.model(), simulation.engine().activity_counts(0));
    json["activity"] = activity.json();
    response.text += activity.text();
    add_warnings(response, activity.warnings());
  }
  response.json = json_line(json);
  return response;
}

Response sweep(const Request& request) {
  StudyCall call(request);
  lab::Study& study = call.study;
  const lab::Design design(study.base(), request.study.variations, request.sampling, study.seeds());
  call.total = design.runs();
  const auto job = [&](uint64_t nth) {
    const bool is_charted = request.report && lab::is_charted(design, nth);
    const lab::RowsKept rows_kept = is_charted ? lab::RowsKept::Sampled : lab::RowsKept::None;
    return lab::Job{nth, design.seed_of(nth), design.setting(design.setting_of(nth)),
                    request.series ? lab::RowsKept::Full : rows_kept};
  };
  lab::JobOptions options = study.job_options();
  options.hashes = !request.series || request.report;
  std::vector<lab::Outcome> outcomes(design.runs());
  study.lab().run(design.runs(), job, options,
                  [&](const lab::Outcome& outcome) { outcomes[outcome.run] = outcome; });

  Response response = std::move(call.response);
  name_columns(response, study.scenario());
  lab::SweepSummary summary(study, design);
  for (lab::Outcome& kept : outcomes) {
    const lab::Outcome outcome = std::move(kept);
    if (request.report) summary.add(outcome);
    if (request.series) {
      for (const MetricRow& row : outcome.series) add_sweep_row(response, design, outcome, &row);
    } else {
      add_sweep_row(response, design, outcome, outcome.last ? &*outcome.last : nullptr);
    }
  }
  if (request.report) write_whole(*call.page, report::html_of(study, summary));
  return response;
}

Response test(const Request& request) {
  StudyCall call(request);
  call.total = request.study.seeds;
  call.study.require_expectations();
  OutputFile* junit = call.files.open_if("junit", request.junit);
  const lab::TestResult result = lab::run_test(call.study);
  if (junit != nullptr) write_whole(*junit, report::junit_xml(call.study, result));
  return call.finish(result);
}

Response stress(const Request& request) {
  StudyCall call(request);
  return call.finish(lab::run_stress(call.study, lab::stress_axes(call.study)));
}

Response tune(const Request& request) {
  StudyCall call(request);
  const std::vector<lab::Axis> axes = lab::tune_axes(call.study);
  OutputFile* out = request.out
                        ? &call.files.open("out", *request.out, report::kTunedFooter.is_unedited())
                        : nullptr;
  lab::TuneResult result = lab::run_tune(call.study, axes, request.tries);
  if (result.tuning.confirmed) call.response.toml = report::tuned_toml(call.study, result);
  if (out != nullptr) report::write_tuned(call.study, result, *out, *request.out);
  return call.finish(result);
}

}  // namespace droves::python
