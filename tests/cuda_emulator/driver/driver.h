// The state of the emulated driver, and what every entry point does on its way in and out.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "tests/cuda_emulator/card/executor.h"
#include "tests/cuda_emulator/counters.h"
#include "tests/cuda_emulator/error.h"
#include "tests/cuda_emulator/ptx/module.h"

namespace droves::emulator {

/// A device with its primary context, which is the only one that it has.
struct Card {
  int index = 0;
  int retained = 0;
  std::optional<Error> fault;
  Counters counters;
  /// What cuMemAlloc gave, by address.
  std::map<std::uint64_t, std::unique_ptr<DeviceBuffer>> buffers;
};

/// A kernel, a fill or a copy. Its second argument seeds the order of a kernel's blocks.
using Operation = std::function<void(const Origin&, std::uint32_t)>;
/// Each of its nodes comes after the one before.
using Graph = std::vector<Operation>;

struct Stream {
  struct Pending {
    Operation operation;
    std::uint64_t issued;
  };
  int card = 0;
  std::uint64_t id = 0;
  std::uint32_t operations_run = 0;
  std::vector<Pending> pending;
};

struct LoadedModule {
  std::shared_ptr<Module> module;
  bool from_text = false;
  std::map<const Kernel*, CUfunction> functions;
};

struct LoadedKernel {
  std::weak_ptr<Module> module;
  const Kernel* kernel = nullptr;
  bool from_text = false;
};

struct PinnedBlock {
  int card = 0;
  std::shared_ptr<std::vector<std::byte>> bytes;
};

/// An OpenGL buffer, with its copy on the card for as long as it is mapped.
struct GraphicsBuffer {
  unsigned name = 0;
  unsigned flags = 0;
  std::uint64_t size = 0;
  std::unique_ptr<DeviceBuffer> mapped;
};

/// A number that no handle of any sort has had, so that a stale one is always caught.
std::uintptr_t fresh_handle();

/// The objects behind one sort of handle. Each belongs to a card.
template <class Handle, class Object>
class Registry {
 public:
  struct Entry {
    int card;
    Object object;
  };

  explicit Registry(const char* noun) : noun_(noun) {}

  Handle add(const Card& card, Object object) {
    const auto handle = reinterpret_cast<Handle>(fresh_handle());
    entries.emplace(handle, Entry{card.index, std::move(object)});
    return handle;
  }
  Object& get(const Card& card, Handle handle) {
    const auto found = entries.find(handle);
    if (found == entries.end()) {
      violation(CUDA_ERROR_INVALID_HANDLE, "the {} was destroyed or never made", noun_);
    }
    if (found->second.card != card.index) {
      violation(CUDA_ERROR_INVALID_HANDLE, "a {} of device {} is used under device {}", noun_,
                found->second.card, card.index);
    }
    return found->second.object;
  }
  void remove(const Card& card, Handle handle) {
    get(card, handle);
    entries.erase(handle);
  }
  void remove_all(const Card& card) {
    std::erase_if(entries, [&](const auto& entry) { return entry.second.card == card.index; });
  }

  std::map<Handle, Entry> entries;

 private:
  const char* noun_;
};

struct Driver {
  std::mutex lock;
  bool initialised = false;
  std::uint64_t clock = 0;
  Memory memory;
  Executor executor{memory};
  std::map<int, Card> cards;
  std::map<const std::byte*, PinnedBlock> pinned;
  Registry<CUstream, Stream> streams{"stream"};
  Registry<CUgraph, Graph> graphs{"graph"};
  Registry<CUgraphExec, std::shared_ptr<const Graph>> executable_graphs{"executable graph"};
  Registry<CUmodule, LoadedModule> modules{"module"};
  Registry<CUfunction, LoadedKernel> kernels{"function"};
  Registry<CUgraphicsResource, GraphicsBuffer> graphics_buffers{"graphics resource"};
  std::set<std::string> messages;  ///< cuGetErrorString's answers must stay valid for ever.
};

Driver& driver();
/// This thread's stack of contexts.
std::vector<Card*>& context_stack();

/// Runs an entry point under the lock, and turns what it throws into a result.
CUresult enter(const char* name, const std::function<void()>& body);
/// The same, for one that needs a current context with no fault.
CUresult enter_context(const char* name, const std::function<void(Card&)>& body);
/// Prints a violation, and has every later call in the card's context fail with it.
void spoil(Card& card, const Error& error);
const char* describe(CUresult code);

template <class T>
T& required(T* pointer) {
  if (pointer == nullptr) violation(CUDA_ERROR_INVALID_VALUE, "an argument is null");
  return *pointer;
}

}  // namespace droves::emulator
