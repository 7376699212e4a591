// Values as bytes that are the same on every machine: little-endian, with no padding.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/portable.h"

namespace droves {

using ByteSink = std::function<void(std::string_view)>;

template <std::unsigned_integral Word>
void append_word(std::string& bytes, Word word) {
  std::array<char, sizeof word> little = {};
  for (size_t i = 0; i < little.size(); ++i) little[i] = static_cast<char>(word >> (8 * i));
  bytes.append(little.data(), little.size());
}

/// The word that `bytes` starts with.
template <std::unsigned_integral Word>
Word word_at(std::string_view bytes) {
  uint64_t word = 0;
  for (size_t i = 0; i < sizeof(Word); ++i) {
    word |= static_cast<uint64_t>(static_cast<unsigned char>(bytes[i])) << (8 * i);
  }
  return static_cast<Word>(word);
}

/// Hands its bytes on in blocks, so that a large state is never held twice. End with `flush`.
class Encoder {
 public:
  explicit Encoder(ByteSink sink) : sink_(std::move(sink)) {}

  template <std::unsigned_integral Word>
  void word(Word value) {
    append_word(block_, value);
    if (block_.size() >= kBlockBytes) flush();
  }
  void count(size_t value) { word<uint64_t>(value); }
  void real(float value) { word(to_bits(value)); }
  void real(double value) { word(bit_cast<uint64_t>(value)); }

  void text(std::string_view value) {
    count(value.size());
    block_ += value;
  }

  template <std::unsigned_integral Word>
  void column(const std::vector<Word>& values) {
    count(values.size());
    for (const Word value : values) word(value);
  }

  void flush() {
    sink_(block_);
    block_.clear();
  }

 private:
  static constexpr size_t kBlockBytes = 1U << 16U;

  ByteSink sink_;
  std::string block_;
};

}  // namespace droves
