// A stand-in for card.cuh that runs on this processor, and makes fail here what would fail there.
//
// Its memory is unreadable except during a launch or a copy, so host code that follows a device
// address crashes. Fresh memory and registers hold poison, so reading them changes the result.
// Threads run one by one in a shuffled order, so a race changes the result too. Copies and the
// tables of a launch must lie inside its allocations.
#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "kernels/cuda/launch.h"
#include "kernels/target.h"

namespace droves::kernels::on_host {

struct Atomics {
  static uint64_t add(uint64_t* at, uint64_t amount) { return std::exchange(*at, *at + amount); }
  static uint64_t lower(uint64_t* at, uint64_t value) {
    return std::exchange(*at, std::min(*at, value));
  }
  static void store(uint32_t* at, uint32_t value) { *at = value; }
};

class Card {
 public:
  static constexpr uint8_t kPoison = 0xcd;

  Card() = default;
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;
  ~Card();

  /// It has none of its own.
  static std::optional<uint64_t> memory() { return std::nullopt; }

  void* allocate(size_t bytes);
  void release(void* memory) noexcept;
  void fill(void* memory, uint8_t byte, size_t bytes);
  void copy(const void* from, void* to, size_t bytes);
  void upload(const void* from, void* to, size_t bytes);
  void download(std::span<const Download> downloads);

  template <class Work>
  void launch(const Launch& shape, const Work& work) {
    check_shape(shape);
    work.each_table([&](const void* table) { require_inside(table, 1); });
    const Access access(*this);
    std::vector<uint32_t> shared(shape.shared_words + shape.threads);
    const std::vector<uint32_t> threads = shuffled(shape.threads);
    for (const uint32_t block : shuffled(shape.blocks)) {
      std::fill(shared.begin(), shared.end(), kPoison * 0x01010101U);
      for (const uint32_t thread : threads) shape.run_thread(block, thread, shared.data(), work);
    }
  }

  template <class Call>
  void library(Call call) {
    const Access access(*this);
    call();
  }

 private:
  /// Opens the memory for as long as it lives.
  class Access {
   public:
    explicit Access(Card& card);
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access();

   private:
    Card& card_;
  };

  /// Pages that are protected together. Small allocations share one, to spare system calls.
  struct Chunk {
    size_t size = 0;
    size_t used = 0;
    size_t allocations = 0;
  };

  static void check_shape(const Launch& shape);
  void require_inside(const void* memory, size_t bytes) const;
  std::vector<uint32_t> shuffled(uint32_t size);

  std::map<char*, Chunk> chunks_;
  char* filling_ = nullptr;  ///< The chunk that small allocations come from.
  std::map<const char*, size_t> allocations_;
  int accesses_ = 0;
  uint64_t shuffles_ = 0;
};

}  // namespace droves::kernels::on_host
