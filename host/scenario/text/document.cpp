#include "host/scenario/text/document.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "host/scenario/text/encoding.h"

namespace droves::loader {
namespace {

template <class Table>
auto lower_bound_in(Table& table, std::string_view key) {
  return std::ranges::lower_bound(table.items, key, {},
                                  [](const Value& item) -> std::string_view { return item.key; });
}

template <class Table>
Table* find_in(Table& table, std::string_view key) {
  const auto found = lower_bound_in(table, key);
  return found != table.items.end() && found->key == key ? &*found : nullptr;
}

/// A piece of a string: the bytes that it takes as written, and the bytes that it stands for.
struct Piece {
  size_t written;
  size_t meant;
};

Piece escape_at(std::string_view rest) {
  if (const size_t width = std::string_view("xuU").find(rest[1]); width != std::string_view::npos) {
    const size_t digits = size_t{2} << width;
    uint32_t code = 0;
    std::from_chars(&rest[2], &rest[2] + digits, code, 16);
    return {2 + digits, to_utf8(code).size()};
  }
  // A backslash at the end of a line joins it to the next word.
  const size_t next_word = rest.find_first_not_of(" \t\n", 1);
  return next_word > 1 ? Piece{next_word, 0} : Piece{2, 1};
}

void pass_character(std::string_view text, Source::Mark& mark) {
  const bool ends_line = text[mark.offset] == '\n';
  mark.offset += first_character(text.substr(mark.offset)).size();
  mark.line += ends_line ? 1 : 0;
  mark.column = ends_line ? 1 : mark.column + 1;
}

/// The first character of which `is_before` does not hold, or else the end.
template <class Test>
Source::Mark seek(const Source& source, const Test& is_before) {
  const auto next = std::ranges::partition_point(source.marks, is_before);
  Source::Mark mark = next != source.marks.begin() ? *std::prev(next) : Source::Mark{};
  while (mark.offset < source.text.size() && is_before(mark)) pass_character(source.text, mark);
  return mark;
}

}  // namespace

Source::Source(std::string name, std::string contents)
    : file(std::move(name)), text(std::move(contents)) {
  constexpr size_t kInterval = 256;
  for (Mark mark; mark.offset < text.size(); pass_character(text, mark)) {
    if (mark.offset >= marks.size() * kInterval) marks.push_back(mark);
  }
}

const Value* find(const Value& table, std::string_view key) { return find_in(table, key); }
Value* find(Value& table, std::string_view key) { return find_in(table, key); }

void insert(Value& table, Value value) {
  const auto found = lower_bound_in(table, value.key);
  table.items.insert(found, std::move(value));
}

Value take(Value& table, std::string_view key) {
  const auto found = std::ranges::find(table.items, key, &Value::key);
  if (found == table.items.end()) return {};
  Value taken = std::move(*found);
  table.items.erase(found);
  return taken;
}

std::string_view name_of(Value::Type type) {
  switch (type) {
    case Value::Type::Boolean: return "true or false";
    case Value::Type::Number: return "a number";
    case Value::Type::Text: return "a string";
    case Value::Type::Array: return "a list";
    case Value::Type::Table: return "a table";
  }
  return {};
}

Location locate(const Position& position) {
  return {position.source->file, position.line, position.column};
}

Location locate(const Value& string, size_t offset) {
  std::string_view rest = text_from(string.at);
  if (!rest.starts_with('"') && !rest.starts_with('\'')) return locate(string.at);
  const bool has_escapes = rest.starts_with('"');
  const bool is_long = rest.starts_with(R"(""")") || rest.starts_with("'''");
  rest.remove_prefix(is_long ? 3 : 1);
  if (is_long && rest.starts_with('\n')) rest.remove_prefix(1);
  for (size_t passed = 0; !rest.empty();) {
    const Piece piece = has_escapes && rest.starts_with('\\') ? escape_at(rest) : Piece{1, 1};
    passed += piece.meant;
    if (passed > offset) break;
    rest.remove_prefix(piece.written);
  }
  const Source& source = *string.at.source;
  return locate(source, source.text.size() - rest.size());
}

Location locate(const Source& source, size_t offset) {
  const Source::Mark found =
      seek(source, [&](const Source::Mark& mark) { return mark.offset < offset; });
  return {source.file, found.line, found.column};
}

std::string_view text_from(const Position& position) {
  const Source::Mark found = seek(*position.source, [&](const Source::Mark& mark) {
    return std::pair(mark.line, mark.column) < std::pair(position.line, position.column);
  });
  return std::string_view(position.source->text).substr(found.offset);
}

}  // namespace droves::loader
