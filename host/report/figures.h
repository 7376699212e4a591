// The charts, heat maps and tables that several HTML reports share.
#pragma once

#include <span>
#include <string>

#include "host/lab/study.h"
#include "host/report/page.h"
#include "host/scenario/scenario.h"

namespace droves::report {

/// Survival curves, then the kinds, inherited values and the other metrics over time. `params` are
/// those of every history, or none if they differ.
void add_histories(Page& page, const Scenario& scenario,
                   std::span<const lab::NamedHistory> histories, std::span<const double> params,
                   const Legend& legend = {});

/// Where every expectation is met, then how each fares. `cells` has the place on the map of each
/// tally, and several may share one.
void add_verdict_maps(Page& page, const Expectations& all, const HeatMap& blank,
                      std::span<const lab::Tally> tallies, std::span<const size_t> cells);
/// NaN is an empty cell.
void add_amount_map(Page& page, HeatMap map, std::span<const double> amounts);

/// The scenario's params, with what each is for. Those that a study varied have no one value.
void add_params(Page& page, const Model& model, std::span<const double> values,
                std::span<const std::string> varied = {});

inline constexpr std::string_view kScoresNote =
    "A dot is the share of the seeds on which it held, within its 95% interval. The upright line "
    "is the share that it needs.";
inline constexpr std::string_view kMapsNote =
    "Teal is met. Orange is not, and is darker the further it falls short.";

/// A row for each expectation, with its share, its interval and the share that it needs.
void add_scores(Page& page, const Expectations& all, const lab::Tally& tally,
                std::optional<uint64_t> every);

/// A line for each share that is needed, short of all.
std::vector<ReferenceLine> needed_shares(const Expectations& all);

/// Adds a share at `x`, with its interval as the band. Marks show that as upright bars.
void add_share(Series& series, double x, uint64_t held, uint64_t runs);

}  // namespace droves::report
