// A model's params, from the command line. They have the names that they have in its scenario.
#pragma once

#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace plain {

/// The longest side of a grid, which keeps the index of every cell within an `int`.
constexpr int kMaxSide = 10'000;
constexpr int kMaxAgents = 100'000'000;

/// Reads words of the form NAME=VALUE. There are no defaults, which could drift from a scenario's.
class Params {
 public:
  explicit Params(std::span<char*> words) : words_(words) {}

  template <class Number>
  Number get(const std::string& name, Number low, Number high) const {
    std::istringstream text(text_of(name));
    Number value = 0;
    if (text >> value && text.eof() && value >= low && value <= high) return value;
    std::ostringstream message;
    message << name << " must be a " << (std::is_integral_v<Number> ? "whole " : "")
            << "number from " << low << " to " << high;
    throw std::invalid_argument(message.str());
  }

 private:
  std::string text_of(const std::string& name) const {
    for (const std::string_view word : words_) {
      if (word.starts_with(name + '=')) return std::string(word.substr(name.size() + 1));
    }
    throw std::invalid_argument(name + "=VALUE is missing");
  }

  std::span<char*> words_;
};

}  // namespace plain
