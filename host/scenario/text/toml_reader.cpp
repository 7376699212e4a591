// Parses TOML into a document. This is the only file that uses the toml++ library.
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <version>

#include "host/format/text.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/ascii_toml.h"
#include "host/scenario/text/document.h"
#include "host/scenario/text/encoding.h"
#include "host/scenario/text/tokens.h"

// Some malformed files, such as "a=[1,}", break assertions of toml++ 3.3 on the way to a proper
// error. It would abort on them or, under NDEBUG, let the optimiser assume them.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 40
// A stream would hide a lack of memory, and toml++ would then abort as it reported a bad number.
// But libc++ has no `from_chars` for floats.
#ifdef __cpp_lib_to_chars
#define TOML_FLOAT_CHARCONV 1
#endif
// This is how toml++ 3.3 and 3.4 offer TOML 1.1.
#define TOML_ENABLE_UNRELEASED_FEATURES 1
#include <toml++/toml.h>

namespace droves::loader {
namespace {

static_assert(TOML_MAX_NESTED_VALUES > limits::kNesting);

InputError too_deep(const Location& location) {
  return {location, fmt::format("tables and lists are nested more than {} deep", limits::kNesting)};
}

/// Whether a string opens with a curly quote, or a short one runs past its line. toml++ stops
/// there.
bool is_quoted_amiss(std::string_view rest, size_t length) {
  if (length == 1) return find_curly_quote(rest.substr(0, 3)) == 0;
  return rest[1] != rest[0] && rest.substr(0, length).find('\n') != std::string_view::npos;
}

/// toml++ recurses once for each part of a dotted key, with no limit of its own.
void check_dotted_keys(const Source& source) {
  const std::string_view text = source.text;
  size_t dots = 0;
  for (size_t offset = 0, length = 0; offset < text.size(); offset += length) {
    length = opaque_length(text.substr(offset));
    if (is_quoted_amiss(text.substr(offset), length)) return;
    if (text[offset] == '\n' || text[offset] == ',' || text[offset] == '=') dots = 0;
    if (text[offset] == '.' && ++dots > limits::kNesting) throw too_deep(locate(source, offset));
  }
}

/// toml++ refuses a number such as 1e-400, which in a scenario is 0. Every column stays in place.
std::string without_underflows(std::string text) {
  constexpr std::string_view kOfNumbers = "0123456789.+-eE";
  for (size_t offset = 0; offset < text.size();) {
    const size_t end = std::min(text.find_first_not_of(kOfNumbers, offset), text.size());
    if (end == offset) {
      offset += opaque_length(std::string_view(text).substr(offset));
      continue;
    }
    const size_t sign = text[offset] == '+' ? 1 : 0;
    double value = 0;
    const auto [last, status] = read_double(&text[offset + sign], &text[end], value);
    const bool is_tiny = std::string_view(text).substr(offset + 1, end - offset - 1).find('-') !=
                         std::string_view::npos;
    if (status == std::errc::result_out_of_range && last == &text[end] && is_tiny)
      text.replace(offset, end - offset, "0" + std::string(end - offset - 1, ' '));
    offset = end;
  }
  return text;
}

/// Whether the error is at the comma of something like "0,5", or just after its last digit.
bool has_decimal_comma(std::string_view text, size_t error_offset) {
  const auto has_digits_round = [&](size_t comma) {
    return comma > 0 && comma < text.size() - 1 && text[comma] == ',' &&
           is_digit(text[comma - 1]) && is_digit(text[comma + 1]);
  };
  const size_t before = text.substr(0, error_offset).find_last_not_of("0123456789 ");
  return has_digits_round(error_offset) || has_digits_round(before);
}

/// Whether the error is in a value that is neither quoted nor bracketed, such as `2 * pace`.
bool has_bare_value(std::string_view text, size_t error_offset) {
  const size_t before = text.substr(0, error_offset).find_last_of("=\n\"'[]{},");
  if (before == std::string_view::npos || text[before] != '=') return false;
  const size_t first = text.find_first_not_of(" \t", before + 1);
  return first != std::string_view::npos && text.find_first_of("\n#\"'[{},", first) != first;
}

/// A curly quote that may have been meant to end a string: it is on the error's line, among
/// three quotes, or before a colour, whose # then hides the rest of its line.
size_t curly_quote_before(std::string_view text, size_t error_offset) {
  constexpr size_t kLength = 3;
  const size_t line = text.substr(0, error_offset).rfind('\n') + 1;
  for (size_t at = 0; (at = find_curly_quote(text, at)) < error_offset; at += kLength) {
    const std::string_view before = text.substr(0, at);
    const std::string_view after = text.substr(at + kLength);
    const bool hides_rest = after.substr(0, after.find('\n')).find("\"#") != std::string_view::npos;
    if (at >= line || hides_rest || before.ends_with(R"("")") || after.starts_with(R"("")") ||
        (before.ends_with('"') && after.starts_with('"')))
      return at;
  }
  return std::string_view::npos;
}

/// Names the mistake behind the error, if it is a common one.
std::string explain(const toml::parse_error& error, const Position& at) {
  const std::string_view text = at.source->text;
  const size_t error_offset = text.size() - text_from(at).size();
  const std::string_view advice = look_alike_advice(text.substr(error_offset));
  if (!advice.empty()) return std::string(advice);
  if (text.substr(error_offset).starts_with("```"))
    return "this is a Markdown fence; delete the line";
  if (has_decimal_comma(text, error_offset)) {
    return "a number cannot hold a comma: write a decimal point (0.5), and no thousands separator";
  }
  std::string message = fmt::format("not valid TOML: {}", error.description());
  if (const std::string_view letter = first_character(text.substr(error_offset));
      !is_ascii(letter)) {
    const size_t stand_in = message.rfind(AsciiToml::kMisplaced);
    if (stand_in != std::string::npos) message.replace(stand_in, 1, letter);
  }
  if (const size_t curly = curly_quote_before(text, error_offset);
      curly != std::string_view::npos) {
    const Location quote = locate(*at.source, curly);
    message += fmt::format(". The curly quote at {}:{} does not end a string; a straight one does",
                           quote.line, quote.column);
  } else if (has_bare_value(text, error_offset) && message.find("redefine") == std::string::npos) {
    message += ". An expression or a word goes in quotes, as in \"2 * pace\"";
  }
  return message;
}

class TomlConverter {
 public:
  TomlConverter(std::shared_ptr<const Source> source, const AsciiToml& ascii)
      : source_(std::move(source)), ascii_(ascii) {}

