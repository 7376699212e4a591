// The container of a snapshot: a signature, a version, Zstandard-compressed contents, a checksum.
// docs/snapshots.md gives the layout.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "host/save/codec.h"

struct ZSTD_DCtx_s;

namespace droves {

/// The format that is written. Every earlier one is read.
inline constexpr uint32_t kSnapshotVersion = 2;

/// `Fast` takes little more than half the time, for about a fifth more bytes.
enum class Compression : uint8_t { Small, Fast };

/// Compresses what `fill` encodes as it comes, and sends the whole file to `sink`.
void write_envelope(const ByteSink& sink, const std::function<void(Encoder&)>& fill,
                    Compression compression = Compression::Small);

/// Whether this is a regular file that is, or was before some damage, a snapshot.
bool is_snapshot_file(const std::string& path);

/// Decodes the contents, and decompresses them as it goes. Every fault is an InputError.
class EnvelopeDecoder : public Decoder {
 public:
  /// Checks the signature, version and checksum. `bytes` must outlive the decoder. Throws a
  /// MachineError if the contents would not fit in `memory_budget`.
  EnvelopeDecoder(std::string_view bytes, std::string file, uint64_t memory_budget);

  /// Checks that nothing is left over.
  void finish();
  [[noreturn]] void fail(const std::string& cause) const final;

 private:
  void refill(uint64_t size) final;
  bool decompress_more();

  std::string file_;
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  std::string_view compressed_;
  std::string block_;  ///< `buffered_` is the end of it.
};

}  // namespace droves
