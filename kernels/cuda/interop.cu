#include <algorithm>
#include <array>

#include "kernels/cuda/platform.h"
#include "kernels/interop.h"
#include "kernels/pipeline.h"

// From cuda_gl_interop.h, which would make OpenGL's headers a condition of building at all.
extern "C" {
cudaError_t cudaGLGetDevices(unsigned* count, int* devices, unsigned most, int which);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource** resource, unsigned name,
                                         unsigned flags);
}

namespace droves::kernels {
namespace {

using on_card::check;

constexpr int kAllOfTheContext = 1;  // cudaGLDeviceListAll

struct SpreadColumns {
  const uint32_t* from;
  uint32_t rows;
  uint32_t columns;
  uint32_t* to;
  size_t stride;

  DROVES_DEVICE void operator()(uint32_t row, Registers /*unused*/) const {
    for (size_t column = 0; column < columns; ++column)
      to[column * stride + row] = from[column * rows + row];
  }
};

class Mapping {
 public:
  explicit Mapping(void* resource) : resource_(static_cast<cudaGraphicsResource_t>(resource)) {
    check(cudaGraphicsMapResources(1, &resource_), "mapping an OpenGL buffer");
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  /// A failure here fails the next mapping too, and is reported then.
  ~Mapping() { cudaGraphicsUnmapResources(1, &resource_); }

  /// The address may differ at each mapping.
  std::span<uint32_t> words() const {
    void* memory = nullptr;
    size_t bytes = 0;
    check(cudaGraphicsResourceGetMappedPointer(&memory, &bytes, resource_),
          "mapping an OpenGL buffer");
    return {static_cast<uint32_t*>(memory), bytes / sizeof(uint32_t)};
  }

 private:
  cudaGraphicsResource_t resource_;
};

}  // namespace

std::shared_ptr<const DeviceFrame> DeviceFrame::take(Engine& engine, uint32_t world, KindId kind,
                                                     std::span<const ExprId> exprs) {
  const std::optional<ResidentFrame> resident = resident_frame(engine, world, kind, exprs);
  if (!resident) return nullptr;
  std::shared_ptr<DeviceFrame> frame(new DeviceFrame);
  frame->rows_ = resident->rows;
  frame->columns_ = static_cast<uint32_t>(exprs.size());
  const size_t column_bytes = size_t{frame->rows_} * sizeof(uint32_t);
  if (column_bytes * exprs.size() == 0) return frame;

  // The stream's own pool, so that a frame for each picture does not stall the card.
  check(cudaMallocAsync(reinterpret_cast<void**>(&frame->values_), column_bytes * exprs.size(),
                        nullptr),
        "allocating a frame");
  for (size_t i = 0; i < exprs.size(); ++i) {
    check(cudaMemcpyAsync(frame->values_ + i * frame->rows_, resident->columns[i], column_bytes,
                          cudaMemcpyDeviceToDevice),
          "copying a frame");
  }
  return frame;
}

DeviceFrame::~DeviceFrame() {
  if (values_ != nullptr) cudaFreeAsync(values_, nullptr);
}

GlBuffer::GlBuffer(unsigned name) {
  int own = 0;
  unsigned count = 0;
  std::array<int, 16> cards = {};
  check(cudaGetDevice(&own), "starting");
  check(cudaGLGetDevices(&count, cards.data(), cards.size(), kAllOfTheContext),
        "looking for the card that draws");
  if (std::find(cards.begin(), cards.begin() + count, own) == cards.begin() + count) {
    throw MachineError("OpenGL draws on another card than the one that simulates");
  }
  cudaGraphicsResource* resource = nullptr;
  check(cudaGraphicsGLRegisterBuffer(&resource, name, cudaGraphicsRegisterFlagsNone),
        "registering an OpenGL buffer");
  resource_ = resource;
}

GlBuffer::~GlBuffer() {
  cudaGraphicsUnregisterResource(static_cast<cudaGraphicsResource_t>(resource_));
}

void GlBuffer::write(const DeviceFrame& frame, size_t first, size_t stride) {
  if (frame.values_ == nullptr) return;
  const Mapping mapping(resource_);
  const std::span<uint32_t> buffer = mapping.words();
  if (first + (frame.columns_ - 1) * stride + frame.rows_ > buffer.size()) {
    throw MachineError("the OpenGL buffer is too small for the frame");
  }
  on_card::Card::launch(
      Launch(frame.rows_, 0),
      SpreadColumns{frame.values_, frame.rows_, frame.columns_, &buffer[first], stride});
}

}  // namespace droves::kernels
