#include "tests/cuda_emulator/card/memory.h"

#include <algorithm>
#include <cstring>

#include "tests/cuda_emulator/error.h"

namespace droves::emulator {

void Allocation::use(const Origin& origin, bool write) {
  if (card != origin.card) {
    violation(CUDA_ERROR_ILLEGAL_ADDRESS, "memory of device {} is used under device {}", card,
              origin.card);
  }
  if (write && constant) violation(CUDA_ERROR_ILLEGAL_ADDRESS, "constant memory is written");
  // Work runs only when it is waited for. So if another stream's ran after this was issued, the
  // two were in flight together.
  for (const StreamUse& other : uses) {
    const std::uint64_t latest = std::max(other.written, write ? other.read : 0);
    if (other.stream != origin.stream && latest > origin.issued) {
      violation(CUDA_ERROR_LAUNCH_FAILED,
                "two streams use the allocation of {} bytes at {:#x} with no wait in between, and "
                "one of them writes it",
                size, address);
    }
  }
  auto own = std::ranges::find(uses, origin.stream, &StreamUse::stream);
  if (own == uses.end()) own = uses.insert(own, {origin.stream});
  (write ? own->written : own->read) = last_use[write] = origin.started;
}

Allocation& Memory::allocate(int card, std::uint64_t size) {
  // An allocation has no more than the promised alignment, and soon crosses a multiple of 2^32.
  constexpr std::uint64_t kStart = (std::uint64_t{1} << 32) - 256;
  if (size > (std::uint64_t{1} << (kSlotShift - 1))) throw std::bad_alloc();
  auto made = std::make_unique<Allocation>();
  made->card = card;
  made->address = kFirstAddress + (slots_.size() << kSlotShift) + kStart;
  made->size = size;
  made->bytes = std::make_unique_for_overwrite<std::byte[]>(size);
  std::memset(made->bytes.get(), kPoison, size);
  return *slots_.emplace_back(std::move(made));
}

std::string Memory::explain(std::uint64_t address, std::uint64_t size) const {
  const std::uint64_t slot = slot_of(address);
  if (slot >= slots_.size()) {
    return fmt::format("{} bytes at {:#x}, which is not a device address", size, address);
  }
  if (!slots_[slot]) return fmt::format("{} bytes at {:#x}, which was freed", size, address);
  return fmt::format("{} bytes out of bounds, at byte {} of an allocation of {}", size,
                     static_cast<std::int64_t>(address - slots_[slot]->address),
                     slots_[slot]->size);
}

void Memory::forget_accesses() {
  for (const auto& allocation : slots_) {
    if (allocation) allocation->shadow = Shadow();
  }
}

}  // namespace droves::emulator
