// The global memory of all the cards. Its addresses are not valid on the host, and are never used
// twice, so a stale or stray one is always known for what it is.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tests/cuda_emulator/card/races.h"

namespace droves::emulator {

/// Who asked for a piece of work, and when. Both times are on one clock.
struct Origin {
  int card = 0;
  std::uint64_t stream = 0;
  std::uint64_t issued = 0;
  std::uint64_t started = 0;  ///< No two pieces of work share this.
};

struct Allocation {
  /// Checks that this card and stream may read or write here now, and notes that they did.
  void use(const Origin& origin, bool write);

  struct StreamUse {
    std::uint64_t stream = 0, read = 0, written = 0;
  };

  int card = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool constant = false;
  std::array<std::uint64_t, 2> last_use{};  ///< Origin::started, for reading and for writing.
  std::unique_ptr<std::byte[]> bytes;
  Shadow shadow;
  std::vector<StreamUse> uses;
};

/// Where the other state spaces appear among generic addresses.
constexpr int kWindowShift = 56;
constexpr std::uint64_t window_of(Space space) {
  return space <= Space::Global ? 0 : std::uint64_t{static_cast<unsigned>(space)} << kWindowShift;
}
constexpr Space space_at(std::uint64_t address) {
  const std::uint64_t window = address >> kWindowShift;
  const bool other = window >= static_cast<unsigned>(Space::Shared) &&
                     window <= static_cast<unsigned>(Space::Param);
  return other ? static_cast<Space>(window) : Space::Global;
}

class Memory {
 public:
  Allocation& allocate(int card, std::uint64_t size);
  void free(std::uint64_t address) { slots_[slot_of(address)].reset(); }

  /// The allocation that holds all of these bytes, if one does.
  Allocation* find(std::uint64_t address, std::uint64_t size) const {
    const std::uint64_t slot = slot_of(address);
    Allocation* found = slot < slots_.size() ? slots_[slot].get() : nullptr;
    if (found == nullptr || size > found->size) return nullptr;
    return address - found->address <= found->size - size ? found : nullptr;
  }
  /// Says why `find` found nothing.
  std::string explain(std::uint64_t address, std::uint64_t size) const;
  void forget_accesses();

 private:
  static constexpr int kSlotShift = 37;
  static constexpr std::uint64_t kFirstAddress = std::uint64_t{1} << 62;
  static std::uint64_t slot_of(std::uint64_t address) {
    return (address - kFirstAddress) >> kSlotShift;
  }

  std::vector<std::unique_ptr<Allocation>> slots_;
};

/// Owns one allocation.
class DeviceBuffer {
 public:
  DeviceBuffer(Memory& memory, int card, std::uint64_t size)
      : memory_(memory), allocation_(memory.allocate(card, size)) {}
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() { memory_.free(allocation_.address); }

  Allocation& allocation() const { return allocation_; }
  std::uint64_t address() const { return allocation_.address; }

 private:
  Memory& memory_;
  Allocation& allocation_;
};

}  // namespace droves::emulator
