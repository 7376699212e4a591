// A line search from the scenario's own setting for the point where it stops being safe: a scan,
// then bisection, then confirmation on fresh seeds.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "host/lab/axis.h"
#include "host/lab/probe_tester.h"

namespace droves::lab {

/// How far one direction is safe. What lies between `safe` and `furthest()` is doubtful.
struct Edge {
  enum class End : uint8_t {
    Bound,    ///< No break was confirmed as far as the range goes.
    Breaks,   ///< At `beyond`.
    Outgrew,  ///< At `beyond`, too many runs exploded to tell.
  };

  End end = End::Bound;
  Probe safe = {};  ///< The furthest that is confirmed, or else the scenario's own setting.
  std::optional<Probe> beyond = {};
  std::vector<Probe> probes = {};  ///< By distance. The first is the scenario's own setting.
  bool changed_results = false;    ///< At any of them.

  const Probe& furthest() const { return beyond ? *beyond : probes.back(); }
  bool has_doubt() const { return furthest().distance > safe.distance; }
  /// Infinite unless it breaks.
  double distance() const;
};

class EdgeSearch {
 public:
  /// One axis's part in the unit vector that the search follows.
  struct Component {
    const Axis* axis;
    double weight;  ///< The squares add up to 1.
  };

  /// Only a search along one axis confirms a safe end. If a setting that way is known to be
  /// `broken`, the search looks no further than that.
  EdgeSearch(std::vector<Component> components, double length, const Probe& baseline,
             const std::optional<Probe>& broken = {});

  /// All take each step together, so that their runs fill the machine.
  static void run(ProbeTester& tester, std::span<EdgeSearch> searches);

  Edge edge() const;

 private:
  enum class Stage : uint8_t { Scan, Narrow, ConfirmSafe, ConfirmBreak, Done };
  struct ProbeRequest {
    Probe probe;
    bool needs_fresh_seeds = false;
  };
  using Probes = std::map<double, Probe>;

  /// Empty once the search is over. Likewise each of the next four, once its stage is.
  std::optional<ProbeRequest> next(const ProbeTester& tester);
  std::optional<ProbeRequest> scan(const ProbeTester& tester);
  std::optional<ProbeRequest> narrow() const;
  std::optional<ProbeRequest> confirm_safe();
  std::optional<ProbeRequest> confirm_break();

  double next_step() const;
  double furthest_allowed(const ProbeTester& tester, double refused) const;
  /// Empty if the two are as close as the search needs.
  std::optional<ProbeRequest> bisect(double from, double to, bool needs_fresh_seeds) const;
  Probe probe_at(double distance, double slack) const;
  Probes::const_iterator first_with(Finding finding) const;
  /// After the scenario's own setting.
  Probes::const_iterator first_not_held() const;

  std::vector<Component> components_;
  double length_;
  double precision_;
  std::optional<double> known_break_;
  Probes probes_;  ///< By distance.
  Stage stage_ = Stage::Scan;
  double cursor_ = 0;   ///< Where the scan is.
  double scanned_ = 0;  ///< Its last probe, which rounding may have left behind.
  double safe_ = 0;
  int tests_ = 0;  ///< On fresh seeds, in this stage.
  bool changed_results_ = false;
};

}  // namespace droves::lab
