#include "host/scenario/text/merge.h"

#include <algorithm>
#include <iterator>
#include <utility>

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

}  // namespace

void expand_shorthand(Value& document) {
  expand_entries(document, "params", "value");
  expand_entries(document, "expect", "always");
  if (Value* world = find(document, "world"); is_table(world)) {
    expand_entries(*world, "vars", "start");
  }
  for (const std::string_view group : {"kinds", "traits"}) {
    Value* kinds = find(document, group);
    if (!is_table(kinds)) continue;
    for (Value& kind : kinds->items) {
      expand_entries(kind, "vars", "start");
      expand_entries(kind, "genes", "start");
    }
  }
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

}  // namespace droves::loader
