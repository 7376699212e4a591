#include "host/verify/difference.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/format/text.h"

namespace droves {
namespace {

using Found = std::optional<Difference>;

bool same_bits(double a, double b) { return bit_cast<uint64_t>(a) == bit_cast<uint64_t>(b); }

Difference in_world(const std::string& field, const std::string& a, const std::string& b) {
  return {"", std::nullopt, field, {a, b}};
}

/// The first row at which they differ, counting one that only the longer has.
template <class Word>
std::optional<size_t> first_row(const std::vector<Word>& a, const std::vector<Word>& b) {
  if (a == b) return std::nullopt;
  return static_cast<size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

std::string reference_text(Reference agent) {
  return agent == 0 ? "nobody" : "id " + std::to_string(agent - 1);
}

// The lower of the two ids at the first row that differs is the agent that only one side has.
Found difference_in_ids(const Kind& kind, const Population& a, const Population& b) {
  const std::optional<size_t> row = first_row(a.ids, b.ids);
  if (!row) return std::nullopt;
  const bool in_a = *row == b.ids.size() || (*row < a.ids.size() && a.ids[*row] < b.ids[*row]);
  if (in_a) return Difference{kind.name, a.ids[*row], "id", {"present", "absent"}};
  return Difference{kind.name, b.ids[*row], "id", {"absent", "present"}};
}

/// Of the columns that it is shown, keeps the first difference in the lowest row.
class ColumnSearch {
 public:
  ColumnSearch(const Kind& kind, const std::vector<uint64_t>& ids) : kind_(kind), ids_(ids) {}

  template <class Word, class Text>
  void look(const std::string& field, const std::vector<Word>& a, const std::vector<Word>& b,
            Text text) {
    const std::optional<size_t> row = first_row(a, b);
    if (!row || (found_ && *row >= row_)) return;
    const auto value = [&](const std::vector<Word>& column) {
      return *row < column.size() ? text(column[*row]) : "missing";
    };
    row_ = *row;
    found_ = {kind_.name, std::nullopt, field, {value(a), value(b)}};
    if (row_ < ids_.size()) found_->agent = ids_[row_];
  }

  const Found& found() const { return found_; }

 private:
  const Kind& kind_;
  const std::vector<uint64_t>& ids_;
  size_t row_ = 0;
  Found found_;
};

// The bits are shown too, as two NaNs would otherwise look alike.
std::string bits_text(const Kind& kind, const Field& field, uint32_t bits) {
  const std::string text = field_text(kind, field, bits);
  return field.type == Field::Type::Float ? fmt::format("{} (0x{:08x})", text, bits) : text;
}

Found difference_in_columns(const Kind& kind, const std::vector<Field>& fields, const Population& a,
                            const Population& b) {
  ColumnSearch search(kind, a.ids);
  const std::vector<Reference> no_finds;
  for (size_t i = 0; i < kind.senses.size(); ++i) {
    search.look("senses." + kind.senses[i].name, i < a.hits.size() ? a.hits[i] : no_finds,
                i < b.hits.size() ? b.hits[i] : no_finds, reference_text);
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    search.look(fields[i].name, a.columns[i], b.columns[i],
                [&](uint32_t bits) { return bits_text(kind, fields[i], bits); });
  }
  search.look("action.target", a.targets, b.targets, reference_text);
  return search.found();
}

Found difference_in_kind(const Model& model, const Kind& kind, const Population& a,
                         const Population& b) {
  const auto tally = [&](const char* field, uint64_t in_a, uint64_t in_b) {
    return Difference{kind.name, std::nullopt, field, {std::to_string(in_a), std::to_string(in_b)}};
  };
  if (Found found = difference_in_ids(kind, a, b)) return found;
  if (a.next_id != b.next_id) return tally("next_id", a.next_id, b.next_id);
  if (a.refused != b.refused) return tally("refused", a.refused, b.refused);
  return difference_in_columns(kind, fields_of(model, kind), a, b);
}

std::string warning_text(std::span<const Warning> warnings, SiteId site) {
  const auto found = std::ranges::find(warnings, site, &Warning::site);
  if (found == warnings.end()) return "none";
  return fmt::format("tick {}, id {}", found->tick, found->id);
}

std::string emitted_text(const Model& model, std::span<const AgentEvent> events, size_t nth) {
  if (nth >= events.size()) return "none";
  const AgentEvent& event = events[nth];
  const auto agent = [&](KindId kind, uint64_t id, float x, float y, const char* otherwise) {
    return kind == kNoKind ? otherwise
                           : fmt::format("{} {} at ({}, {})", model.kinds[kind].name, id,
                                         number_text(x), number_text(y));
  };
  return fmt::format(
      "'{}' from {} to {} with {}", model.emits[event.which],
      agent(event.kind, event.id, event.x, event.y, "the world"),
      agent(event.other_kind, event.other_id, event.other_x, event.other_y, "nobody"),
      number_text(event.value));
}

}  // namespace

Found first_difference(const Model& model, std::span<const AgentEvent> a,
                       std::span<const AgentEvent> b) {
  if (std::ranges::equal(a, b)) return std::nullopt;
  const auto nth = static_cast<size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  return in_world("emitted events", emitted_text(model, a, nth), emitted_text(model, b, nth));
}

Found first_difference(const Model& model, const WorldState& a, const WorldState& b) {
  if (a.clock != b.clock) return in_world("clock", clock_text(a.clock), clock_text(b.clock));
  for (size_t i = 0; i < a.vars.size(); ++i) {
    if (same_bits(a.vars[i], b.vars[i])) continue;
    return in_world(model.world.vars[i].name, number_text(a.vars[i]), number_text(b.vars[i]));
  }
  for (size_t i = 0; i < a.kinds.size(); ++i) {
    Found found = difference_in_kind(model, model.kinds[i], a.kinds[i], b.kinds[i]);
    if (found) return found;
  }
  return std::nullopt;
}

Found first_difference(const Model& model, std::span<const std::optional<double>> a,
                       std::span<const std::optional<double>> b) {
  const auto text = [](const std::optional<double>& value) {
    return value ? number_text(*value) : "empty";
  };
  for (size_t i = 0; i < a.size(); ++i) {
    if (text(a[i]) == text(b[i])) continue;
    return in_world("metrics." + model.metrics[i].name, text(a[i]), text(b[i]));
  }
  return std::nullopt;
}

Found first_difference(const Model& model, std::span<const Warning> a, std::span<const Warning> b) {
  if (std::ranges::equal(a, b)) return std::nullopt;
  for (SiteId site = 0; site < model.sites.size(); ++site) {
    const std::string in_a = warning_text(a, site);
    const std::string in_b = warning_text(b, site);
    if (in_a != in_b) return in_world("warning at " + model.sites[site].key, in_a, in_b);
  }
  return std::nullopt;
}

}  // namespace droves
