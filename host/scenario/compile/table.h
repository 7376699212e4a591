// A checked view of one TOML table, which reports unknown keys and values of the wrong type.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "host/scenario/diagnostics.h"
#include "host/scenario/key_types.h"
#include "host/scenario/text/document.h"

namespace droves::loader {

/// Reports a value that is not of this type.
bool expect(const Value& value, Value::Type type, Diagnostics& diagnostics);

/// The items of a list, or else the value alone. Empty for null.
std::span<const Value> one_or_many(const Value* value);

/// A table that is absent, or that is something else, reads as an empty one.
class Table {
 public:
  Table(const Value& value, Diagnostics& diagnostics);
  Table child(std::string_view key) const;

  const Value* find(std::string_view key) const;
  /// Null too if its value is of another type, which is reported.
  const Value* find(std::string_view key, Value::Type type) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }
  std::span<const Value> entries() const { return entries_; }
  std::optional<uint32_t> index_of(std::string_view key) const;
  Words keys() const;

  const std::string& path() const { return path_; }
  /// Of the key's value or, without one, of the table.
  Location location_of(std::string_view key) const;
  Location location() const { return locate(at_); }

  /// Reports any other key.
  void allow(keys::KeyList known) const { allow_names(names_of(known)); }
  void allow_names(const Words& known) const;
  /// Stops the load with an error if it has more entries.
  void require_at_most(size_t most) const;

  std::string text(std::string_view key) const;
  bool flag(std::string_view key, bool fallback) const;
  /// The index of the key's value among `words`. Empty if it is absent or invalid.
  std::optional<size_t> choice(std::string_view key, std::span<const std::string_view> words) const;

 private:
  std::span<const Value> entries_;
  std::string path_;
  Position at_;
  Diagnostics* diagnostics_;
};

}  // namespace droves::loader
