// Implements kernels/interop.h with the CUDA driver's OpenGL functions.
#include <algorithm>
#include <array>

#include "kernels/cuda/driver/stream.h"
#include "kernels/interop.h"

namespace droves::kernels {
namespace {

using gpu::check;
using gpu::CudaContext;
using gpu::driver;

constexpr int kAllOfTheContext = 1;  // CU_GL_DEVICE_LIST_ALL

struct FrameMemory {
  const CudaContext* cuda = nullptr;
  CUdeviceptr memory = 0;
  size_t bytes = 0;
  std::shared_ptr<gpu::Stream> stream;  ///< For the copies that fill it.
};

/// Keeps the memory of a few old frames for new ones, since freeing any makes the whole card wait.
class FramePool {
 public:
  FrameMemory take(CudaContext& cuda, size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto fitting = std::ranges::find_if(spare_, [&](const FrameMemory& each) {
      return each.cuda == &cuda && each.bytes >= bytes && each.bytes / 2 <= bytes + kSlack;
    });
    if (fitting != spare_.end()) {
      FrameMemory found = *fitting;
      spare_.erase(fitting);
      return found;
    }
    const CudaContext::Scope scope(cuda);
    FrameMemory fresh{&cuda, 0, bytes + bytes / 4 + kSlack, std::make_shared<gpu::Stream>(cuda)};
    check(driver().cuMemAlloc(&fresh.memory, fresh.bytes), "allocating a frame");
    return fresh;
  }

  void give_back(const FrameMemory& memory) {
    const std::lock_guard lock(mutex_);
    spare_.push_back(memory);
    if (spare_.size() <= kMostSpare) return;
    const CudaContext::Scope scope(*spare_.front().cuda);
    driver().cuMemFree(spare_.front().memory);
    spare_.erase(spare_.begin());
  }

 private:
  static constexpr size_t kSlack = 4096;
  static constexpr size_t kMostSpare = 32;

  std::mutex mutex_;
  std::vector<FrameMemory> spare_;
};

/// It is never destroyed, since a frame may last until the process ends.
FramePool& frame_pool() {
  static auto* const kPool = new FramePool;
  return *kPool;
}

void copy_column(gpu::Stream& stream, const uint32_t* from, uint32_t* to, uint32_t rows) {
  stream.issue_now({.type = gpu::Command::Type::Copy,
                    .to = gpu::on_card(to),
                    .from = gpu::on_card(from),
                    .bytes = rows * sizeof(uint32_t)});
}

class Mapping {
 public:
  Mapping(CUgraphicsResource resource, CUstream stream) : resource_(resource), stream_(stream) {
    check(driver().cuGraphicsMapResources(1, &resource_, stream_), "mapping an OpenGL buffer");
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  /// A failure here fails the next mapping too, and is reported then.
  ~Mapping() { driver().cuGraphicsUnmapResources(1, &resource_, stream_); }

  /// The address may differ at each mapping.
  std::span<uint32_t> words() const {
    CUdeviceptr memory = 0;
    size_t bytes = 0;
    check(driver().cuGraphicsResourceGetMappedPointer(&memory, &bytes, resource_),
          "mapping an OpenGL buffer");
    return {static_cast<uint32_t*>(gpu::from_card(memory)), bytes / sizeof(uint32_t)};
  }

 private:
  CUgraphicsResource resource_;
  CUstream stream_;
};

}  // namespace

std::shared_ptr<const DeviceFrame> DeviceFrame::take(Engine& engine, KindId kind,
                                                     std::span<const ExprId> exprs) {
  const std::optional<int> card = engine.gpu();
  if (!card) return nullptr;
  const auto frame = std::make_shared<DeviceFrame>();
  frame->card = *card;
  frame->rows = static_cast<uint32_t>(engine.count(0, kind));
  frame->columns = static_cast<uint32_t>(exprs.size());
  if (frame->rows == 0 || exprs.empty()) return frame;

  std::vector<Reading> readings;
  for (const ExprId expr : exprs) readings.push_back({Reading::Of::Expr, expr});
  const std::vector<const void*> columns = engine.locate(kind, readings).value();
  FrameMemory memory;
  try {
    memory = frame_pool().take(CudaContext::open(frame->card),
                               size_t{frame->rows} * exprs.size() * sizeof(uint32_t));
  } catch (const OutOfMemory&) {
    return nullptr;
  }
  auto* values = static_cast<uint32_t*>(gpu::from_card(memory.memory));
  frame->values = {values, [memory](const uint32_t*) { frame_pool().give_back(memory); }};
  const CudaContext::Scope scope(*memory.cuda);
  for (size_t i = 0; i < columns.size(); ++i)
    copy_column(*memory.stream, static_cast<const uint32_t*>(columns[i]), values + i * frame->rows,
                frame->rows);
  memory.stream->wait();  // Another thread reads it, on another stream.
  return frame;
}

struct GlBuffer::Registration {
  explicit Registration(CudaContext& context) : cuda(context) {}

  CudaContext& cuda;
  gpu::Stream stream{cuda};
  CUgraphicsResource resource = nullptr;
};

GlBuffer::GlBuffer(unsigned name, int card)
    : registration_(std::make_unique<Registration>(CudaContext::open(card))) {
  const CudaContext::Scope scope(registration_->cuda);
  unsigned count = 0;
  std::array<CUdevice, 16> cards = {};
  check(driver().cuGLGetDevices_v2(&count, cards.data(), cards.size(), kAllOfTheContext),
        "looking for the card that draws");
  if (std::ranges::count(std::span(cards).first(count), registration_->cuda.handle()) == 0)
    throw MachineError("OpenGL draws on another card than the one that simulates");
  check(driver().cuGraphicsGLRegisterBuffer(&registration_->resource, name,
                                            CU_GRAPHICS_REGISTER_FLAGS_NONE),
        "registering an OpenGL buffer");
}

GlBuffer::~GlBuffer() {
  const CudaContext::Scope scope(registration_->cuda);
  driver().cuGraphicsUnregisterResource(registration_->resource);
}

void GlBuffer::write(const DeviceFrame& frame, size_t first, size_t stride) {
  if (!frame.values) return;
  const CudaContext::Scope scope(registration_->cuda);
  gpu::Stream& stream = registration_->stream;
  const Mapping mapping(registration_->resource, stream.handle());
  const std::span<uint32_t> buffer = mapping.words();
  if (first + (frame.columns - 1) * stride + frame.rows > buffer.size())
    throw MachineError("the OpenGL buffer is too small for the frame");
  for (size_t column = 0; column < frame.columns; ++column) {
    copy_column(stream, frame.values.get() + column * frame.rows,
                buffer.data() + first + column * stride, frame.rows);
  }
  stream.wait();  // The frame's memory may be used again as soon as this returns.
}

}  // namespace droves::kernels
