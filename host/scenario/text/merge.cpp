#include "host/scenario/text/merge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "host/platform/utf8_path.h"

namespace droves::loader {
namespace {

void expand_entries(Value& parent, std::string_view group, const std::string& main_key) {
  Value* entries = find(parent, group);
  if (!is_table(entries)) return;
  for (Value& entry : entries->items) {
    if (is_table(&entry)) continue;
    Value table{.at = entry.at, .key = std::exchange(entry.key, main_key), .key_at = entry.key_at};
    table.items.push_back(std::move(entry));
    entry = std::move(table);
  }
}

/// A brain's `pick` is one choice, though it may be written as a table.
bool is_replaced_whole(const Value& parent, const Value& item) {
  return !is_table(&item) || (parent.key == "brain" && item.key == "pick");
}

/// Calls `visit(table, group)` for the world, whose group is empty, and each kind and trait.
template <class Visit>
void for_each_rule_owner(Value& document, const Visit& visit) {
  if (Value* world = find(document, "world"); is_table(world)) visit(*world, "");
  for (const std::string_view group : {"kinds", "traits"}) {
    Value* owners = find(document, group);
    if (!is_table(owners)) continue;
    for (Value& owner : owners->items) {
      if (is_table(&owner)) visit(owner, group);
    }
  }
}

/// Empty if it has none.
std::string rule_name(const Value& rule) {
  const Value* name = is_table(&rule) ? find(rule, "name") : nullptr;
  return name != nullptr ? name->text : "";
}

/// Equal for a value that is met twice, because two bases extend the same file.
auto origin_of(const Value& value) {
  return std::tuple(value.at.line, value.at.column,
                    utf8_of(path_from_utf8(value.at.source->file).lexically_normal()));
}

/// The list with each of `more` in its place. A `replaces` that points nowhere is left in its rule.
std::vector<Value> amended(const Value* rules, const Value* more) {
  std::vector<Value> all = is_array(rules) ? rules->items : std::vector<Value>();
  if (!is_array(more)) return all;
  std::map<std::string, size_t> index_by_name;
  for (size_t index = 0; index < all.size(); ++index)
    index_by_name.emplace(rule_name(all[index]), index);
  for (Value rule : more->items) {
    const std::string name = rule_name(rule);
    // Two of one name in one file are a mistake, which the compiler reports.
    const bool is_inherited = !name.empty() && index_by_name.contains(name) &&
                              all[index_by_name[name]].at.source != rule.at.source;
    size_t index = is_inherited ? index_by_name[name] : all.size();
    const Value* given = is_table(&rule) ? find(rule, "replaces") : nullptr;
    if (given != nullptr && given->type == Value::Type::Number && given->number >= 0 &&
        given->number < static_cast<double>(all.size()) &&
        given->number == std::floor(given->number)) {
      index = static_cast<size_t>(given->number);
      take(rule, "replaces");
    }
    index_by_name[name] = index;
    (index < all.size() ? all[index] : all.emplace_back()) = std::move(rule);
  }
  return all;
}

/// Such as "'a', 'b' and 3 more".
std::string in_brief(const std::vector<std::string>& items) {
  constexpr size_t kMostShown = 20;
  const std::span shown(items.data(), std::min(items.size(), kMostShown));
  std::string text = fmt::format("{}", fmt::join(shown, ", "));
  if (items.size() > kMostShown) text += fmt::format(" and {} more", items.size() - kMostShown);
  return text;
}

/// By its name or, with none, by its first statement.
std::string describe_rule(const Value& rule) {
  std::string title = rule_name(rule);
  for (const Value* part = &rule; title.empty() && part != nullptr;) {
    title = part->text;
    if (is_table(part)) {
      part = find(*part, find(*part, "do") != nullptr ? "do" : "claim");
    } else {
      part = part->items.empty() ? nullptr : &part->items.front();
    }
  }
  std::ranges::replace(title, '\n', ' ');
  return fmt::format("'{}' ({}:{})", title, rule.at.source->file, rule.at.line);
}

void warn_of_dropped_rules(const Value& below, const Value& above,
                           std::vector<Diagnostic>& warnings) {
  const auto identity = [](const Value& rule) {
    return rule_name(rule).empty() ? write_inline(rule) : rule_name(rule);
  };
  std::set<std::string> kept;
  for (const Value& rule : amended(find(above, "rules"), find(above, "more_rules")))
    kept.insert(identity(rule));
  std::vector<std::string> dropped;
  for (const Value& rule : amended(find(below, "rules"), find(below, "more_rules"))) {
    if (!kept.contains(identity(rule))) dropped.push_back(describe_rule(rule));
  }
  if (dropped.empty()) return;
  warnings.push_back({locate(find(above, "rules")->key_at),
                      fmt::format("these 'rules' of '{}' replace those that it inherits, and drop "
                                  "{}. To add or replace just some, write 'more_rules'",
                                  above.key, in_brief(dropped))});
}

void warn_of_dropped_traits(const Value& below, const Value& above,
                            std::vector<Diagnostic>& warnings) {
  const auto traits_of = [](const Value& owner) {
    std::set<std::string> names;
    const Value* is = find(owner, "is");
    if (is != nullptr && is->type == Value::Type::Text) names.insert(is->text);
    for (size_t index = 0; is_array(is) && index < is->items.size(); ++index)
      names.insert(is->items[index].text);
    return names;
  };
  const Value* is = find(above, "is");
  if (is == nullptr) return;
  const std::set<std::string> kept = traits_of(above);
  std::vector<std::string> dropped;
  for (const std::string& name : traits_of(below)) {
    if (!kept.contains(name)) dropped.push_back("'" + name + "'");
  }
  if (dropped.empty()) return;
  warnings.push_back({locate(is->key_at),
                      fmt::format("this 'is' of '{}' replaces the one that it inherits, and drops "
                                  "{}. List each trait that it should keep",
                                  above.key, in_brief(dropped))});
}

void inherit_from(Value& below, Value& above, std::vector<Diagnostic>& warnings) {
  warn_of_dropped_traits(below, above, warnings);
  const Value* inherited = find(below, "rules");
  const Value* own = find(above, "rules");
  if (is_array(own) && (inherited == nullptr || origin_of(*inherited) != origin_of(*own))) {
    warn_of_dropped_rules(below, above, warnings);
    take(below, "more_rules");
  }
  const Value* earlier = find(below, "more_rules");
  Value* later = find(above, "more_rules");
  if (!is_array(earlier) || !is_array(later)) return;
  std::set<decltype(origin_of(below))> met;
  for (const Value& rule : earlier->items) met.insert(origin_of(rule));
  std::erase_if(later->items, [&](const Value& rule) { return met.contains(origin_of(rule)); });
  later->items.insert(later->items.begin(), earlier->items.begin(), earlier->items.end());
}

}  // namespace

void expand_shorthand(Value& document) {
  expand_entries(document, "params", "value");
  expand_entries(document, "expect", "always");
  for_each_rule_owner(document, [](Value& owner, std::string_view group) {
    expand_entries(owner, "vars", "start");
    if (!group.empty()) expand_entries(owner, "genes", "start");
  });
}

void merge_over(Value& base, Value top) {
  std::vector<Value> added;
  for (Value& item : top.items) {
    Value* below = find(base, item.key);
    if (below == nullptr) {
      added.push_back(std::move(item));
    } else if (is_table(below) && !is_replaced_whole(base, item)) {
      below->at = item.at;
      below->key_at = item.key_at;
      merge_over(*below, std::move(item));
    } else {
      *below = std::move(item);
    }
  }
  const auto first = base.items.insert(base.items.end(), std::make_move_iterator(added.begin()),
                                       std::make_move_iterator(added.end()));
  std::ranges::inplace_merge(base.items, first, {}, &Value::key);
}

void inherit_rules(Value& base, Value& top, std::vector<Diagnostic>& warnings) {
  for_each_rule_owner(top, [&](Value& above, std::string_view group) {
    Value* owners = group.empty() ? &base : find(base, group);
    Value* below = is_table(owners) ? find(*owners, above.key) : nullptr;
    if (is_table(below)) inherit_from(*below, above, warnings);
  });
}

void apply_more_rules(Value& document) {
  for_each_rule_owner(document, [](Value& owner, std::string_view) {
    const Value* more = find(owner, "more_rules");
    const Value* rules = find(owner, "rules");
    if (more == nullptr || (rules != nullptr && !is_array(rules))) return;
    if (!is_array(more)) {
      throw InputError(locate(more->at),
                       "'more_rules' must be a list of tables: put two brackets round its header");
    }
    const Value& first = rules != nullptr ? *rules : *more;
    Value all = {.type = Value::Type::Array,
                 .items = amended(rules, more),
                 .at = first.at,
                 .key = "rules",
                 .key_at = first.key_at};
    take(owner, "rules");
    take(owner, "more_rules");
    insert(owner, std::move(all));
  });
}

}  // namespace droves::loader
