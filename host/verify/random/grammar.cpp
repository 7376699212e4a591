#include "host/verify/random/grammar.h"

#include <stdexcept>

namespace droves::grammar {
namespace {

/// Takes `a|b}` from the front of `rest`. Braces inside an option must balance.
std::vector<std::string_view> take_options(std::string_view& rest) {
  std::vector<std::string_view> options;
  size_t start = 0;
  int depth = 1;
  for (size_t place = 0; depth > 0; ++place) {
    const char letter = rest.at(place);
    if (letter == '{') ++depth;
    if (letter == '}') --depth;
    if (depth == 0 || (depth == 1 && letter == '|')) {
      options.push_back(rest.substr(start, place - start));
      start = place + 1;
    }
  }
  rest.remove_prefix(start);
  return options;
}

std::string_view take_symbol(std::string_view& rest) {
  const std::string_view symbol =
      rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
  rest.remove_prefix(symbol.size());
  return symbol;
}

}  // namespace

Grammar& Grammar::add(const std::string& symbol, const Patterns& patterns, int weight) {
  Patterns& all = symbols_[symbol];
  for (int i = 0; i < weight; ++i) all.insert(all.end(), patterns.begin(), patterns.end());
  return *this;
}

std::string Grammar::expand(std::string_view pattern, Rng& rng) const {
  std::string text;
  while (!pattern.empty()) {
    const char letter = pattern.front();
    pattern.remove_prefix(letter == '@' ? 2 : 1);
    if (letter == '@') {
      const std::vector<std::string_view> options = take_options(pattern);
      text += expand(rng.pick(options), rng);
    } else if (letter == '$') {
      const std::string_view symbol = take_symbol(pattern);
      const auto found = symbols_.find(symbol);
      if (found == symbols_.end() || found->second.empty()) {
        throw std::logic_error("a random scenario has no pattern for $" + std::string(symbol));
      }
      text += expand(rng.pick(found->second), rng);
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace droves::grammar
