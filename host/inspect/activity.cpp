#include "host/inspect/activity.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "host/format/json.h"
#include "host/format/text.h"
#include "model/statements.h"

namespace droves {
namespace {

// A behaviour gets a warning if it happens at least this often, and in one of so many choices or
// ticks.
constexpr uint64_t kFewestCases = 10;
constexpr uint64_t kChoicesPerFlip = 10;
constexpr uint64_t kTicksPerNeedyIdle = 1000;

bool is_frequent(uint64_t cases, uint64_t chances, uint64_t chances_per_case) {
  return cases >= kFewestCases && cases >= (chances + chances_per_case - 1) / chances_per_case;
}

double share_of(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string percent_text(uint64_t part, uint64_t whole) {
  if (part == 0) return "-";
  const double percent = 100 * share_of(part, whole);
  return percent < 0.05 ? "<0.1%" : fmt::format("{:.1f}%", percent);
}

std::string count_text(uint64_t count) { return count == 0 ? "-" : std::to_string(count); }

}  // namespace

Json ActivityReport::emitted_json(std::optional<KindId> kind) const {
  Json counts = Json::object();
  for (uint32_t i = 0; i < model_.emits.size(); ++i)
    counts[model_.emits[i]] = activity_counts_[index_.emitted(kind, i)];
  return counts;
}

std::string ActivityReport::emitted_text(std::optional<KindId> kind) const {
  TextTable table = {{(kind ? model_.kinds[*kind].name : "the world") + " emitted", "times"}};
  for (uint32_t i = 0; i < model_.emits.size(); ++i) {
    const uint64_t times = activity_counts_[index_.emitted(kind, i)];
    if (times != 0) table.push_back({"  " + model_.emits[i], count_text(times)});
  }
  return section_text(table, "<>");
}

/// The report on one kind.
class ActivityReport::KindReport {
 public:
  KindReport(const ActivityReport& all, KindId id)
      : all_(all),
        id_(id),
        kind_(all.model_.kinds[id]),
        actions_(static_cast<uint32_t>(kind_.actions.size())),
        ticks_(idle()) {
    for (uint32_t i = 0; i < actions_; ++i) ticks_ += count(i, ActionCounter::Running);
  }

  Json json() const {
    Json actions = Json::object();
    for (uint32_t i = 0; i < actions_; ++i) actions[name(i)] = action_json(i);
    Json needy = Json::object();
    for (uint32_t i = 0; i < kind_.slots.size(); ++i) {
      if (kind_.slots[i].need) needy[kind_.slots[i].name] = in_need(i);
    }
    Json causes = Json::object();
    for (uint32_t i = 0; i < all_.model_.causes.size(); ++i) {
      causes[all_.model_.causes[i]] = deaths(i);
    }
    return {{"agent_ticks", ticks_},
            {"actions", actions},
            {"never_performed", never_performed()},
            {"idle_ticks", idle()},
            {"idle_share", share_of(idle(), ticks_)},
            {"idle_in_need", needy},
            {"deaths", causes},
            {"emitted", all_.emitted_json(id_)},
            {"warnings", json_array(warnings(), &Diagnostic::message)}};
  }

  std::string text() const {
    const std::string lives = actions_ == 0 ? "" : time_text() + failures_text() + orders_text();
    return lives + deaths_text() + all_.emitted_text(id_);
  }

  std::vector<Diagnostic> warnings() const {
    const std::vector<Site>& sites = all_.model_.sites;
    std::vector<Diagnostic> found;
    for (uint32_t i = 0; i < actions_; ++i) {
      const uint64_t flips = count(i, ActionCounter::Flipped);
      if (!is_frequent(flips, count(i, ActionCounter::Chosen), kChoicesPerFlip)) continue;
      found.push_back(
          {sites[kind_.actions[i].lasts.site].location,
           fmt::format("'{}' flips between '{}' and another action: in {} of {}, it "
                       "had left it at most {} ticks before",
                       kind_.name, name(i), flips,
                       counted(count(i, ActionCounter::Chosen), "choice"), kFlipTicks)});
    }
    for (uint32_t i = 0; i < kind_.slots.size(); ++i) {
      if (!is_frequent(in_need(i), ticks_, kTicksPerNeedyIdle)) continue;
      found.push_back(
          {sites[kind_.slots[i].site].location,
           fmt::format("'{}' stands idle for {} of its time with the need '{}' unmet", kind_.name,
                       percent_text(in_need(i), ticks_), kind_.slots[i].name)});
    }
    return found;
  }

 private:
  const std::string& name(uint32_t action) const { return kind_.actions[action].name; }
  uint64_t count(uint32_t action, ActionCounter counter) const {
    return all_.activity_counts_[all_.index_.counter(id_, action, counter)];
  }
  uint64_t going(uint32_t action) const {
    return count(action, ActionCounter::Running) - count(action, ActionCounter::Performing);
  }
  uint64_t idle() const { return all_.activity_counts_[all_.index_.idle(id_)]; }
  uint64_t in_need(uint32_t slot) const {
    return all_.activity_counts_[all_.index_.idle_in_need(id_, slot)];
  }
  uint64_t deaths(uint32_t cause) const {
    return all_.activity_counts_[all_.index_.deaths(id_, cause)];
  }

