// A TOML document tree, with its parser and writer. Every key and value keeps its source position,
// even after several files have been merged.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/errors.h"

namespace droves::loader {

struct Source {
  /// Where a character is.
  struct Mark {
    size_t offset = 0;
    uint32_t line = 1;
    uint32_t column = 1;
  };

  Source(std::string name, std::string contents);

  std::string file;
  std::string text;         ///< UTF-8, with lines that end in LF.
  std::vector<Mark> marks;  ///< At short intervals, so that finding a position takes no long scan.
};

/// Columns count characters, not bytes.
struct Position {
  std::shared_ptr<const Source> source;
  uint32_t line = 0;
  uint32_t column = 0;
};

struct Value {
  enum class Type : uint8_t { Boolean, Number, Text, Array, Table };

  Type type = Type::Table;
  double number = 0;  ///< 0 or 1 for a boolean.
  std::string text = {};
  std::vector<Value> items = {};  ///< Those of a table are in the order of their keys.
  Position at = {};
  std::string key = {};  ///< Empty in an array.
  Position key_at = {};
  std::string path = {};  ///< Such as "kinds.hare.rules[0].do".
};

/// Null if the table has no such key.
const Value* find(const Value& table, std::string_view key);
Value* find(Value& table, std::string_view key);
/// Adds the value under its key, which the table must not have yet.
void insert(Value& table, Value value);
/// Removes the key, and returns its value, or an empty table if it has none.
Value take(Value& table, std::string_view key);

inline bool is_table(const Value* value) {
  return value != nullptr && value->type == Value::Type::Table;
}
inline bool is_array(const Value* value) {
  return value != nullptr && value->type == Value::Type::Array;
}

/// Such as "a number", for messages.
std::string_view name_of(Value::Type type);

Location locate(const Position& position);
/// Where a byte of a string's text was written, whatever quotes and escapes came before it.
Location locate(const Value& string, size_t offset);
/// Where this byte of the source is.
Location locate(const Source& source, size_t offset);
/// The source from this position on.
std::string_view text_from(const Position& position);

/// Reads TOML 1.1. Throws an InputError at the first error in the syntax.
Value read_toml(const std::shared_ptr<const Source>& source);

/// Keys come in order, and comments are gone.
std::string write_toml(const Value& document);

/// One value, on one line.
std::string write_inline(const Value& value);

}  // namespace droves::loader
