// Writes a document as TOML that reads back to the same values.
#include <fmt/format.h>

#include <algorithm>
#include "host/scenario/text/document.h"
#include "host/scenario/text/tokens.h"

namespace droves::loader {
namespace {

bool is_section(const Value& value) { return value.type == Value::Type::Table; }

std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || code == 0x7f) {
      out += fmt::format("\\u{:04x}", code);
      continue;
    }
    if (letter == '"' || letter == '\\') out += '\\';
    out += letter;
  }
  return out + '"';
}

std::string key_of(const Value& item) { return is_word(item.key) ? item.key : in_quotes(item.key); }

std::string joined_items(const Value& value, std::string_view separator) {
  std::string out;
  for (const Value& item : value.items) {
    if (!out.empty()) out += separator;
    if (is_section(value)) out += key_of(item) + " = ";
    out += write_inline(item);
  }
  return out;
}

/// A table of tables gets a header. So does any at the top, where that is the habit.
bool has_header(const Value& value, bool at_top) {
  return is_section(value) && (at_top || std::ranges::any_of(value.items, is_section));
}

void write_table(const Value& table, const std::string& path, std::string& out) {
  if (!path.empty()) out += fmt::format("\n[{}]\n", path);
  for (const Value& item : table.items) {
    if (has_header(item, path.empty())) continue;
    const bool is_long = !is_section(item) && std::ranges::any_of(item.items, is_section);
    out += is_long ? fmt::format("{} = [\n  {},\n]\n", key_of(item), joined_items(item, ",\n  "))
                   : fmt::format("{} = {}\n", key_of(item), write_inline(item));
  }
  for (const Value& item : table.items) {
    if (!has_header(item, path.empty())) continue;
    write_table(item, path.empty() ? key_of(item) : path + "." + key_of(item), out);
  }
}

}  // namespace

std::string write_toml(const Value& document) {
  std::string out;
  write_table(document, "", out);
  return out;
}

std::string write_inline(const Value& value) {
  switch (value.type) {
    case Value::Type::Boolean: return value.number != 0 ? "true" : "false";
    case Value::Type::Number: return fmt::format("{}", value.number);
    case Value::Type::Text: return in_quotes(value.text);
    case Value::Type::Array: return "[" + joined_items(value, ", ") + "]";
    case Value::Type::Table:
      return value.items.empty() ? "{}" : "{ " + joined_items(value, ", ") + " }";
  }
  return {};
}

}  // namespace droves::loader
