// The stored form of the lab's types, for the journal and for messages between MPI ranks. An
// outcome's form is part of the journal's format: see docs/lab.md.
#pragma once

#include <vector>

#include "host/lab/batch_workers.h"
#include "host/save/serialise.h"

namespace droves {

void serialise(auto& archive, Warning& warning) { archive(warning.site, warning.tick, warning.id); }

void serialise(auto& archive, Diagnostic& diagnostic) {
  Location& location = diagnostic.location;
  archive(location.file, location.line, location.column, diagnostic.message);
}

}  // namespace droves

namespace droves::lab {

void serialise(auto& archive, Verdict& verdict) {
  archive(verdict.result, verdict.clock);
  if (archive.reads_version(1)) {
    std::vector<float> narrow;
    archive(narrow);
    verdict.values.assign(narrow.begin(), narrow.end());
  } else {
    archive(verdict.values);
  }
  archive(verdict.shortfall);
}

void serialise(auto& archive, Outcome& run) {
  archive(run.run, run.seed, run.exploded, run.hash, run.last, run.verdicts, run.series,
          run.warnings, run.agent_ticks, run.peak);
  if (archive.reads_version(1)) {
    run.revision = 1;
  } else {
    archive(run.revision, run.incidents, run.digest);
  }
}

void serialise(auto& archive, JobOptions& options) {
  archive(options.length.amount, options.length.unit, options.every, options.most_agents,
          options.hashes, options.fits_expectations);
}

void serialise(auto& archive, Job& job) { archive(job.run, job.seed, job.setting, job.rows_kept); }

void serialise(auto& archive, Task& task) { archive(task.job_options, task.jobs, task.threads); }

void serialise(auto& archive, WorkerResults& results) {
  archive(results.outcomes, results.tasks_done, results.failure, results.is_bad_input,
          results.under_way);
}

void serialise(auto& archive, BatchLimits& limits) {
  archive(limits.batches, limits.fewest_worlds, limits.most_worlds, limits.agents);
}

}  // namespace droves::lab
