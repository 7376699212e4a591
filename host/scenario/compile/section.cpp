#include "host/scenario/compile/section.h"

#include <fmt/format.h>

#include <charconv>
#include <utility>

#include "host/scenario/compile/arrays.h"

namespace droves::loader {
namespace {

constexpr std::string_view kColorShape = "\"#rrggbb\" or [red, green, blue]";

std::optional<uint32_t> parse_color(std::string_view text) {
  if (text.size() != 7 || text[0] != '#') return std::nullopt;
  uint32_t packed = 0;
  const char* end = &text[1] + 6;
  if (std::from_chars(&text[1], end, packed, 16).ptr != end) return std::nullopt;
  return packed;
}

}  // namespace

Section::Section(Context& context, Table table, const Scope& scope, std::string_view owner,
                 std::string stream_prefix)
    : context_(&context),
      table_(std::move(table)),
      scope_(scope),
      owner_(owner),
      stream_prefix_(std::move(stream_prefix)) {}

Section Section::in(const Scope& scope) const {
  return {*context_, table_, scope, owner_, stream_prefix_};
}

Section Section::child(std::string_view key) const {
  return {*context_, table_.child(key), scope_, owner_, fmt::format("{}{}.", stream_prefix_, key)};
}

RandomStreams Section::streams(std::string_view key) const {
  return {owner_, stream_prefix_ + std::string(key)};
}

ExprId Section::expr(std::string_view key, float fallback, ListId expected) const {
  const Value* value = table_.find(key);
  if (value == nullptr) return constant(*context_, fallback);
  RandomStreams draws = streams(key);
  return lower({*context_, *value, scope_, draws}, expected);
}

Formula Section::formula(std::string_view key, float fallback, ListId expected) const {
  const Value* value = table_.find(key);
  return {expr(key, fallback, expected), value != nullptr
                                             ? site_of(*context_, *value)
                                             : implied_site(key, fmt::format("{}", fallback))};
}

Section Section::for_element(const Axes& axes, uint32_t element) const {
  if (axes.empty()) return *this;
  Scope scope = scope_;
  scope.bound.each = labels_of(context_->symbols, axes, element);
  return {*context_, table_, scope, owner_,
          fmt::format("{}{}.", stream_prefix_, brackets_of(context_->symbols, scope.bound.each))};
}

Formula Section::element(std::string_view key, float fallback, ListId expected) const {
  const Value* all = table_.find(key);
  if (all == nullptr) return formula(key, fallback, expected);
  const auto [value, path] = element_in(*context_, *all, scope_.bound.each);
  if (value == nullptr) {
    return {
        constant(*context_, fallback),
        add_site(*context_, {locate(all->key_at), all->path + path, fmt::format("{}", fallback)})};
  }
  RandomStreams draws = streams(std::string(key) + path);
  return {lower({*context_, *value, scope_, draws}, expected), site_of(*context_, *value)};
}

std::optional<Formula> Section::unless(std::string_view key, float idle) const {
  if (!table_.has(key)) return std::nullopt;
  const Formula written = formula(key, idle);
  if (constant_value(*context_, written.expr) == idle) return std::nullopt;
  return written;
}

std::vector<Formula> Section::formulas(std::string_view key) const {
  RandomStreams draws = streams(key);
  std::vector<Formula> list;
  for (const Value& item : one_or_many(table_.find(key))) {
    list.push_back({lower({*context_, item, scope_, draws}), site_of(*context_, item)});
  }
  return list;
}

std::vector<Formula> Section::tuple(std::string_view key, size_t count,
                                    std::string_view shape) const {
  const Value* value = table_.find(key);
  if (value == nullptr) return {};
  const bool is_list = value->type == Value::Type::Array;
  if (is_list && value->items.size() == count) return formulas(key);
  const bool is_long = is_list && value->items.size() > count;
  error(key, fmt::format("'{}' must be {}{}", value->path, shape, is_long ? kDecimalAdvice : ""));
  return std::vector<Formula>(count);
}

std::array<ExprId, 3> Section::color(std::string_view key, uint32_t fallback) const {
  const Value* value = table_.find(key);
  const std::optional<uint32_t> packed = value != nullptr ? parse_color(value->text) : fallback;
  if (!packed) {
    const std::vector<Formula> channels = tuple(key, 3, kColorShape);
    return {channels[0].expr, channels[1].expr, channels[2].expr};
  }
  const auto channel = [&, bits = *packed](uint32_t shift) {
    return constant(*context_, static_cast<float>(bits >> shift & 0xffU));
  };
  return {channel(16), channel(8), channel(0)};
}

SiteId Section::implied_site(std::string_view key, std::string text) const {
  return add_site(*context_, {table_.location_of(key), fmt::format("{}.{}", table_.path(), key),
                              std::move(text)});
}

void Section::error(std::string_view key, std::string message) const {
  context_->diagnostics.error(table_.location_of(key), std::move(message));
}

}  // namespace droves::loader
