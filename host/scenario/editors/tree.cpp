#include "host/scenario/editors/tree.h"

#include <algorithm>
#include <cmath>

#include "host/format/text.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/encoding.h"
#include "host/scenario/text/tokens.h"

namespace droves::editors {
namespace {

/// Of any position or size, which keeps sums of them far from overflow.
constexpr double kLargestMeasure = 1e9;

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

double measure_in(const Node& node, std::string_view text) {
  const std::optional<double> value = parse_decimal(text);
  if (!value || std::abs(*value) > kLargestMeasure)
    node.refuse("'{}' is '{}'; it must be a number from -1e9 to 1e9", node.name, excerpt(text));
  return *value;
}

const Node& required(const Node& parent, std::string_view key) {
  const Node* child = parent.find(key);
  if (child == nullptr) parent.refuse("'{}' is missing here", key);
  return *child;
}

}  // namespace

const Node* Node::find(std::string_view key) const {
  const auto found = std::ranges::find(children, key, &Node::name);
  return found != children.end() ? &*found : nullptr;
}

const Node& Node::operator[](std::string_view key) const {
  static const Node kAbsent;
  const Node* child = find(key);
  return child != nullptr ? *child : kAbsent;
}

std::vector<const Node*> Node::list(std::string_view element, std::string_view array) const {
  const Node* holder = find(array);
  std::vector<const Node*> items;
  for (const Node& child : holder != nullptr ? holder->children : children) {
    if (holder != nullptr || child.name == element) items.push_back(&child);
  }
  return items;
}

double Node::number(std::string_view key, std::optional<double> fallback) const {
  if (fallback && !has(key)) return *fallback;
  const Node& child = required(*this, key);
  return measure_in(child, child.text);
}

int64_t Node::integer(std::string_view key, int64_t least, int64_t most,
                      std::optional<int64_t> fallback) const {
  if (fallback && !has(key)) return *fallback;
  const Node& child = required(*this, key);
  const std::optional<double> value = parse_decimal(child.text);
  if (!value || *value != std::floor(*value) || *value < static_cast<double>(least) ||
      *value > static_cast<double>(most)) {
    child.refuse("'{}' is '{}'; it must be a whole number from {} to {}", key, excerpt(child.text),
                 least, most);
  }
  return static_cast<int64_t>(*value);
}

bool Node::flag(std::string_view key, bool fallback) const {
  const Node* child = find(key);
  return child != nullptr ? child->text != "0" && child->text != "false" : fallback;
}

Point Node::pair(std::string_view key) const {
  const Node& child = required(*this, key);
  const std::string_view both = child.text;
  if (std::ranges::count(both, ',') != 2) child.refuse("'{}' must be two numbers", key);
  const size_t comma = both.find(',');
  return {measure_in(child, both.substr(0, comma)),
          measure_in(child, both.substr(comma + 1, both.size() - comma - 2))};
}

void MemoryBudget::spend(uint64_t bytes, Place at) {
  spent_ += bytes;
  if (spent_ <= limits::kMapBytes) return;
  throw InputError(at.location(),
                   fmt::format("the map is too large: reading it would take more than the limit "
                               "of {} MiB of memory",
                               limits::kMapBytes >> 20U));
}

void MemoryBudget::spend_on(const Metadata& metadata, Place at) {
  for (const std::string& tag : metadata.tags) spend(kItemBytes + tag.size(), at);
  for (const Property& property : metadata.properties)
    spend(kItemBytes + property.key.size() + property.text.size(), at);
}

Place LineCounter::place_of(size_t offset) {
  for (offset = std::min(offset, text_.size()); counted_ < offset; ++counted_)
    place_.line += text_[counted_] == '\n' ? 1 : 0;
  return place_;
}

void check_depth(size_t depth, Place at) {
  if (depth <= limits::kMapNesting) return;
  throw InputError(at.location(), fmt::format("this is nested deeper than the limit of {} levels",
                                              limits::kMapNesting));
}

std::optional<double> parse_decimal(std::string_view text) {
  text = trimmed(text);
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, status] = read_double(text.data(), end, number);
  if (status != std::errc() || stop != end || !std::isfinite(number) || !loader::fits_float(number))
    return std::nullopt;
  return number + 0.0;
}

void for_each_piece(std::string_view text, char separator,
                    const std::function<void(std::string_view)>& visit) {
  for (text = trimmed(text); !text.empty();) {
    const size_t end = std::min(text.find(separator), text.size());
    visit(trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

std::string excerpt(std::string_view text) {
  size_t length = std::min({text.size(), text.find('\n'), size_t{60}});
  while (length > 0 && length < text.size() && loader::continues_character(text[length])) --length;
  return loader::valid_utf8(text.substr(0, length)) + (length < text.size() ? "..." : "");
}

}  // namespace droves::editors