  Position position(const toml::source_region& region) const {
    const auto [line, column] = region.begin;
    return {source_, line, ascii_.original_column(line, column)};
  }

  Value convert(const toml::node& node, size_t depth) const {
    Value value{.at = position(node.source())};
    value.key_at = value.at;
    if (depth > limits::kNesting) throw too_deep(locate(value.at));
    if (const auto* table = node.as_table()) {
      value.items.reserve(table->size());
      for (const auto& [key, item] : *table) value.items.push_back(member(key, item, depth + 1));
    } else if (const auto* array = node.as_array()) {
      value.type = Value::Type::Array;
      value.items.reserve(array->size());
      for (const toml::node& item : *array) value.items.push_back(convert(item, depth + 1));
    } else {
      fill_scalar(node, value);
    }
    return value;
  }

 private:
  Value member(const toml::key& key, const toml::node& node, size_t depth) const {
    Value value = convert(node, depth);
    value.key = key.str();
    value.key_at = position(key.source());
    if (value.key.size() > limits::kNameLength) {
      throw InputError(locate(value.key_at),
                       fmt::format("a key can have at most {} letters", limits::kNameLength));
    }
    return value;
  }

  static void fill_scalar(const toml::node& node, Value& value) {
    value.type = Value::Type::Number;
    if (const auto* text = node.as_string()) {
      value.type = Value::Type::Text;
      value.text = text->get();
    } else if (const auto* truth = node.as_boolean()) {
      value.type = Value::Type::Boolean;
      value.number = truth->get() ? 1 : 0;
    } else if (const auto* whole = node.as_integer()) {
      value.number = static_cast<double>(whole->get());
    } else if (const auto* real = node.as_floating_point()) {
      value.number = real->get() + 0.0;  // -0 would be written back as the integer 0.
    } else {
      throw InputError(locate(value.at), "a scenario has no dates or times; put text in quotes");
    }
  }

  std::shared_ptr<const Source> source_;
  const AsciiToml& ascii_;
};

}  // namespace

Value read_toml(const std::shared_ptr<const Source>& source) {
  check_dotted_keys(*source);
  const AsciiToml ascii(source->text);
  const TomlConverter converter(source, ascii);
  try {
    return converter.convert(toml::parse(without_underflows(ascii.text())), 0);
  } catch (const toml::parse_error& error) {
    const Position at = converter.position(error.source());
    if (error.description().find("nested value depth") != std::string_view::npos) {
      throw too_deep(locate(at));
    }
    throw InputError(locate(at), explain(error, at));
  }
}

}  // namespace droves::loader
