// The entry points that load modules and launch their kernels.
#include <cstdio>
#include <cstring>

#include "tests/cuda_emulator/driver/settings.h"
#include "tests/cuda_emulator/driver/streams.h"

namespace droves::emulator {
namespace {

/// The first bytes of a fatbin, and of each entry in it, have this one shape.
struct FatbinHeader {
  std::uint32_t kind;  ///< The magic number, or for an entry its kind and version.
  std::uint32_t size;  ///< The fatbin's own has a version in its low half.
  std::uint64_t payload;
};

FatbinHeader header_at(const char* bytes) {
  FatbinHeader header;
  std::memcpy(&header, bytes, sizeof header);
  return header;
}

bool is_fatbin(const char* image) { return std::strncmp(image, "\x50\xed\x55\xba", 4) == 0; }

std::string ptx_in_fatbin(const char* image) {
  constexpr std::uint32_t kPtxEntry = 1;
  const FatbinHeader whole = header_at(image);
  const char* entry = image + (whole.size >> 16);
  for (const char* end = entry + whole.payload; entry < end;) {
    const FatbinHeader header = header_at(entry);
    const char* payload = entry + header.size;
    if (header.size == 0) break;
    if ((header.kind & 0xffff) == kPtxEntry) {
      std::string text(payload, strnlen(payload, header.payload));
      if (text.find(".address_size") != std::string::npos) return text;
    }
    entry = payload + header.payload;
  }
  refuse(CUDA_ERROR_NO_BINARY_FOR_GPU, "the fatbin has no uncompressed PTX");
}

/// Fills a log, and replaces its size by the length of the text.
void write_log(unsigned count, const CUjit_option* options, void** values, CUjit_option log,
               CUjit_option log_size, const char* text) {
  char* buffer = nullptr;
  void** size = nullptr;
  for (unsigned i = 0; i < count; ++i) {
    if (options[i] == log) buffer = static_cast<char*>(values[i]);
    if (options[i] == log_size) size = &values[i];
  }
  if (buffer == nullptr || size == nullptr || *size == nullptr) return;
  std::snprintf(buffer, static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(*size)), "%s", text);
  *size = reinterpret_cast<void*>(std::strlen(buffer));
}

CUmodule load_module(Card& card, const char* image) {
  const bool from_text = !is_fatbin(image);
  if (from_text && settings::refuses("ptx")) {
    refuse(CUDA_ERROR_INVALID_PTX, "a PTX JIT compilation failed");
  }
  const auto module = std::make_shared<Module>(
      from_text ? settings::with_planted_fault(image) : ptx_in_fatbin(image), driver().memory,
      card.index, settings::driver_version());
  card.counters.ptx_modules += from_text;
  return driver().modules.add(card, {module, from_text, {}});
}

void check_shape(const Launch& launch) {
  const Kernel& kernel = *launch.kernel;
  if (launch.blocks == 0 || launch.blocks > INT32_MAX || launch.threads == 0 ||
      launch.threads > kernel.most_threads) {
    violation(
        CUDA_ERROR_INVALID_VALUE,
        "kernel {} is given {} blocks of {} threads, but takes 1 to {} threads in 1 block or more",
        kernel.name, launch.blocks, launch.threads, kernel.most_threads);
  }
  if (launch.shared_bytes > kMostSharedBytes - kernel.shared_bytes) {
    violation(CUDA_ERROR_INVALID_VALUE,
              "kernel {} is given too much shared memory: {} and {} bytes", kernel.name,
              kernel.shared_bytes, launch.shared_bytes);
  }
}

std::vector<std::byte> copy_parameters(const Kernel& kernel, void** values) {
  std::vector<std::byte> bytes(kernel.parameter_bytes, std::byte{kPoison});
  for (const Extent& parameter : kernel.parameters) {
    const auto* value = static_cast<const std::byte*>(required(values));
    std::memcpy(bytes.data() + parameter.offset, &required(value), parameter.size);
    ++values;
  }
  return bytes;
}

Operation launch_of(Card& card, const CUDA_KERNEL_NODE_PARAMS& given) {
  const LoadedKernel& loaded = driver().kernels.get(card, given.func);
  if (given.gridDimY != 1 || given.gridDimZ != 1 || given.blockDimY != 1 || given.blockDimZ != 1 ||
      given.extra != nullptr) {
    violation(CUDA_ERROR_INVALID_VALUE, "kernel {} needs one dimension, and kernelParams",
              loaded.kernel->name);
  }
  Launch made{loaded.kernel, given.gridDimX, given.blockDimX, given.sharedMemBytes,
              copy_parameters(*loaded.kernel, given.kernelParams)};
  check_shape(made);
  return [&card, loaded, name = loaded.kernel->name, launch = std::move(made)](const Origin& origin,
                                                                               std::uint32_t seed) {
    if (loaded.module.expired()) {
      violation(CUDA_ERROR_INVALID_HANDLE, "kernel {} is run after its module was unloaded", name);
    }
    driver().executor.run(launch, origin, seed, card.counters);
    card.counters.ptx_kernels += loaded.from_text;
  };
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned numOptions,
                            CUjit_option* options, void** optionValues) {
  return enter_context(__func__, [&](Card& card) {
    const auto log_error = [&](const char* text) {
      write_log(numOptions, options, optionValues, CU_JIT_ERROR_LOG_BUFFER,
                CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, text);
    };
    write_log(numOptions, options, optionValues, CU_JIT_INFO_LOG_BUFFER,
              CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    try {
      required(module) = load_module(card, &required(static_cast<const char*>(image)));
      log_error("");
    } catch (const Error& error) {
      log_error(error.what());
      throw;
    }
  });
}

CUresult cuModuleUnload(CUmodule hmod) {
  return enter_context(__func__, [&](Card& card) {
    const LoadedModule& loaded = driver().modules.get(card, hmod);
    wait_for_card(card);
    for (const auto& [kernel, handle] : loaded.functions) driver().kernels.remove(card, handle);
    driver().modules.remove(card, hmod);
  });
}

CUresult cuModuleGetFunction(CUfunction* hfunc, CUmodule hmod, const char* name) {
  return enter_context(__func__, [&](Card& card) {
    LoadedModule& loaded = driver().modules.get(card, hmod);
    const Kernel* kernel = &loaded.module->kernel(&required(name));
    CUfunction& handle = loaded.functions[kernel];
    if (handle == nullptr) {
      handle = driver().kernels.add(card, {loaded.module, kernel, loaded.from_text});
    }
    required(hfunc) = handle;
  });
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void** kernelParams,
                        void** extra) {
  return enter_context(__func__, [&](Card& card) {
    enqueue(find_stream(card, hStream),
            launch_of(card, {f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
                             sharedMemBytes, kernelParams, extra, nullptr, nullptr}));
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                              const CUgraphNode* dependencies, std::size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  return enter_context(__func__, [&](Card& card) {
    add_node(card, hGraph, {dependencies, numDependencies}, phGraphNode,
             launch_of(card, required(nodeParams)));
  });
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace droves::emulator
