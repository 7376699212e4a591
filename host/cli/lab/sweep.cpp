// `droves sweep` runs many settings, keeps them in a journal, and writes a CSV row for each run.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <set>

#include "host/cli/console.h"
#include "host/cli/lab/study.h"
#include "host/cli/values.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/lab/journal.h"
#include "host/save/codec.h"
#include "host/save/hash.h"
#include "host/save/revisions.h"
#include "host/sim/tables.h"

namespace droves::cli {
namespace {

struct SweepOptions {
  StudyFlags study;
  lab::Sampling sampling;
  std::string csv;
  std::optional<std::string> series;
};

/// A name that would come twice gets a prefix, which no scenario's name can have.
std::string header(const lab::Design& design, const Model& model,
                   const std::vector<std::string>& own) {
  std::vector<std::string> names = own;
  const auto add = [&](const std::string& prefix, const std::string& name) {
    names.push_back(std::ranges::find(own, name) == own.end() ? name : prefix + name);
  };
  names.insert(names.end(), {"tick", "day"});
  for (const Kind& kind : model.kinds) add("kinds.", kind.name);
  for (const Metric& metric : model.metrics) add("metrics.", metric.name);
  std::string line;
  for (const lab::Design::Factor& factor : design.factors()) {
    const bool clashes = std::ranges::find(names, factor.name) != names.end();
    line += csv_text(clashes ? "params." + factor.name : factor.name) + ",";
  }
  for (const std::string& name : names) line += csv_text(name) + ",";
  line.back() = '\n';
  return line;
}

lab::Identity identity_of(const StudyCommand& command, const lab::Design& design, bool has_series) {
  std::string factors;
  std::string in_full;
  for (const lab::Design::Factor& factor : design.factors()) {
    const std::vector<float> rounded(factor.values.begin(), factor.values.end());
    factors += to_bytes(factor.name) + to_bytes(rounded) + to_bytes(factor.stride);
    in_full += to_bytes(factor.values);
  }
  lab::Identity identity = command.identity();
  identity["the values of --vary"] =
      hash_text(hash_bytes(factors)) + hash_text(hash_bytes(in_full));
  identity["--series"] = to_bytes(has_series);
  return identity;
}

/// Empty if the table goes to a stream.
std::optional<std::string> journal_path(StudyCommand& command, const SweepOptions& options,
                                        const OutputFile& table) {
  if (table.is_stream()) {
    if (options.study.resume) throw InputError({}, "--resume needs --csv to name a file");
    return std::nullopt;
  }
  std::string path = options.csv + ".journal";
  command.files().reserve("the journal", path);
  if (options.study.resume && !std::filesystem::exists(path) &&
      std::filesystem::exists(options.csv)) {
    throw InputError({}, fmt::format("cannot resume: '{}' has no '{}' beside it. Without --resume, "
                                     "the sweep starts afresh and replaces it",
                                     options.csv, path));
  }
  return path;
}

class Sweep {
 public:
  Sweep(StudyCommand& command, const SweepOptions& options)
      : command_(command),
        study_(command.study()),
        design_(study_.base(), study_.options().variations, options.sampling, study_.seeds()),
        table_(command.files().open("--csv", options.csv)),
        series_(command.files().open_if("--series", options.series)),
        journal_(journal_path(command, options, table_),
                 identity_of(command, design_, series_ != nullptr), options.study.resume) {}

  Exit run() {
    const bool finished = run_what_is_missing();
    lab::SweepSummary summary(study_, design_);
    const uint64_t rows = write_tables(summary);
    if (rows != 0) command_.write_report(summary);
    if (finished) {
      journal_.close_sweep();
      if (!table_.is_stream() && study_.all_runs().runs_with(lab::Incident::OutOfMemory) != 0)
        note("--resume with more --memory does those runs again that did not fit");
    } else {
      note(fmt::format("interrupted. The table has the first {} of {}{}", rows,
                       counted(design_.runs(), "run"),
                       table_.is_stream() ? "" : "; --resume goes on from all that finished"));
    }
    command_.print_result(summary);
    return finished ? Exit::Done : Exit::Interrupted;
  }

 private:
  bool run_what_is_missing() {
    std::vector<uint64_t> missing;
    std::map<uint32_t, uint64_t> by_revision;
    for (uint64_t run = 0; run < design_.runs(); ++run) {
      if (journal_.is_done(run)) {
        ++by_revision[journal_.find(run).value().revision];
      } else {
        missing.push_back(run);
      }
    }
    if (missing.size() != design_.runs()) {
      note(fmt::format("resuming: {} of {} are done", design_.runs() - missing.size(),
                       counted(design_.runs(), "run")));
    }
    by_revision.erase(kRulesRevision);
    for (const auto& [revision, runs] : by_revision) {
      note(
          fmt::format("the journal has {} by {}. They are kept, though `run` may not replay them "
                      "to the same hash; without --resume the sweep starts afresh",
                      counted(runs, "run"), against_current({revision})));
    }
    lab::JobOptions job_options = study_.job_options();
    job_options.hashes = true;
    try {
      study_.lab().run(
          missing.size(), [&](uint64_t nth) { return job(missing[nth]); }, job_options,
          [&](const lab::Outcome& outcome) { journal_.add(outcome); });
    } catch (const Interruption&) {
      return false;
    }
    return true;
  }

