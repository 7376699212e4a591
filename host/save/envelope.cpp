#include "host/save/envelope.h"

#include <fmt/format.h>
#include <zstd.h>

#include <filesystem>
#include <fstream>
#include <new>
#include <utility>

#include "host/platform/file_source.h"
#include "host/platform/system.h"
#include "host/platform/utf8_path.h"
#include "host/save/hash.h"
#include "model/errors.h"

namespace droves {
namespace {

// No UTF-8 text starts with this byte, so no scenario is taken for a snapshot. The signature ends
// the file as well, which tells a file that was cut short from one that was altered.
constexpr std::string_view kSignature = "\211DROVES\n";
constexpr FileHeader kSnapshotHeader = {kSignature, kSnapshotVersion};
/// The length of the contents, the checksum and the signature.
constexpr size_t kTailBytes = 2 * sizeof(uint64_t) + kSignature.size();

// Zstandard packs a block of 128 KiB into no fewer than four bytes.
constexpr uint64_t kBestRatio = 1U << 15U;

class Compressor {
 public:
  Compressor(ByteSink sink, Compression compression)
      : sink_(std::move(sink)),
        context_(ZSTD_createCCtx(), ZSTD_freeCCtx),
        block_(ZSTD_CStreamOutSize(), '\0') {
    if (!context_) throw std::bad_alloc();
    // Columns of numbers have few long matches, so higher levels only take longer.
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel,
                           compression == Compression::Fast ? -1 : 1);
  }

  void add(std::string_view bytes) {
    ZSTD_inBuffer in = {bytes.data(), bytes.size(), 0};
    while (in.pos < in.size) pump(in, ZSTD_e_continue);
  }

  void finish() {
    ZSTD_inBuffer in = {nullptr, 0, 0};
    for (size_t pending = 1; pending != 0;) pending = pump(in, ZSTD_e_end);
  }

 private:
  size_t pump(ZSTD_inBuffer& in, ZSTD_EndDirective directive) {
    ZSTD_outBuffer out = {block_.data(), block_.size(), 0};
    const size_t pending = ZSTD_compressStream2(context_.get(), &out, &in, directive);
    if (ZSTD_isError(pending) != 0) {
      throw MachineError(std::string("cannot compress a snapshot: ") + ZSTD_getErrorName(pending));
    }
    sink_({block_.data(), out.pos});
    return pending;
  }

  ByteSink sink_;
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_;
  std::string block_;
};

void check_envelope(std::string_view bytes, const std::string& file) {
  const auto refuse = [&](const std::string& cause) { throw InputError({file}, cause); };
  if (!kSnapshotHeader.matches(bytes)) {
    refuse("this does not begin as a snapshot does: it has been altered, or is another file");
  }
  if (kSnapshotHeader.has_unknown_version(bytes)) {
    refuse(fmt::format(
        "the snapshot has format version {}, and this program reads versions 1 to {}: it is "
        "from a newer Droves, or has been altered",
        kSnapshotHeader.version_of(bytes), kSnapshotVersion));
  }
  if (bytes.size() < kSnapshotHeader.size() + kTailBytes || !bytes.ends_with(kSignature)) {
    refuse("the snapshot's end is missing: it is truncated, or has been altered");
  }
  if (!ends_with_checksum(bytes.substr(0, bytes.size() - kSignature.size()))) {
    refuse("the snapshot's checksum does not match: it has been altered or damaged");
  }
}

}  // namespace

void write_envelope(const ByteSink& sink, const std::function<void(Encoder&)>& fill,
                    Compression compression) {
  Hasher checksum;
  const ByteSink checked = [&](std::string_view bytes) {
    checksum.add(bytes);
    sink(bytes);
  };
  checked(kSnapshotHeader.bytes());

  Compressor compressor(checked, compression);
  uint64_t length = 0;
  Encoder contents([&](std::string_view bytes) {
    length += bytes.size();
    compressor.add(bytes);
  });
  fill(contents);
  contents.flush();
  compressor.finish();

  checked(to_bytes(length));
  sink(to_bytes(checksum.value()).append(kSignature));
}

bool is_snapshot_file(const std::string& path) {
  if (const FileSource* source = FileSource::current())
    return source->read(path_from_utf8(path)).value_or("").starts_with(kSignature);
  std::error_code error;
  if (!std::filesystem::is_regular_file(path_from_utf8(path), error)) return false;
  std::ifstream file(path_from_utf8(path), std::ios::binary);
  const auto size = static_cast<std::streamsize>(kSignature.size());
  std::string found(kSignature.size(), '\0');
  const auto got = static_cast<size_t>(file.read(found.data(), size).gcount());
  if (got != 0 && kSignature.starts_with(found.substr(0, got))) return true;
  return file.seekg(-size, std::ios::end).read(found.data(), size) && found == kSignature;
}

EnvelopeDecoder::EnvelopeDecoder(std::string_view bytes, std::string file, uint64_t memory_budget)
    : Decoder({}), file_(std::move(file)), context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
  check_envelope(bytes, file_);
  version_ = kSnapshotHeader.version_of(bytes);
  compressed_ =
      bytes.substr(kSnapshotHeader.size(), bytes.size() - kSnapshotHeader.size() - kTailBytes);
  left_ = from_bytes<uint64_t>(bytes.substr(bytes.size() - kTailBytes));
  if (left_ / kBestRatio > compressed_.size()) fail("it claims more contents than it can hold");
  if (left_ > memory_budget) {
    throw OutOfMemory(fmt::format("not enough memory for '{}': it holds {} MB, and may use {} MB",
                                  file_, left_ / kMegabyte, memory_budget / kMegabyte));
  }
}

void EnvelopeDecoder::finish() {
  if (left_ != 0 || !buffered_.empty() || decompress_more()) fail("it goes on past its end");
}

void EnvelopeDecoder::fail(const std::string& cause) const {
  throw InputError({file_}, "the snapshot is not valid: " + cause);
}

void EnvelopeDecoder::refill(uint64_t size) {
  while (size > left_ || size > buffered_.size()) {
    if (size > left_ || !decompress_more()) fail("its contents end early");
  }
}

bool EnvelopeDecoder::decompress_more() {
  const size_t kept = buffered_.size();
  block_.erase(0, block_.size() - kept);
  block_.resize(kept + ZSTD_DStreamOutSize());
  ZSTD_inBuffer in = {compressed_.data(), compressed_.size(), 0};
  ZSTD_outBuffer out = {block_.data(), block_.size(), kept};
  do {
    const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(result) != 0) {
      fail(std::string("it cannot be unpacked: ") + ZSTD_getErrorName(result));
    }
  } while (out.pos == kept && in.pos < in.size);
  compressed_.remove_prefix(in.pos);
  block_.resize(out.pos);
  buffered_ = block_;
  return out.pos > kept;
}

}  // namespace droves
