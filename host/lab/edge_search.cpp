#include "host/lab/edge_search.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

namespace droves::lab {
namespace {

// A step of the scan is the shorter of these two. Rounding may add a tenth, which keeps it below a
// factor of 1.5 and below 5% of the range.
constexpr double kStride = 0.35;  ///< Along an axis, where 0.7 is a doubling.
constexpr double kShareOfRange = 0.04;
constexpr double kScanSlack = 0.1;

constexpr double kBisectionPrecision = 0.02;  ///< It shrinks with an axis shorter than 1.
/// Tests on fresh seeds cost most near the edge, so they stop at this many times that.
constexpr double kCoarserOnFreshSeeds = 2;
constexpr int kMostTestsForSafeEnd = 6;
constexpr int kMostTestsForBreak = 3;
// The scan stops trusting at its first setting that is not confirmed, so its tests count as one.
static_assert(1 + kMostTestsForSafeEnd <= ProbeTester::kMostConfirmations);

}  // namespace

double Edge::distance() const {
  return end == End::Breaks ? furthest().distance : std::numeric_limits<double>::infinity();
}

EdgeSearch::EdgeSearch(std::vector<Component> components, double length, const Probe& baseline,
                       const std::optional<Probe>& broken)
    : components_(std::move(components)), length_(length), precision_(kBisectionPrecision) {
  Probe& own = probes_.emplace(0, baseline).first->second;
  for (const Component& component : components_) {
    own.setting[component.axis->name()] = component.axis->value();
    precision_ = std::min(precision_, kBisectionPrecision * component.axis->length());
  }
  if (broken) probes_.emplace(known_break_.emplace(broken->distance), *broken);
}

void EdgeSearch::run(ProbeTester& tester, std::span<EdgeSearch> searches) {
  while (true) {
    std::vector<std::pair<EdgeSearch*, ProbeRequest>> asked;
    for (EdgeSearch& search : searches) {
      if (auto request = search.next(tester)) asked.emplace_back(&search, std::move(*request));
    }
    if (asked.empty()) return;
    std::vector<Probe*> to_screen;
    std::vector<Probe*> to_confirm;
    for (auto& [search, request] : asked)
      (request.needs_fresh_seeds ? to_confirm : to_screen).push_back(&request.probe);
    tester.screen(to_screen);
    tester.confirm(to_confirm);
    for (const auto& [search, request] : asked) {
      search->probes_[request.probe.distance] = request.probe;
      search->changed_results_ = search->changed_results_ || request.probe.changed_results;
    }
  }
}

Edge EdgeSearch::edge() const {
  Edge edge = {.safe = probes_.at(safe_), .changed_results = changed_results_};
  for (const auto& [distance, probe] : probes_) edge.probes.push_back(probe);
  if (const auto broken = first_with(Finding::Broken); broken != probes_.end()) {
    edge.end = Edge::End::Breaks;
    edge.beyond = broken->second;
    edge.changed_results = true;
  } else if (const auto outgrew = first_with(Finding::Outgrew); outgrew != probes_.end()) {
    edge.end = Edge::End::Outgrew;
    edge.beyond = outgrew->second;
  }
  return edge;
}

std::optional<EdgeSearch::ProbeRequest> EdgeSearch::next(const ProbeTester& tester) {
  while (stage_ != Stage::Done) {
    std::optional<ProbeRequest> request = stage_ == Stage::Scan          ? scan(tester)
                                          : stage_ == Stage::Narrow      ? narrow()
                                          : stage_ == Stage::ConfirmSafe ? confirm_safe()
                                                                         : confirm_break();
    if (request && tester.allows(request->probe.setting)) return request;
    stage_ = static_cast<Stage>(static_cast<int>(stage_) + 1);
    tests_ = 0;
  }
  return std::nullopt;
}

// A failure on the search's few seeds may be bad luck, so it ends the scan only once it is
// confirmed. Beyond the first doubt no setting can be called safe, and only a break is looked for.
std::optional<EdgeSearch::ProbeRequest> EdgeSearch::scan(const ProbeTester& tester) {
  const Probe& last = probes_.at(scanned_);
  if (last.finding == Finding::Broken || last.finding == Finding::Outgrew) return std::nullopt;
  const bool is_in_doubt = first_with(Finding::Doubtful) != probes_.end();
  if (last.finding == Finding::Failed && (!is_in_doubt || tester.fails_clearly(last)))
    return ProbeRequest{last, true};
  while (cursor_ < length_) {
    const double distance = std::min(next_step(), length_);
    Probe probe = probe_at(distance, distance == length_ ? 0 : kScanSlack * (distance - cursor_));
    if (known_break_ && std::max(distance, probe.distance) >= *known_break_) break;
    if (!tester.allows(probe.setting)) {
      length_ = furthest_allowed(tester, distance);
    } else if (probe.distance <= scanned_) {
      cursor_ = distance;
    } else {
      scanned_ = probe.distance;
      cursor_ = distance == length_ ? length_ : probe.distance;
      return ProbeRequest{std::move(probe)};
    }
  }
  return std::nullopt;
}

// Worlds just short of exploding cost most of all, so that edge is not narrowed down.
std::optional<EdgeSearch::ProbeRequest> EdgeSearch::narrow() const {
  const auto limit = first_not_held();
  if (limit == probes_.end() || limit->second.finding == Finding::Outgrew) return std::nullopt;
  return bisect(std::prev(limit)->first, limit->first, false);
}

// The furthest setting that held is tried first. If it is not confirmed, the end is bisected for.
std::optional<EdgeSearch::ProbeRequest> EdgeSearch::confirm_safe() {
  if (components_.size() > 1 || probes_.at(0).finding != Finding::Safe) return std::nullopt;
  const auto limit = first_not_held();
  for (auto each = probes_.cbegin(); each != limit; ++each) {
    if (each->second.finding == Finding::Safe) safe_ = each->first;
  }
  if (tests_++ == kMostTestsForSafeEnd) return std::nullopt;
  const Probe& furthest = std::prev(limit)->second;
  if (tests_ == 1 && furthest.finding == Finding::Held) return ProbeRequest{furthest, true};
  if (limit == probes_.end() || limit->second.finding == Finding::Outgrew) return std::nullopt;
  return bisect(safe_, limit->first, true);
}

std::optional<EdgeSearch::ProbeRequest> EdgeSearch::confirm_break() {
  if (tests_++ == kMostTestsForBreak) return std::nullopt;
  const auto broken = first_with(Finding::Broken);
  if (broken == probes_.end()) {
    const Probe& last = probes_.rbegin()->second;
    if (last.finding != Finding::Failed) return std::nullopt;
    return ProbeRequest{last, true};
  }
  std::optional<double> unbroken;
  for (auto each = std::next(probes_.cbegin()); each != broken; ++each) {
    const Finding finding = each->second.finding;
    if (tests_ == 1 && finding == Finding::Failed) return ProbeRequest{each->second, true};
    if (finding == Finding::Safe || finding == Finding::Doubtful) unbroken = each->first;
  }
  return unbroken ? bisect(*unbroken, broken->first, true) : std::nullopt;
}

double EdgeSearch::next_step() const {
  if (components_.size() > 1) return cursor_ + kStride;
  const auto& [axis, sign] = components_.front();
  const double step = kShareOfRange * (double{axis->high()} - axis->low());
  return std::min(cursor_ + kStride,
                  sign * axis->coordinate_of(axis->exactly_at(sign * cursor_) + sign * step));
}

double EdgeSearch::furthest_allowed(const ProbeTester& tester, double refused) const {
  double allowed = cursor_;
  while (const std::optional<ProbeRequest> middle = bisect(allowed, refused, false))
    (tester.allows(middle->probe.setting) ? allowed : refused) = middle->probe.distance;
  return allowed;
}

std::optional<EdgeSearch::ProbeRequest> EdgeSearch::bisect(double from, double to,
                                                           bool needs_fresh_seeds) const {
  if (to - from <= precision_ * (needs_fresh_seeds ? kCoarserOnFreshSeeds : 1)) return std::nullopt;
  Probe probe = probe_at((from + to) / 2, (to - from) / 4);
  if (probe.distance <= from || probe.distance >= to) return std::nullopt;
  return ProbeRequest{std::move(probe), needs_fresh_seeds};
}

Probe EdgeSearch::probe_at(double distance, double slack) const {
  Probe probe = {{}, distance};
  for (const auto& [axis, weight] : components_) {
    const double value = axis->value_at(distance * weight, slack * std::abs(weight) + 1e-9);
    probe.setting[axis->name()] = value;
    // Rounding has moved a lone param, and the search goes on from where it really is.
    if (components_.size() == 1) probe.distance = std::abs(axis->coordinate_of(value));
  }
  return probe;
}

EdgeSearch::Probes::const_iterator EdgeSearch::first_with(Finding finding) const {
  return std::ranges::find(probes_, finding, [](const auto& each) { return each.second.finding; });
}

EdgeSearch::Probes::const_iterator EdgeSearch::first_not_held() const {
  return std::find_if(std::next(probes_.begin()), probes_.end(), [](const auto& each) {
    return each.second.finding != Finding::Held && each.second.finding != Finding::Safe;
  });
}

}  // namespace droves::lab
