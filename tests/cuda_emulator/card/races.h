// Finds two threads of one launch that meet on a word with nothing to order them.
//
// Blocks run one after another, and each warp runs alone until its block's next barrier. A clock
// advances at each of those changes. So the time of an earlier access says whether it came from
// another block, from before a barrier, from another warp or from this one. A word that is only
// ever touched under one and the same lock has no race.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "tests/cuda_emulator/ptx/program.h"

namespace droves::emulator {

/// Stands for all the accesses of one sort to a word, by keeping those that are hardest to order.
struct AccessRecord {
  std::uint32_t time;
  Mask lanes;
  std::uint32_t line;
};

/// The history of each word in a piece of memory. Pages that are never touched cost nothing.
class Shadow {
 public:
  struct Word {
    std::uint32_t time;
    std::uint32_t seen;  ///< A bit for each Access.
    std::uint32_t lock;  ///< The one that every access has held, or else 0.
    AccessRecord read, write;
  };
  struct StrongWord {
    AccessRecord read, write;
    std::uint32_t atomics;
  };

  Shadow() = default;
  explicit Shadow(std::size_t bytes);
  bool empty() const { return !words_; }
  Word& word(std::size_t index) { return words_[index]; }
  StrongWord& strong(std::size_t index) { return strong_[index]; }

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };
  std::unique_ptr<Word[], Free> words_;
  std::unique_ptr<StrongWord[], Free> strong_;
};

class RaceDetector {
 public:
  /// Whether the clock is so late that the detector and all shadows must be made afresh.
  bool exhausted() const { return now_ > (1U << 31); }
  void begin_launch();
  void begin_block() { block_start_ = barrier_ = ++now_; }
  void pass_barrier() { barrier_ = ++now_; }
  void begin_warp(std::uint32_t block, std::uint32_t warp);
  void synchronise_lanes(Mask group, bool whole_warp);
  /// A lane holds one lock at a time. 0 is none.
  void hold(unsigned lane, std::uint32_t lock) { held_[lane] = lock; }

  template <Space kSpace>
  [[gnu::always_inline]] void track(Shadow& shadow, std::size_t index, Access access, unsigned lane,
                                    std::uint32_t line) {
    constexpr bool kGlobal = kSpace == Space::Global;
    Shadow::Word& word = shadow.word(index);
    if (word.time < (kGlobal ? launch_start_ : block_start_)) {
      word.time = now_;
      word.seen = 0;
      word.lock = held_[lane];
    }
    if (word.lock != held_[lane] || access == Access::NonCoherent) word.lock = 0;
    const std::uint32_t seen = word.seen;
    if ((seen & conflicts(access)) != 0 && word.lock == 0)
      check(shadow, index, access, lane, kSpace);
    word.seen = seen | bit(access) | bit(sort_of(access));
    const AccessRecord current{now_, lane_bit(lane), line};
    AccessRecord& record = record_of(shadow, index, sort_of(access));
    if ((seen & bit(sort_of(access))) == 0) {
      record = current;
    } else if (record.time >= block_start_) {
      merge(record, current);
    }
    if constexpr (kGlobal) count(shadow, index, access, seen);
  }

  /// These two cover the global memory of the latest launch.
  std::uint64_t words_touched() const { return words_touched_; }
  std::uint32_t most_atomics() const { return most_atomics_; }

 private:
  struct Turn {
    std::uint32_t time, block, warp;
  };

  static constexpr std::uint32_t bit(Access access) { return 1U << static_cast<int>(access); }
  static constexpr Access sort_of(Access access) {
    if (access == Access::Atomic) return Access::StrongWrite;
    return access == Access::NonCoherent ? Access::Read : access;
  }
  static constexpr std::uint32_t conflicts(Access access) {
    using enum Access;
    switch (sort_of(access)) {
      case Read: return bit(Write) | bit(StrongWrite);
      case StrongRead: return bit(Write);
      case StrongWrite: return bit(Read) | bit(Write);
      default: return bit(Read) | bit(Write) | bit(StrongRead) | bit(StrongWrite);
    }
  }
  static AccessRecord& record_of(Shadow& shadow, std::size_t index, Access sort) {
    switch (sort) {
      case Access::Read: return shadow.word(index).read;
      case Access::Write: return shadow.word(index).write;
      case Access::StrongRead: return shadow.strong(index).read;
      default: return shadow.strong(index).write;
    }
  }

  void merge(AccessRecord& record, const AccessRecord& current) const {
    if (record.time == now_) {
      record.lanes |= current.lanes;
    } else if (const Mask rest = unordered(record, first_lane(current.lanes)); rest == 0) {
      record = current;
    } else if (record.time >= warp_start_) {
      record.lanes = rest | current.lanes;
    }
  }

  void count(Shadow& shadow, std::size_t index, Access access, std::uint32_t seen) {
    const bool written = (seen & (bit(Access::Write) | bit(Access::StrongWrite))) != 0;
    words_touched_ += (!writes(access) || access == Access::Atomic) && seen == 0;
    words_touched_ += writes(access) && !written;
    if (access != Access::Atomic) return;
    std::uint32_t& atomics = shadow.strong(index).atomics;
    atomics = (seen & bit(Access::Atomic)) != 0 ? atomics + 1 : 1;
    if (atomics > most_atomics_) most_atomics_ = atomics;
  }

  /// The lanes of a record whose accesses are not ordered before this lane's next one.
  Mask unordered(const AccessRecord& record, unsigned lane) const {
    if (record.time < block_start_) return record.lanes;
    if (record.time < barrier_) return 0;
    if (record.time < warp_start_) return record.lanes;
    if (record.time < warp_barrier_) return 0;
    Mask lanes = record.lanes & ~lane_bit(lane);
    for_lanes(lanes, [&](unsigned other) {
      if (record.time < ordered_until_[lane][other]) lanes &= ~lane_bit(other);
    });
    return lanes;
  }

  void check(Shadow& shadow, std::size_t index, Access access, unsigned lane, Space space) const;

  std::uint32_t now_ = 0;
  std::uint32_t launch_start_ = 0;
  std::uint32_t block_start_ = 0;
  std::uint32_t barrier_ = 0;
  std::uint32_t warp_start_ = 0;
  std::uint32_t warp_barrier_ = 0;
  /// A vector clock for each lane, for barriers among only some lanes of the running warp.
  std::array<std::array<std::uint32_t, kLanes>, kLanes> ordered_until_{};
  std::array<std::uint32_t, kLanes> held_{};
  std::vector<Turn> turns_;
  std::uint64_t words_touched_ = 0;
  std::uint32_t most_atomics_ = 0;
};

const char* verb_of(Access access);

}  // namespace droves::emulator
