// The outside of a snapshot: a signature, a version, the compressed contents and a checksum.
// docs/snapshots.md gives the layout.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/save/codec.h"

struct ZSTD_DCtx_s;

namespace droves {

/// The format that is written. Every earlier one is read.
inline constexpr uint32_t kSnapshotVersion = 2;

/// Compresses what `fill` encodes as it comes, and sends the whole file to `sink`.
void write_envelope(const ByteSink& sink, const std::function<void(Encoder&)>& fill);

/// Whether this is a regular file that is, or was before some damage, a snapshot.
bool is_snapshot_file(const std::string& path);

/// Reads back what an Encoder wrote, unpacking as it goes. Every fault is an InputError.
class EnvelopeReader {
 public:
  /// Checks the signature, version and checksum. `bytes` must outlive the reader. Throws a
  /// MachineError if the contents would not fit in `memory_budget`.
  EnvelopeReader(std::string_view bytes, std::string file, uint64_t memory_budget);

  uint32_t version() const { return version_; }

  template <std::unsigned_integral Word>
  Word word() {
    return word_at<Word>(take(sizeof(Word)));
  }
  /// The length of a list, checked against how many items of this size there is room for.
  size_t count(size_t least_item_bytes);
  std::string text();

  template <std::unsigned_integral Word>
  std::vector<Word> column() {
    const size_t length = count(sizeof(Word));
    std::vector<Word> values;
    values.reserve(length);
    while (values.size() < length) values.push_back(word<Word>());
    return values;
  }

  /// Checks that nothing is left over.
  void finish();
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  /// Good until the next call.
  std::string_view take(size_t size);
  bool unpack_more();

  std::string file_;
  uint32_t version_ = 0;
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  std::string_view packed_;
  std::string unpacked_;
  size_t taken_ = 0;   ///< Of `unpacked_`.
  uint64_t left_ = 0;  ///< Of the contents.
};

}  // namespace droves
