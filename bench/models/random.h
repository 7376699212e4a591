// The twins' random numbers: one SplitMix64 stream, where the engine hashes each draw by itself.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace plain {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed * 0x1234567) {}

  /// Uniform over the whole numbers from 0 to `count - 1`.
  int below(int count) { return static_cast<int>(next() * count >> 32); }

  /// Uniform over [0, 1).
  float uniform() { return static_cast<float>(static_cast<int>(next() >> 8)) * 0x1p-24F; }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (int left = static_cast<int>(items.size()); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  /// 32 random bits.
  uint64_t next() {
    state_ += 0x9e3779b97f4a7c15;
    const uint64_t mixed = (state_ ^ state_ >> 30) * 0xbf58476d1ce4e5b9;
    return (mixed ^ mixed >> 27) * 0x94d049bb133111eb >> 32;
  }

  uint64_t state_;
};

}  // namespace plain
