// The entry points that allocate, fill and copy memory.
#include <algorithm>
#include <cstring>

#include "tests/cuda_emulator/driver/settings.h"
#include "tests/cuda_emulator/driver/streams.h"

namespace droves::emulator {
namespace {

std::uint64_t free_bytes(const Card& card) {
  const std::uint64_t total = settings::memory();
  return total - std::min(total, card.counters.bytes_held);
}

/// Bytes on a card. They are checked when a copy is issued, and again each time that it runs.
class DeviceRange {
 public:
  DeviceRange(const Card& card, std::uint64_t address, std::uint64_t size)
      : address_(address), size_(size) {
    if (const int owner = allocation().card; owner != card.index) {
      violation(CUDA_ERROR_INVALID_VALUE, "memory of device {} is used under device {}", owner,
                card.index);
    }
  }

  std::byte* use(const Origin& origin, bool write) const {
    Allocation& found = allocation();
    found.use(origin, write);
    driver().cards.at(origin.card).counters.bytes_touched += size_;
    return found.bytes.get() + (address_ - found.address);
  }

 private:
  Allocation& allocation() const {
    Allocation* found = driver().memory.find(address_, size_);
    if (found == nullptr) {
      violation(CUDA_ERROR_INVALID_VALUE, "a fill or copy touches {}",
                driver().memory.explain(address_, size_));
    }
    return *found;
  }

