// Writes random text from a context-free grammar of patterns.
//
// In a pattern, `$symbol` stands for one of that symbol's patterns, and `@{a|b}` for `a` or `b`. A
// pattern is expanded from left to right, so no result depends on the order in which a compiler
// evaluates arguments.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/random.h"

namespace droves::grammar {

class Rng {
 public:
  explicit Rng(uint64_t seed) : state_(draws::spread_seed(seed)) {}

  /// Both ends included.
  int between(int low, int high) {
    state_ += 0x9e3779b97f4a7c15ULL;
    return low + static_cast<int>(draws::mix(state_) % static_cast<uint64_t>(high - low + 1));
  }
  bool percent(int chance) { return between(1, 100) <= chance; }

  template <class List>
  const auto& pick(const List& list) {
    return list[static_cast<size_t>(between(0, static_cast<int>(list.size()) - 1))];
  }

 private:
  uint64_t state_;
};

using Patterns = std::vector<std::string>;

class Grammar {
 public:
  /// Each of the patterns becomes `weight` times as likely as one that was added plainly.
  Grammar& add(const std::string& symbol, const Patterns& patterns, int weight = 1);
  std::string expand(std::string_view pattern, Rng& rng) const;

 private:
  std::map<std::string, Patterns, std::less<>> symbols_;
};

/// Collects the text of a scenario, line by line.
class ScenarioWriter {
 public:
  explicit ScenarioWriter(uint64_t seed) : rng_(seed), is_for_game_(seed % 8 == 7) {}

  Rng& rng() { return rng_; }
  /// Whether it exposes agents to a game, and has external actions.
  bool is_for_game() const { return is_for_game_; }
  const std::string& text() const { return text_; }

  void line(const Grammar& grammar, std::string_view pattern) {
    text_ += grammar.expand(pattern, rng_) + '\n';
  }
  /// Says whether it wrote the line.
  bool maybe(int chance, const Grammar& grammar, std::string_view pattern) {
    const bool written = rng_.percent(chance);
    if (written) line(grammar, pattern);
    return written;
  }

 private:
  Rng rng_;
  bool is_for_game_;
  std::string text_;
};

}  // namespace droves::grammar