  // Sketches are kept with or without --report, so that a later --resume can draw one.
  lab::Job job(uint64_t run) const {
    const lab::RowsKept sampled =
        lab::is_charted(design_, run) ? lab::RowsKept::Sampled : lab::RowsKept::None;
    return {run, design_.seed_of(run), design_.setting(design_.setting_of(run)),
            series_ != nullptr ? lab::RowsKept::Full : sampled};
  }

  // It stops at the first gap: runs that die out end soonest, so those beyond it are no fair
  // sample.
  uint64_t write_tables(lab::SweepSummary& summary) {
    const Model& model = study_.base().model();
    std::set<uint32_t> revisions;
    uint64_t rows = 0;
    for (; rows < design_.runs(); ++rows) {
      const std::optional<lab::Journal::Entry> entry = journal_.find(rows);
      if (!entry) break;
      revisions.insert(entry->revision);
    }
    const bool is_mixed = revisions.size() > 1;
    std::vector<std::string> own = {"seed"};
    if (is_mixed) own.emplace_back("revision");
    if (series_ != nullptr) series_->write(header(design_, model, own));
    own.insert(own.end(), {"hash", "status"});
    table_.write(header(design_, model, own));
    for (uint64_t run = 0; run < rows; ++run) {
      const lab::Outcome outcome = journal_.read(run);
      study_.enforce_strictness(outcome);
      write_rows(outcome, is_mixed);
      summary.add(outcome);
    }
    OutputFile::commit_together(std::array{series_, &table_});
    return rows;
  }

  void write_rows(const lab::Outcome& outcome, bool marks_revision) {
    const Model& model = study_.base().model();
    std::string key;
    for (const lab::Design::Factor& factor : design_.factors())
      key += exact_text(factor.values[factor.level(design_.setting_of(outcome.run))]) + ",";
    key += std::to_string(outcome.seed) + ",";
    if (marks_revision) key += std::to_string(outcome.revision) + ",";
    const std::string no_row = std::string(1 + model.kinds.size() + model.metrics.size(), ',');
    table_.write(fmt::format("{}{},{},{}", key, outcome.last ? hash_text(outcome.hash) : "",
                             lab::status_name(outcome.status()),
                             outcome.last ? metrics_line(model, *outcome.last) : no_row + "\n"));
    if (series_ == nullptr) return;
    for (const MetricRow& row : outcome.series) series_->write(key + metrics_line(model, row));
  }

  StudyCommand& command_;
  lab::Study& study_;
  lab::Design design_;
  OutputFile& table_;
  OutputFile* series_;
  lab::Journal journal_;
};

void add_sampling(Flags& flags, lab::Sampling& sampling, Text flag, lab::Sampling::Method method,
                  Text help) {
  flags.value(flag, "N", help, [&sampling, method](Text text) {
    if (sampling.method != lab::Sampling::Method::None)
      throw InputError({}, "give only one of --lhs and --sobol");
    sampling = {method, parse_whole(text, 1, lab::kMostSettings)};
  });
}

}  // namespace

void add_sweep(CLI::App& program, Job& job) {
  Flags flags(program, "sweep", "Run many settings on the same seeds, with a row for each run",
              "  droves sweep desert --vary food_per_day=20:60:10 --vary founders=5,10,20 "
              "--seeds 20 --csv runs.csv\n"
              "  droves sweep desert --vary side=20:80 --vary mutation --sobol 256 --csv runs.csv");
  const auto options = std::make_shared<SweepOptions>();
  add_vary(flags, options->study, "PARAM=VALUES",
           "LOW:HIGH:STEP, a list A,B,C, or a range LOW:HIGH to sample");
  add_sampling(flags, options->sampling, "--lhs", lab::Sampling::Method::LatinHypercube,
               "Sample the ranges at N points of a Latin hypercube");
  add_sampling(flags, options->sampling, "--sobol", lab::Sampling::Method::Sobol,
               "Sample the ranges at the first N points of Sobol's sequence");
  flags.required("--csv", "FILE", "Write a row for each run",
                 [options](Text text) { options->csv = text; });
  flags.file("--series", options->series, "Write every row of every run too, as CSV");
  flags.toggle("--resume", options->study.resume, "Keep the runs that an earlier sweep finished");
  add_study(flags, options->study, 1);
  choose_study(
      flags, job, options->study,
      [options](StudyCommand& command) { return Sweep(command, *options).run(); },
      lab::kUsualLength);
}

}  // namespace droves::cli
