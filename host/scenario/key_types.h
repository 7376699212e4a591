// The types with which keys.h describes the keys of the scenario language.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace droves::keys {

struct Key;

/// A view of an array of keys. `std::span` cannot hold a type that is still incomplete.
struct KeyList {
  constexpr KeyList() = default;
  template <size_t N>  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr KeyList(const std::array<Key, N>& keys) : first(keys.data()), last(keys.data() + N) {}
  const Key* begin() const { return first; }
  const Key* end() const { return last; }

  const Key* first = nullptr;
  const Key* last = nullptr;
};

/// How a value is written. host/cli/schema.cpp gives the exact shape of each.
enum class Form : uint8_t {
  Expression,
  Expressions,
  ByLabel,
  Labels,
  Pair,
  Size,
  Polygon,
  Color,
  Curve,
  Text,
  Texts,
  Boolean,
  Index,
  Version,
  Statements,
  Choice,
  Table,
  TableOrExpression,
  ChoiceOrTable,
  Place,
  Symbols,
  Kind
};

struct ValueType {
  Form form = Form::Expression;
  KeyList keys = {};
  std::span<const std::string_view> choices = {};
  bool is_list = false;   ///< A list of such values.
  bool is_named = false;  ///< A table of such values, or lists, under names of the author's choice.
};

struct Key {
  std::string_view name;
  ValueType type;
  std::string_view description;
};

inline constexpr ValueType kExpression = {Form::Expression};
inline constexpr ValueType kByLabel = {Form::ByLabel};  ///< An expression, or one for each label.
inline constexpr ValueType kPair = {Form::Pair};
inline constexpr ValueType kColor = {Form::Color};
inline constexpr ValueType kText = {Form::Text};
inline constexpr ValueType kTexts = {Form::Texts};  ///< A string, or a list of them.
inline constexpr ValueType kBoolean = {Form::Boolean};
inline constexpr ValueType kStatements = {Form::Statements};

constexpr ValueType table(KeyList keys) { return {Form::Table, keys}; }
constexpr ValueType table_or_expression(KeyList keys) { return {Form::TableOrExpression, keys}; }
constexpr ValueType choice(std::span<const std::string_view> words) {
  return {Form::Choice, {}, words};
}
constexpr ValueType list_of(ValueType type) { return {type.form, type.keys, type.choices, true}; }
constexpr ValueType named(ValueType type) {
  return {type.form, type.keys, type.choices, type.is_list, true};
}

template <size_t M, size_t N>
constexpr std::array<Key, M + N> join(const std::array<Key, M>& a, const std::array<Key, N>& b) {
  std::array<Key, M + N> both;
  std::ranges::copy(b, std::ranges::copy(a, both.begin()).out);
  return both;
}

}  // namespace droves::keys
