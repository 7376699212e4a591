// Resolves the link columns in CSV files of starting agents. A cell names an agent by the `id`
// column of that kind's own file or, if there is none, by its number from 0.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "host/scenario/compile/context.h"
#include "host/scenario/compile/roster.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

/// A spreadsheet may write the id 7 as 007 or 7.0.
std::string_view plain_id(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  const std::string_view rest = text.substr(digits.size());
  const bool is_whole = rest.empty() || ((rest[0] == '.' || rest[0] == ',') &&
                                         rest.find_first_not_of('0', 1) == std::string_view::npos);
  if (digits.empty() || !is_whole) return text;
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

/// Finds the starting agents of one kind by the names that a CSV file gives them.
class FounderIndex {
 public:
  FounderIndex(const Context& context, KindId kind) : name_(context.model.kinds[kind].name) {
    const World& world = context.model.world;
    for (const Statement& each : context.model.kinds[kind].grid ? world.start : world.founding) {
      if (each.type != Statement::Type::Spawn || each.index != kind) continue;
      count_ = maths::to_count(value_at_load(context, each.value.expr).value_or(limits::kAgents));
    }
    const auto table = context.roster_names.find(kind);
    if (table == context.roster_names.end() || !table->second.ids) return;
    file_ = table->second.file;
    uint32_t row = 0;
    for (const Cell& cell : *table->second.ids) rows_.emplace(plain_id(cell.text), row++);
  }

  /// Empty unless exactly one has this name.
  std::optional<uint32_t> index_of(std::string_view text) const {
    const std::string_view id = plain_id(text);
    if (!file_.empty()) {
      const auto [first, end] = rows_.equal_range(id);
      return first != end && std::next(first) == end ? std::optional(first->second) : std::nullopt;
    }
    uint32_t index = 0;
    const auto [end, status] = std::from_chars(id.data(), id.data() + id.size(), index);
    const bool is_number = status == std::errc() && end == id.data() + id.size();
    return is_number && index < count_ ? std::optional(index) : std::nullopt;
  }

  std::string explain_absence(std::string_view text) const {
    if (!file_.empty()) {
      return fmt::format("{} row of '{}' has the id '{}'",
                         rows_.contains(plain_id(text)) ? "more than one" : "no", file_, text);
    }
    return fmt::format(
        "no '{}' starts with the id '{}': ids count from 0, unless the kind starts from a table "
        "with an 'id' column",
        name_, text);
  }

 private:
  std::string name_;
  uint32_t count_ = 0;
  std::string file_;  ///< Empty unless it has a table with an `id` column.
  std::multimap<std::string_view, uint32_t> rows_;
};

/// One end of a mutual link is enough. Leaves out a link that contradicts one in an earlier row.
std::vector<uint32_t> paired_up(const std::vector<uint32_t>& listed, const Link& link,
                                const std::vector<Cell>& cells, ColumnErrors& errors) {
  std::vector<uint32_t> pairs(listed.size());
  for (uint32_t row = 0; row < listed.size(); ++row) {
    if (listed[row] == 0 || listed[row] == pairs[row]) continue;
    const uint32_t other = listed[row] - 1;
    if (other != row && pairs[row] == 0 && pairs[other] == 0) {
      pairs[row] = other + 1;
      pairs[other] = row + 1;
      continue;
    }
    errors.add(link.name, cells[row], [&] {
      return fmt::format("the link is mutual, and {}",
                         other == row ? "this row names itself"
                                      : "an earlier row pairs one of these two otherwise");
    });
  }
  return pairs;
}

/// Only a limit that is the same for all can be checked before the run.
void check_limit(const Context& context, const std::vector<uint32_t>& listed, const Link& link,
                 const std::vector<Cell>& cells, ColumnErrors& errors) {
  const std::optional<float> limit = value_at_load(context, link.limit);
  std::map<uint32_t, uint32_t> holders;
  for (size_t row = 0; limit && row < listed.size(); ++row) {
    if (listed[row] == 0 || ++holders[listed[row]] <= maths::to_count(*limit)) continue;
    errors.add(link.name, cells[row], [&] {
      return fmt::format("more rows name '{}' than the link's limit of {}", cells[row].text,
                         *limit);
    });
  }
}

std::vector<uint32_t> read_link(const Context& context, const Link& link,
                                const std::vector<Cell>& cells, ColumnErrors& errors) {
  const FounderIndex founders(context, link.of);
  std::vector<uint32_t> listed;
  for (const Cell& cell : cells) {
    const auto index = cell.text.empty() ? std::nullopt : founders.index_of(cell.text);
    listed.push_back(index ? *index + 1 : 0);
    if (index || cell.text.empty() || cell.text == "none") continue;
    errors.add(link.name, cell, [&] { return founders.explain_absence(cell.text); });
  }
  if (link.type == Link::Type::Limited) check_limit(context, listed, link, cells, errors);
  return link.type == Link::Type::Mutual ? paired_up(listed, link, cells, errors) : listed;
}

/// A row may fill in only one of the columns of a link to a trait.
void check_parts(const Kind& kind, uint32_t index, const std::vector<Cell>& cells,
                 ColumnErrors& errors) {
  const std::vector<uint32_t>& listed = kind.roster.links.at(index);
  for (const uint32_t part : link_parts(kind, index)) {
    const auto other = kind.roster.links.find(part);
    if (part == index || other == kind.roster.links.end()) continue;
    for (size_t row = 0; row < std::min(listed.size(), other->second.size()); ++row) {
      if (listed[row] == 0 || other->second[row] == 0) continue;
      errors.add(kind.links[index].name, cells[row], [&] {
        return fmt::format("a link holds one agent, and this row also has '{}'",
                           kind.links[part].name);
      });
    }
  }
}

}  // namespace

void link_rosters(Context& context) {
  for (const auto& [id, names] : context.roster_names) {
    Kind& kind = context.model.kinds[id];
    ColumnErrors errors;
    for (const auto& [index, cells] : names.links) {
      const Link& link = kind.links[index];
      if (link.of == kUnknownKind || (link.type == Link::Type::Mutual && link.of != id)) continue;
      kind.roster.links[index] = read_link(context, link, cells, errors);
      check_parts(kind, index, cells, errors);
    }
    for (const auto& [location, message] : errors.summary(names.file, names.has_columns)) {
      names.is_saved ? context.diagnostics.warn(location, message)
                     : context.diagnostics.error(location, message);
    }
  }
}

}  // namespace droves::loader
