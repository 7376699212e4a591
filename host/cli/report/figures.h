// The parts that several reports share.
#pragma once

#include <span>
#include <string>

#include "host/cli/report/page.h"
#include "host/lab/history.h"
#include "host/lab/tally.h"
#include "host/scenario/scenario.h"

namespace droves::cli {

/// Some runs that are drawn in one colour.
struct Trace {
  std::string name;
  lab::History history;
};

/// Survival curves, then the kinds, the traits and the other metrics over time.
void add_histories(Page& page, const Scenario& scenario, std::span<const Trace> traces);

/// A row for each expectation, with its share, its interval and the share that it needs.
void add_scores(Page& page, const Expectations& all, const lab::Tally& tally);

/// Adds a share at `x`, with its interval as the band.
void add_share(Series& series, double x, uint64_t held, uint64_t runs);

}  // namespace droves::cli
