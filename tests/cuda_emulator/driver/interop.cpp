// The entry points for OpenGL. Mapping copies a buffer to the card, and unmapping copies it back.
#include <dlfcn.h>

#include <algorithm>

#include "tests/cuda_emulator/driver/settings.h"
#include "tests/cuda_emulator/driver/streams.h"

namespace droves::emulator {
namespace {

void require_interop() {
  if (settings::refuses("interop")) {
    refuse(CUDA_ERROR_INVALID_GRAPHICS_CONTEXT, "invalid OpenGL or DirectX context");
  }
}

using GlLoader = void* (*)(const char*);

/// Finds the loader of whichever library, of those that the process has, has a current context.
GlLoader current_gl_loader() {
  static constexpr const char* kLibraries[][3] = {
      {"libEGL.so.1", "eglGetCurrentContext", "eglGetProcAddress"},
      {"libGLX.so.0", "glXGetCurrentContext", "glXGetProcAddressARB"},
      {"libGL.so.1", "glXGetCurrentContext", "glXGetProcAddressARB"}};
  require_interop();
  for (const auto& [file, context_name, loader_name] : kLibraries) {
    void* library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    const auto context = reinterpret_cast<void* (*)()>(dlsym(library, context_name));
    const auto loader = reinterpret_cast<GlLoader>(dlsym(library, loader_name));
    dlclose(library);
    if (context != nullptr && loader != nullptr && context() != nullptr) return loader;
  }
  refuse(CUDA_ERROR_INVALID_GRAPHICS_CONTEXT, "no OpenGL context is current");
}

/// Binds a buffer for as long as it lives, then puts the earlier binding back.
class BoundGlBuffer {
 public:
  explicit BoundGlBuffer(unsigned name) {
    if (call<unsigned char>("glIsBuffer", name) == 0) {
      violation(CUDA_ERROR_INVALID_VALUE, "{} is not an OpenGL buffer", name);
    }
    call("glGetIntegerv", kCopyReadBuffer, &earlier_);
    call("glBindBuffer", kCopyReadBuffer, name);
  }
  BoundGlBuffer(const BoundGlBuffer&) = delete;
  BoundGlBuffer& operator=(const BoundGlBuffer&) = delete;
  ~BoundGlBuffer() { call("glBindBuffer", kCopyReadBuffer, static_cast<unsigned>(earlier_)); }

  std::uint64_t size() const {
    std::int64_t bytes = 0;
    call("glGetBufferParameteri64v", kCopyReadBuffer, kBufferSize, &bytes);
    return bytes;
  }
  void read(Allocation& to) const { transfer("glGetBufferSubData", to); }
  void write(Allocation& from) const { transfer("glBufferSubData", from); }

 private:
  static constexpr unsigned kCopyReadBuffer = 0x8f36;
  static constexpr unsigned kBufferSize = 0x8764;

  template <class Result = void, class... Args>
  Result call(const char* name, Args... args) const {
    return reinterpret_cast<Result (*)(Args...)>(loader_(name))(args...);
  }
  void transfer(const char* name, Allocation& copy) const {
    call(name, kCopyReadBuffer, std::ptrdiff_t{0}, static_cast<std::ptrdiff_t>(copy.size),
         static_cast<void*>(copy.bytes.get()));
  }

  GlLoader loader_ = current_gl_loader();
  int earlier_ = 0;
};

void map_buffer(const Card& card, GraphicsBuffer& buffer) {
  if (buffer.mapped) violation(CUDA_ERROR_ALREADY_MAPPED, "the resource is already mapped");
  const BoundGlBuffer bound(buffer.name);
  if (bound.size() != buffer.size) {
    violation(CUDA_ERROR_MAP_FAILED, "the buffer was resized after it was registered");
  }
  buffer.mapped = std::make_unique<DeviceBuffer>(driver().memory, card.index, buffer.size);
  Allocation& copy = buffer.mapped->allocation();
  copy.constant = (buffer.flags & CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY) != 0;
  if ((buffer.flags & CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD) == 0) bound.read(copy);
}

Allocation& mapped_copy(const GraphicsBuffer& buffer) {
  if (!buffer.mapped) violation(CUDA_ERROR_NOT_MAPPED, "the resource is not mapped");
  return buffer.mapped->allocation();
}

}  // namespace

// The first two are declared in cudaGL.h, which would need OpenGL's headers.
#pragma GCC visibility push(default)
extern "C" {

CUresult cuGLGetDevices_v2(unsigned* count, CUdevice* devices, unsigned capacity, int) {
  return enter(__func__, [&] {
    current_gl_loader();
    required(count) = std::min(capacity, 1U);
    if (capacity > 0) required(devices) = 0;
  });
}

CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource* resource, unsigned buffer, unsigned flags) {
  return enter_context(__func__, [&](Card& card) {
    const std::uint64_t size = BoundGlBuffer(buffer).size();
    if (size == 0) violation(CUDA_ERROR_INVALID_VALUE, "the buffer has no storage");
    required(resource) = driver().graphics_buffers.add(card, {buffer, flags, size, nullptr});
  });
}

CUresult cuGraphicsMapResources(unsigned count, CUgraphicsResource* resources, CUstream hStream) {
  return enter_context(__func__, [&](Card& card) {
    find_stream(card, hStream);
    for (unsigned i = 0; i < count; ++i) {
      map_buffer(card, driver().graphics_buffers.get(card, resources[i]));
    }
  });
}

CUresult cuGraphicsResourceGetMappedPointer(CUdeviceptr* pDevPtr, std::size_t* pSize,
                                            CUgraphicsResource resource) {
  return enter_context(__func__, [&](Card& card) {
    const Allocation& copy = mapped_copy(driver().graphics_buffers.get(card, resource));
    if (pDevPtr != nullptr) *pDevPtr = copy.address;
    if (pSize != nullptr) *pSize = copy.size;
  });
}

CUresult cuGraphicsUnmapResources(unsigned count, CUgraphicsResource* resources, CUstream hStream) {
  return enter_context(__func__, [&](Card& card) {
    Stream& stream = find_stream(card, hStream);
    drain(stream);
    for (unsigned i = 0; i < count; ++i) {
      GraphicsBuffer& buffer = driver().graphics_buffers.get(card, resources[i]);
      BoundGlBuffer(buffer.name).write(mapped_copy(buffer));
      buffer.mapped.reset();
    }
  });
}

CUresult cuGraphicsUnregisterResource(CUgraphicsResource resource) {
  return enter_context(__func__,
                       [&](Card& card) { driver().graphics_buffers.remove(card, resource); });
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace droves::emulator
