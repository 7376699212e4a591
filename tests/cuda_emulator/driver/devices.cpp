// The entry points for the driver itself, for devices and for contexts.
#include <cstdio>

#include "tests/cuda_emulator/driver/settings.h"
#include "tests/cuda_emulator/driver/streams.h"

namespace droves::emulator {
namespace {

void require_initialised() {
  if (!driver().initialised) violation(CUDA_ERROR_NOT_INITIALIZED, "cuInit was not called");
}

Card& find_card(int index) {
  require_initialised();
  if (index < 0 || index >= settings::cards()) {
    refuse(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal");
  }
  Card& card = driver().cards[index];
  card.index = index;
  return card;
}

CUcontext context_of(Card* card) { return reinterpret_cast<CUcontext>(card); }

Card* card_of(CUcontext context) {
  require_initialised();
  for (auto& [index, card] : driver().cards) {
    if (context_of(&card) == context) return &card;
  }
  violation(CUDA_ERROR_INVALID_CONTEXT, "the context is unknown");
}

/// Frees all that the context held, and forgets its fault.
void reset_context(Card& card) {
  Driver& state = driver();
  state.streams.remove_all(card);
  state.graphs.remove_all(card);
  state.executable_graphs.remove_all(card);
  state.kernels.remove_all(card);
  state.modules.remove_all(card);
  state.graphics_buffers.remove_all(card);
  std::erase_if(state.pinned, [&](const auto& entry) { return entry.second.card == card.index; });
  card.buffers.clear();
  card.counters.bytes_held = 0;
  card.fault.reset();
}

/// The card is an H100 with few multiprocessors, which keeps grids that are sized by them small.
int attribute_value(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return 9;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: return 0;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING: return 1;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 4;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 2048;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return kLanes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return kMostSharedBytes;
    default:
      violation(CUDA_ERROR_INVALID_VALUE, "attribute {} is not emulated",
                static_cast<int>(attribute));
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

CUresult cuInit(unsigned) {
  return enter(__func__, [] {
    if (settings::cards() == 0) refuse(CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected");
    driver().initialised = true;
  });
}

CUresult cuDriverGetVersion(int* driverVersion) {
  return enter(__func__, [&] { required(driverVersion) = settings::driver_version(); });
}

CUresult cuGetErrorString(CUresult error, const char** pStr) {
  return enter(__func__, [&] { required(pStr) = describe(error); });
}

CUresult cuDeviceGetCount(int* count) {
  return enter(__func__, [&] {
    require_initialised();
    required(count) = settings::cards();
  });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return enter(__func__, [&] { required(device) = find_card(ordinal).index; });
}

CUresult cuDeviceGetName(char* name, int len, CUdevice dev) {
  return enter(__func__, [&] {
    std::snprintf(&required(name), len, "Emulated GPU %d", find_card(dev).index);
  });
}

CUresult cuDeviceGetAttribute(int* pi, CUdevice_attribute attrib, CUdevice dev) {
  return enter(__func__, [&] {
    find_card(dev);
    required(pi) = attribute_value(attrib);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* pctx, CUdevice dev) {
  return enter(__func__, [&] {
    Card& card = find_card(dev);
    required(pctx) = context_of(&card);
    ++card.retained;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  return enter(__func__, [&] {
    const auto found = driver().cards.find(dev);
    if (found == driver().cards.end() || found->second.retained == 0) {
      violation(CUDA_ERROR_INVALID_CONTEXT, "the context of device {} is not retained", dev);
    }
    if (--found->second.retained == 0) reset_context(found->second);
  });
}

CUresult cuCtxGetCurrent(CUcontext* pctx) {
  return enter(__func__, [&] {
    require_initialised();
    required(pctx) = context_stack().empty() ? nullptr : context_of(context_stack().back());
  });
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  return enter(__func__, [&] {
    Card* card = ctx == nullptr ? nullptr : card_of(ctx);
    if (!context_stack().empty()) context_stack().pop_back();
    if (card != nullptr) context_stack().push_back(card);
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return enter(__func__, [&] {
    // Programs call this to learn whether any context is current.
    if (context_stack().empty()) refuse(CUDA_ERROR_INVALID_CONTEXT, "invalid device context");
    required(device) = context_stack().back()->index;
  });
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
  return enter(__func__, [&] { context_stack().push_back(card_of(ctx)); });
}

CUresult cuCtxPopCurrent(CUcontext* pctx) {
  return enter(__func__, [&] {
    if (context_stack().empty()) violation(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    if (pctx != nullptr) *pctx = context_of(context_stack().back());
    context_stack().pop_back();
  });
}

void droves_emulator_counters(int card, Counters* counters) {
  enter(__func__, [&] {
    Counters& totals = driver().cards[card].counters;
    required(counters) = totals;
    totals.most_atomics_on_a_word = 0;
  });
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace droves::emulator
