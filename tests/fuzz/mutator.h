// Small changes to an input that often leave it readable. A seed gives the same ones everywhere.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

namespace droves::fuzz {

class Mutator {
 public:
  explicit Mutator(uint32_t seed) : chance_(seed) {}

  size_t below(size_t count) { return count == 0 ? 0 : chance_() % count; }

  /// `donor` lends words and lines.
  std::string mutated(std::string input, std::string_view donor) {
    const bool is_text = input.find('\0') == std::string::npos;
    do {
      if (is_text && below(8) != 0) {
        change_text(input, donor);
      } else {
        change_bytes(input);
      }
    } while (below(3) == 0);
    return input;
  }

 private:
  static constexpr std::string_view kDigits = "0123456789.";
  static constexpr std::string_view kLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";

  /// A run of these letters, or of any but these. Empty if there is none.
  std::string_view run_in(std::string_view text, std::string_view letters, bool are_ends) {
    const auto is_in = [&](char letter) {
      return (letters.find(letter) == std::string_view::npos) == are_ends;
    };
    size_t first = below(text.size());
    while (first < text.size() && !is_in(text[first])) ++first;
    size_t end = first;
    while (end < text.size() && is_in(text[end])) ++end;
    while (first > 0 && is_in(text[first - 1])) --first;
    return text.substr(first, end - first);
  }

  void change_text(std::string& text, std::string_view donor) {
    constexpr std::array<std::string_view, 22> kValues = {
        "0",   "-1",   "1",     "2",    "0.5",   "33",        "257", "1e-40",
        "1e9", "3e38", "-3e38", "1e-7", "inf",   "-inf",      "nan", "16777217",
        "[]",  "{}",   "''",    "true", "'0/0'", "4294967296"};
    const auto pick = [&](std::string_view letters, bool are_ends) {
      return run_in(below(2) == 0 ? text : donor, letters, are_ends);
    };
    std::string_view old;
    std::string fresh;
    const size_t way = below(8);
    if (way < 2) {
      old = run_in(text, kDigits, false);
      fresh = kValues[below(kValues.size())];
    } else if (way < 4) {
      old = run_in(text, kLetters, false);
      fresh = pick(kLetters, false);
    } else if (way < 6) {
      const std::string_view ends = way == 4 ? "\"\n" : ",;(){}\n";
      old = run_in(text, ends, true);
      fresh = pick(ends, true);
    } else {
      old = run_in(text, "\n", true);
      if (way == 6) fresh = std::string(old).append("\n").append(pick("\n", true));
    }
    text.replace(static_cast<size_t>(old.data() - text.data()), old.size(), fresh);
  }

  void change_bytes(std::string& bytes) {
    // As whole numbers, and as the bits of floats.
    constexpr std::array<uint32_t, 12> kWords = {0,          1,          2,          0xff,
                                                 0x1000000,  0x40000000, 0x7f7fffff, 0x7f800000,
                                                 0x7fffffff, 0x80000000, 0xbf800000, 0xffffffff};
    const size_t at = below(bytes.size());
    const size_t way = bytes.empty() ? 0 : below(10);
    if (way == 0) {
      bytes.insert(at, 1, static_cast<char>(below(256)));
    } else if (way == 1) {
      bytes.erase(at, below(2) == 0 ? 1 : below(bytes.size()));
    } else if (way < 5) {
      bytes[at] = static_cast<char>(static_cast<unsigned char>(bytes[at]) ^ 1U << below(8));
    } else if (way < 7) {
      bytes[at] = static_cast<char>(below(8));
    } else {
      const uint32_t word = kWords[below(kWords.size())];
      for (size_t i = 0; i < 4 && at + i < bytes.size(); ++i)
        bytes[at + i] = static_cast<char>(word >> 8 * i);
    }
  }

  std::mt19937 chance_;
};

}  // namespace droves::fuzz
