#include "host/scenario/compile/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace droves::loader {

bool expect(const Value& value, Value::Type type, Diagnostics& diagnostics) {
  if (value.type == type) return true;
  diagnostics.error(locate(value.at), "'{}' must be {}, not {}", value.path, name_of(type),
                    name_of(value.type));
  return false;
}

std::span<const Value> one_or_many(const Value* value) {
  if (value == nullptr) return {};
  if (value->type == Value::Type::Array) return value->items;
  return {value, 1};
}

Table::Table(const Value& value, Diagnostics& diagnostics)
    : path_(value.path), at_(value.key_at), diagnostics_(&diagnostics) {
  if (expect(value, Value::Type::Table, diagnostics)) entries_ = value.items;
}

Table Table::child(std::string_view key) const {
  if (const Value* value = find(key)) return {*value, *diagnostics_};
  Table empty = *this;
  empty.entries_ = {};
  empty.path_ = path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
  return empty;
}

const Value* Table::find(std::string_view key) const {
  const auto found = std::ranges::lower_bound(
      entries_, key, {}, [](const Value& entry) -> std::string_view { return entry.key; });
  return found != entries_.end() && found->key == key ? &*found : nullptr;
}

const Value* Table::find(std::string_view key, Value::Type type) const {
  const Value* value = find(key);
  return value != nullptr && expect(*value, type, *diagnostics_) ? value : nullptr;
}

std::optional<uint32_t> Table::index_of(std::string_view key) const {
  const Value* value = find(key);
  if (value == nullptr) return std::nullopt;
  return static_cast<uint32_t>(value - entries_.data());
}

Words Table::keys() const {
  Words keys;
  for (const Value& entry : entries_) keys.emplace_back(entry.key);
  return keys;
}

Location Table::location_of(std::string_view key) const {
  const Value* value = find(key);
  return value != nullptr ? locate(value->at) : location();
}

void Table::allow_names(const Words& known) const {
  const std::string where = path_.empty() ? "at the top level" : "in " + path_;
  for (const Value& entry : entries_) {
    if (contains(known, entry.key)) continue;
    diagnostics_->error(locate(entry.key_at), "unknown key '{}' {}{}", entry.key, where,
                        suggestion(entry.key, known));
  }
}

void Table::require_at_most(size_t most) const {
  if (entries_.size() <= most) return;
  diagnostics_->stop(location(), "'{}' has {} entries; the limit is {}", path_, entries_.size(),
                     most);
}

std::string Table::text(std::string_view key) const {
  const Value* value = find(key, Value::Type::Text);
  return value != nullptr ? value->text : "";
}

bool Table::flag(std::string_view key, bool fallback) const {
  const Value* value = find(key, Value::Type::Boolean);
  return value != nullptr ? value->number != 0 : fallback;
}

std::optional<size_t> Table::choice(std::string_view key,
                                    std::span<const std::string_view> words) const {
  const Value* value = find(key, Value::Type::Text);
  if (value == nullptr) return std::nullopt;
  const auto found = std::ranges::find(words, value->text);
  if (found != words.end()) return static_cast<size_t>(found - words.begin());

  const std::string options = fmt::format("\"{}\"", fmt::join(words, "\", \""));
  diagnostics_->error(locate(value->at), "'{}' cannot be \"{}\" (it takes {}){}", key, value->text,
                      options, suggestion(value->text, {words.begin(), words.end()}));
  return std::nullopt;
}

}  // namespace droves::loader
