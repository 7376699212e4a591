// `droves sweep`.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "host/cli/console.h"
#include "host/cli/lab/study.h"
#include "host/cli/lab/survey.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/lab/journal.h"
#include "host/save/codec.h"
#include "host/save/hash.h"
#include "host/save/revisions.h"
#include "host/sim/tables.h"

namespace droves::cli {
namespace {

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

lab::Identity identity_of(const Study& study, const lab::Design& design, bool has_series) {
  std::string factors;
  std::string in_full;
  for (const lab::Design::Factor& factor : design.factors()) {
    const std::vector<float> rounded(factor.values.begin(), factor.values.end());
    factors += to_bytes(factor.name) + to_bytes(rounded) + to_bytes(factor.stride);
    in_full += to_bytes(factor.values);
  }
  lab::Identity identity = study.identity();
  identity["the values of --vary"] =
      hash_text(hash_bytes(factors)) + hash_text(hash_bytes(in_full));
  identity["--series"] = to_bytes(has_series);
  return identity;
}

/// Empty if the table goes to a stream.
std::optional<std::string> journal_path(Study& study, const SweepOptions& options,
                                        const OutputFile& table) {
  if (table.is_stream()) {
    if (options.study.resume) throw InputError({}, "--resume needs --csv to name a file");
    return std::nullopt;
  }
  std::string path = options.csv + ".journal";
  study.files().reserve("the journal", path);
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
  Sweep(Study& study, const SweepOptions& options)
      : study_(study),
        design_(study.base(), options.study.variations, options.sampling, study.seeds()),
        table_(study.files().open("--csv", options.csv)),
        series_(options.series ? &study.files().open("--series", *options.series) : nullptr),
        journal_(journal_path(study, options, table_),
                 identity_of(study, design_, series_ != nullptr), options.study.resume) {}

  Exit run() {
    const bool finished = run_what_is_missing();
    SweepSummary survey(study_, design_);
    const uint64_t rows = write_tables(survey);
    if (study_.wants_report() && rows != 0) survey.write_report();
    if (finished) {
      journal_.close_sweep();
      if (!table_.is_stream() && study_.all_runs().runs_with(lab::Incident::OutOfMemory) != 0)
        note("--resume with more --memory does those runs again that did not fit");
    } else {
      note(fmt::format("interrupted. The table has the first {} of {}{}", rows,
                       counted(design_.runs(), "run"),
                       table_.is_stream() ? "" : "; --resume goes on from all that finished"));
    }
    study_.conclude(survey.text(), study_.options().json ? survey.json() : Json());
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
    lab::JobOptions terms = study_.terms();
    terms.hashes = true;
    try {
      study_.lab().run(
          missing.size(), [&](uint64_t nth) { return job(missing[nth]); }, terms,
          [&](const lab::Outcome& outcome) { journal_.add(outcome); });
    } catch (const Interruption&) {
      return false;
    }
    return true;
  }

  // Sketches are kept with or without --report, so that a later --resume can draw one.
  lab::Job job(uint64_t run) const {
    const lab::Detail sketch = is_charted(design_, run) ? lab::Detail::Sketch : lab::Detail::None;
    return {run, design_.seed_of(run), design_.setting(design_.setting_of(run)),
            series_ != nullptr ? lab::Detail::Full : sketch};
  }

  // It stops at the first gap: runs that die out end soonest, so those beyond it are no fair
  // sample.
  uint64_t write_tables(SweepSummary& survey) {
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
      survey.add(outcome);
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

  Study& study_;
  lab::Design design_;
  OutputFile& table_;
  OutputFile* series_;
  lab::Journal journal_;
};

}  // namespace

Exit sweep_command(const SweepOptions& options) {
  return conduct(options.study, [&](Study& study) { return Sweep(study, options).run(); });
}

}  // namespace droves::cli
