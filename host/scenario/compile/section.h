// A TOML table with a scope, whose keys are lowered as expressions on demand.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

class Section {
 public:
  /// The draws under a key get streams named for `owner`, `stream_prefix` and that key.
  Section(Context& context, Table table, const Scope& scope, std::string_view owner,
          std::string stream_prefix);

  /// The same table, for keys that may read something else.
  Section in(const Scope& scope) const;
  Section child(std::string_view key) const;

  Context& context() const { return *context_; }
  const Table& table() const { return table_; }
  const Scope& scope() const { return scope_; }
  RandomStreams streams(std::string_view key) const;

  ExprId expr(std::string_view key, float fallback, ListId expected = {}) const;
  Formula formula(std::string_view key, float fallback, ListId expected = {}) const;
  /// The same table, read for one element of an array: `each` and `each2` are its labels, and draws
  /// are its own.
  Section for_element(const Axes& axes, uint32_t element) const;
  /// As `formula`. But if this is for an element, the key may also hold a value for each label.
  Formula element(std::string_view key, float fallback, ListId expected = {}) const;
  /// Empty if the key is absent, or is the constant `idle`, which has no effect.
  std::optional<Formula> unless(std::string_view key, float idle) const;
  /// A list, or one expression.
  std::vector<Formula> formulas(std::string_view key) const;
  /// Exactly `count` of them, as `shape` shows. Empty if the key is absent.
  std::vector<Formula> tuple(std::string_view key, size_t count, std::string_view shape) const;
  /// "#rrggbb", or a list of three expressions.
  std::array<ExprId, 3> color(std::string_view key, uint32_t fallback) const;

  /// A source location for a key that is left out. `text` says what stands in for it.
  SiteId implied_site(std::string_view key, std::string text) const;
  void error(std::string_view key, std::string message) const;
  template <class Arg, class... More>
  void error(std::string_view key, Format<Arg, More...> format, const Arg& arg,
             const More&... more) const {
    error(key, fmt::format(format, arg, more...));
  }

 private:
  Context* context_;
  Table table_;
  Scope scope_;
  std::string_view owner_;
  std::string stream_prefix_;
};

}  // namespace droves::loader