  std::vector<std::string> never_performed() const {
    std::vector<std::string> names;
    for (uint32_t i = 0; i < actions_; ++i) {
      if (count(i, ActionCounter::Performing) == 0) names.push_back(name(i));
    }
    return names;
  }

  Json action_json(uint32_t action) const {
    const auto number = [&](ActionCounter counter) { return count(action, counter); };
    Json failed = Json::object();
    for (const FailureReason& failure : kFailureReasons)
      failed[std::string(failure.key)] = number(failure.counter);
    return {{"share", share_of(count(action, ActionCounter::Running), ticks_)},
            {"going_ticks", going(action)},
            {"performing_ticks", number(ActionCounter::Performing)},
            {"chosen", number(ActionCounter::Chosen)},
            {"finished", number(ActionCounter::Finished)},
            {"interrupted", number(ActionCounter::Interrupted)},
            {"flips", number(ActionCounter::Flipped)},
            {"failed", failed},
            {"orders_taken", number(ActionCounter::Ordered)},
            {"orders_dropped", number(ActionCounter::OrderDropped)}};
  }

  std::string time_text() const {
    std::vector<uint32_t> order;
    for (uint32_t i = 0; i < actions_; ++i) {
      if (count(i, ActionCounter::Running) + count(i, ActionCounter::Chosen) != 0)
        order.push_back(i);
    }
    std::ranges::stable_sort(order, std::greater(), [&](uint32_t action) {
      return count(action, ActionCounter::Running);
    });
    TextTable table = {
        {kind_.name, "time", "going", "performing", "chosen", "finished", "interrupted", "failed"}};
    for (const uint32_t i : order) {
      uint64_t failed = 0;
      for (const FailureReason& failure : kFailureReasons) failed += count(i, failure.counter);
      table.push_back({"  " + name(i), percent_text(count(i, ActionCounter::Running), ticks_),
                       percent_text(going(i), ticks_),
                       percent_text(count(i, ActionCounter::Performing), ticks_),
                       count_text(count(i, ActionCounter::Chosen)),
                       count_text(count(i, ActionCounter::Finished)),
                       count_text(count(i, ActionCounter::Interrupted)), count_text(failed)});
    }
    if (idle() != 0) table.push_back({"  (idle)", percent_text(idle(), ticks_)});
    const std::vector<std::string> never = never_performed();
    std::string shares = section_text(table, "<>>>>>>>");
    if (never.empty()) return shares;
    return fmt::format("{}\n{} never performed: {}\n", shares, kind_.name, fmt::join(never, ", "));
  }

  std::string failures_text() const {
    TextTable table = {{kind_.name + " failed to", "times", "because"}};
    for (uint32_t i = 0; i < actions_; ++i) {
      for (const FailureReason& failure : kFailureReasons) {
        const uint64_t times = count(i, failure.counter);
        if (times == 0) continue;
        table.push_back({"  " + name(i), count_text(times), std::string(failure.words)});
      }
    }
    return section_text(table, "<><");
  }

  std::string orders_text() const {
    TextTable table = {{kind_.name + " was ordered to", "taken", "dropped"}};
    for (uint32_t i = 0; i < actions_; ++i) {
      const uint64_t taken = count(i, ActionCounter::Ordered);
      const uint64_t dropped = count(i, ActionCounter::OrderDropped);
      if (taken + dropped == 0) continue;
      table.push_back({"  " + name(i), count_text(taken), count_text(dropped)});
    }
    return section_text(table, "<>>");
  }

  std::string deaths_text() const {
    const std::vector<std::string>& causes = all_.model_.causes;
    uint64_t all = 0;
    for (uint32_t i = 0; i < causes.size(); ++i) all += deaths(i);
    TextTable table = {{kind_.name + " died of", "times", "share"}};
    for (uint32_t i = 0; i < causes.size(); ++i) {
      if (deaths(i) == 0) continue;
      table.push_back({"  " + causes[i], count_text(deaths(i)), percent_text(deaths(i), all)});
    }
    return section_text(table, "<>>");
  }

  const ActivityReport& all_;
  KindId id_;
  const Kind& kind_;
  uint32_t actions_;
  uint64_t ticks_;  ///< On which one of them decided, added up.
};

ActivityReport::ActivityReport(const Model& model, std::vector<uint64_t> activity_counts)
    : model_(model), index_(model), activity_counts_(std::move(activity_counts)) {}

Json ActivityReport::json() const {
  Json kinds = Json::object();
  for (KindId kind = 0; kind < model_.kinds.size(); ++kind) {
    kinds[model_.kinds[kind].name] = KindReport(*this, kind).json();
  }
  bool world_emits = false;
  for_each_world_emit(model_, [&](const Statement& /*emit*/) { world_emits = true; });
  if (world_emits) kinds["world"] = {{"emitted", emitted_json(std::nullopt)}};
  return kinds;
}

std::string ActivityReport::text() const {
  std::string text;
  for (KindId kind = 0; kind < model_.kinds.size(); ++kind) text += KindReport(*this, kind).text();
  return text + emitted_text(std::nullopt);
}

std::vector<Diagnostic> ActivityReport::warnings() const {
  std::vector<Diagnostic> all;
  for (KindId kind = 0; kind < model_.kinds.size(); ++kind) {
    std::ranges::move(KindReport(*this, kind).warnings(), std::back_inserter(all));
  }
  return all;
}

}  // namespace droves
