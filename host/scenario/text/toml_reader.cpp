#include "host/scenario/text/toml_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "host/scenario/limits.h"
#include "host/scenario/text/encoding.h"

// Some malformed files, such as "a=[1,}", break assertions of toml++ 3.3 on the way to a proper
// error. It would abort on them or, under NDEBUG, let the optimiser assume them.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 40
#include <toml++/toml.h>

namespace droves::loader {
namespace {

static_assert(TOML_MAX_NESTED_VALUES > limits::kNesting);

InputError too_deep(const Location& location) {
  return {location, fmt::format("tables and lists are nested more than {} deep", limits::kNesting)};
}

/// The length of the comment or string that starts the text; 1 if neither does.
size_t opaque_length(std::string_view text) {
  if (text[0] == '#') return std::min(text.find('\n'), text.size());
  if (text[0] != '"' && text[0] != '\'') return 1;
  const std::string triple(3, text[0]);
  const std::string_view quote = text.substr(0, text.starts_with(triple) ? 3 : 1);
  size_t end = quote.size();
  while (end < text.size() && !text.substr(end).starts_with(quote)) {
    end += text[0] == '"' && text[end] == '\\' ? 2 : 1;
  }
  // A long string may end with quotes of its own.
  return std::min(text.find_first_not_of(text[0], end), text.size());
}

/// toml++ recurses once for each part of a dotted key, with no limit of its own.
void check_dotted_keys(const Source& source) {
  const std::string_view text = source.text;
  size_t dots = 0;
  for (size_t place = 0; place < text.size(); place += opaque_length(text.substr(place))) {
    if (text[place] == '\n' || text[place] == ',' || text[place] == '=') dots = 0;
    if (text[place] == '.' && ++dots > limits::kNesting) throw too_deep(locate(source, place));
  }
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Whether the fault is at the comma of something like "0,5", or just after its last digit.
bool has_decimal_comma(std::string_view text, size_t fault) {
  size_t comma = fault;
  if (!text.substr(fault).starts_with(',')) {
    comma = text.substr(0, fault).find_last_not_of("0123456789 ");
  }
  return comma != std::string_view::npos && comma > 0 && comma + 1 < text.size() &&
         text[comma] == ',' && is_digit(text[comma - 1]) && is_digit(text[comma + 1]);
}

/// Whether the fault is in a value that is neither quoted nor bracketed, such as `2 * pace`.
bool has_bare_value(std::string_view text, size_t fault) {
  const size_t before = text.substr(0, fault).find_last_of("=\n\"'[]{},");
  if (before == std::string_view::npos || text[before] != '=') return false;
  const size_t first = text.find_first_not_of(" \t", before + 1);
  return first != std::string_view::npos && text.find_first_of("\n#\"'[{},", first) != first;
}

/// Names the slip behind the fault where it is a common one.
std::string explain(const toml::parse_error& error, const Position& at) {
  const std::string_view text = at.source->text;
  const size_t fault = text.size() - text_from(at).size();
  const std::string_view advice = look_alike_advice(text.substr(fault));
  if (!advice.empty()) return std::string(advice);
  if (has_decimal_comma(text, fault)) {
    return "a number cannot hold a comma: write a decimal point (0.5), and no thousands separator";
  }
  std::string message = fmt::format("not valid TOML: {}", error.description());
  if (has_bare_value(text, fault) && message.find("redefine") == std::string::npos) {
    message += ". An expression or a word goes in quotes, as in \"2 * pace\"";
  }
  return message;
}

class Converter {
 public:
  explicit Converter(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  Position position(const toml::source_region& region) const {
    return {source_, region.begin.line, region.begin.column};
  }

  Value convert(const toml::node& node, size_t depth) const {
    Value value{.at = position(node.source())};
    value.key_at = value.at;
    if (depth > limits::kNesting) throw too_deep(locate(value.at));
    if (const auto* table = node.as_table()) {
      for (const auto& [key, item] : *table) value.items.push_back(member(key, item, depth + 1));
    } else if (const auto* array = node.as_array()) {
      value.type = Value::Type::Array;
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
};

}  // namespace

Value read_toml(const std::shared_ptr<const Source>& source) {
  check_dotted_keys(*source);
  const Converter converter(source);
  try {
    return converter.convert(toml::parse(source->text), 0);
  } catch (const toml::parse_error& error) {
    const Position at = converter.position(error.source());
    if (error.description().find("nested value depth") != std::string_view::npos) {
      throw too_deep(locate(at));
    }
    throw InputError(locate(at), explain(error, at));
  }
}

}  // namespace droves::loader