  std::uint64_t address_, size_;
};

/// The block that holds these bytes of the host's memory, or null if they are pageable.
std::shared_ptr<void> pinned_block(const void* host, std::size_t size) {
  const auto* start = &required(static_cast<const std::byte*>(host));
  const auto address = reinterpret_cast<std::uintptr_t>(host);
  if (driver().memory.find(address, 1) != nullptr) {
    violation(CUDA_ERROR_INVALID_VALUE, "a device address is given for the host's memory");
  }
  const auto after = driver().pinned.upper_bound(start);
  if (after == driver().pinned.begin()) return nullptr;
  const auto& bytes = std::prev(after)->second.bytes;
  const std::size_t offset = address - reinterpret_cast<std::uintptr_t>(bytes->data());
  if (offset >= bytes->size()) return nullptr;
  if (size > bytes->size() - offset) {
    violation(CUDA_ERROR_INVALID_VALUE,
              "a copy touches {} bytes out of bounds, at byte {} of a pinned block of {}", size,
              offset, bytes->size());
  }
  return bytes;
}

void require_still_pinned(const std::weak_ptr<void>& block) {
  if (block.expired()) violation(CUDA_ERROR_INVALID_VALUE, "a copy's pinned memory was freed");
}

Operation fill_of(Card& card, CUdeviceptr address, unsigned char byte, std::size_t size) {
  const DeviceRange to(card, address, size);
  return [=, &card](const Origin& origin, std::uint32_t) {
    std::memset(to.use(origin, true), byte, size);
    ++card.counters.fills;
  };
}

/// Pageable memory is read at once.
Operation upload_of(Card& card, CUdeviceptr address, const void* host, std::size_t size) {
  const DeviceRange to(card, address, size);
  const std::weak_ptr<void> block = pinned_block(host, size);
  const auto* from = static_cast<const std::byte*>(host);
  std::vector<std::byte> copy;
  if (block.expired()) copy.assign(from, from + size);
  return [=, &card, staged = std::move(copy)](const Origin& origin, std::uint32_t) {
    if (staged.empty()) require_still_pinned(block);
    std::memcpy(to.use(origin, true), staged.empty() ? from : staged.data(), size);
    ++card.counters.uploads;
  };
}

Operation download_of(Card& card, void* host, CUdeviceptr address, std::size_t size) {
  const DeviceRange from(card, address, size);
  const std::weak_ptr<void> block = pinned_block(host, size);
  return [=, &card, pageable = block.expired()](const Origin& origin, std::uint32_t) {
    if (!pageable) require_still_pinned(block);
    std::memcpy(host, from.use(origin, false), size);
    ++card.counters.downloads;
  };
}

Operation copy_of(Card& card, CUdeviceptr target, CUdeviceptr source, std::size_t size) {
  const DeviceRange to(card, target, size), from(card, source, size);
  if (target < source + size && source < target + size) {
    violation(CUDA_ERROR_INVALID_VALUE, "the two sides of a copy overlap");
  }
  return [=, &card](const Origin& origin, std::uint32_t) {
    std::memcpy(to.use(origin, true), from.use(origin, false), size);
    ++card.counters.copies;
  };
}

Operation node_of(Card& card, const CUDA_MEMCPY3D& copy) {
  const std::size_t size = copy.WidthInBytes;
  const bool is_from_card = copy.srcMemoryType == CU_MEMORYTYPE_DEVICE;
  const bool is_to_card = copy.dstMemoryType == CU_MEMORYTYPE_DEVICE;
  if (size == 0 || copy.Height != 1 || copy.Depth != 1 || !(is_from_card || is_to_card)) {
    violation(CUDA_ERROR_INVALID_VALUE, "a graph's copy must be one line, to or from the card");
  }
  if (is_from_card && is_to_card) return copy_of(card, copy.dstDevice, copy.srcDevice, size);
  if (!pinned_block(is_to_card ? copy.srcHost : copy.dstHost, size)) {
    violation(CUDA_ERROR_INVALID_VALUE, "a graph's copy uses pageable memory");
  }
  return is_to_card ? upload_of(card, copy.dstDevice, copy.srcHost, size)
                    : download_of(card, copy.dstHost, copy.srcDevice, size);
}

void require_context(const Card& card, CUcontext context) {
  if (context != reinterpret_cast<const CUctx_st*>(&card))
    violation(CUDA_ERROR_INVALID_CONTEXT, "a node is not given the current context");
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  return enter_context(__func__, [&](Card& card) {
    if (free != nullptr) *free = free_bytes(card);
    if (total != nullptr) *total = settings::memory();
  });
}

CUresult cuMemAlloc(CUdeviceptr* dptr, std::size_t bytesize) {
  return enter_context(__func__, [&](Card& card) {
    if (bytesize == 0) violation(CUDA_ERROR_INVALID_VALUE, "no bytes are asked for");
    const std::uint64_t free = free_bytes(card);
    if (bytesize > free - std::min(free, settings::hidden_memory())) throw std::bad_alloc();
    auto buffer = std::make_unique<DeviceBuffer>(driver().memory, card.index, bytesize);
    required(dptr) = buffer->address();
    card.buffers.emplace(*dptr, std::move(buffer));
    ++card.counters.allocations;
    card.counters.bytes_held += bytesize;
  });
}

CUresult cuMemFree(CUdeviceptr dptr) {
  return enter_context(__func__, [&](Card& card) {
    if (dptr == 0) return;
    const auto found = card.buffers.find(dptr);
    if (found == card.buffers.end()) {
      violation(CUDA_ERROR_INVALID_VALUE, "{:#x} is not a live allocation of device {}", dptr,
                card.index);
    }
    wait_for_card(card);
    card.counters.bytes_held -= found->second->allocation().size;
    card.buffers.erase(found);
  });
}

CUresult cuMemAllocHost(void** pp, std::size_t bytesize) {
  return enter_context(__func__, [&](Card& card) {
    if (bytesize == 0) violation(CUDA_ERROR_INVALID_VALUE, "no bytes are asked for");
    const auto bytes = std::make_shared<std::vector<std::byte>>(bytesize, std::byte{kPoison});
    required(pp) = bytes->data();
    driver().pinned[bytes->data()] = {card.index, bytes};
  });
}

CUresult cuMemFreeHost(void* p) {
  return enter_context(__func__, [&](Card& card) {
    if (p == nullptr) return;
    const auto found = driver().pinned.find(static_cast<std::byte*>(p));
    if (found == driver().pinned.end() || found->second.card != card.index) {
      violation(CUDA_ERROR_INVALID_VALUE, "this is not live pinned memory of device {}",
                card.index);
    }
    wait_for_card(card);
    driver().pinned.erase(found);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, std::size_t N, CUstream hStream) {
  return enter_context(__func__, [&](Card& card) {
    Stream& stream = find_stream(card, hStream);
    if (N != 0) enqueue(stream, fill_of(card, dstDevice, uc, N));
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void* srcHost, std::size_t ByteCount,
                           CUstream hStream) {
  return enter_context(__func__, [&](Card& card) {
    Stream& stream = find_stream(card, hStream);
    if (ByteCount != 0) enqueue(stream, upload_of(card, dstDevice, srcHost, ByteCount));
  });
}

CUresult cuMemcpyDtoHAsync(void* dstHost, CUdeviceptr srcDevice, std::size_t ByteCount,
                           CUstream hStream) {
  return enter_context(__func__, [&](Card& card) {
    Stream& stream = find_stream(card, hStream);
    if (ByteCount == 0) return;
    enqueue(stream, download_of(card, dstHost, srcDevice, ByteCount));
    if (pinned_block(dstHost, ByteCount)) return;
    ++card.counters.waits;
    drain(stream);
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, std::size_t ByteCount,
                           CUstream hStream) {
  return enter_context(__func__, [&](Card& card) {
    Stream& stream = find_stream(card, hStream);
    if (ByteCount != 0) enqueue(stream, copy_of(card, dstDevice, srcDevice, ByteCount));
  });
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                              const CUgraphNode* dependencies, std::size_t numDependencies,
                              const CUDA_MEMCPY3D* copyParams, CUcontext ctx) {
  return enter_context(__func__, [&](Card& card) {
    require_context(card, ctx);
    add_node(card, hGraph, {dependencies, numDependencies}, phGraphNode,
             node_of(card, required(copyParams)));
  });
}

CUresult cuGraphAddMemsetNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                              const CUgraphNode* dependencies, std::size_t numDependencies,
                              const CUDA_MEMSET_NODE_PARAMS* memsetParams, CUcontext ctx) {
  return enter_context(__func__, [&](Card& card) {
    require_context(card, ctx);
    const CUDA_MEMSET_NODE_PARAMS& fill = required(memsetParams);
    if (fill.elementSize != 1 || fill.height != 1 || fill.width == 0 || fill.value > 0xff)
      violation(CUDA_ERROR_INVALID_VALUE, "a graph's fill must be one line of bytes");
    add_node(card, hGraph, {dependencies, numDependencies}, phGraphNode,
             fill_of(card, fill.dst, static_cast<unsigned char>(fill.value), fill.width));
  });
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace droves::emulator
