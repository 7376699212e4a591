#include "host/scenario/editors/cells.h"

#include <zlib.h>
#include <zstd.h>

#include <charconv>
#include <new>

#include "host/scenario/text/base64.h"

namespace droves::editors {
namespace {

constexpr size_t kCellBytes = 4;

/// Takes zlib's format and gzip's. False unless the data fills `bytes` exactly.
bool inflate_into(std::string& packed, std::string& bytes) {
  constexpr int kEitherHeader = 32;
  z_stream stream = {};
  if (inflateInit2(&stream, MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = static_cast<uInt>(bytes.size());
  const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  inflateEnd(&stream);
  return is_whole;
}

std::string unpacked(const Node& data, std::string packed, std::string_view compression,
                     size_t cells) {
  if (compression.empty()) return packed;
  if (compression != "zlib" && compression != "gzip" && compression != "zstd") {
    data.refuse("the compression '{}' is not supported: use zlib, gzip or zstd",
                excerpt(compression));
  }
  std::string bytes(cells * kCellBytes, '\0');
  const bool fits = compression == "zstd"
                        ? ZSTD_decompress(bytes.data(), bytes.size(), packed.data(),
                                          packed.size()) == bytes.size()
                        : inflate_into(packed, bytes);
  if (!fits)
    data.refuse("the layer's {} data is damaged, or does not hold {} tiles", compression, cells);
  return bytes;
}

std::vector<uint32_t> base64_cells(const Node& data, std::string_view compression, size_t count) {
  std::string digits = data.text;
  std::erase_if(digits, [](unsigned char byte) { return byte <= ' ' || byte == '='; });
  std::optional<std::string> packed = loader::from_base64(digits);
  if (!packed) data.refuse("the layer's data is not Base64");
  const std::string bytes = unpacked(data, std::move(*packed), compression, count);
  std::vector<uint32_t> cells(bytes.size() / kCellBytes);
  for (size_t at = 0; at < cells.size() * kCellBytes; ++at)
    cells[at / kCellBytes] |= uint32_t{static_cast<uint8_t>(bytes[at])} << 8 * (at % kCellBytes);
  return cells;
}

std::vector<uint32_t> csv_cells(const Node& data) {
  std::vector<uint32_t> cells;
  for_each_piece(data.text, ',', [&](std::string_view piece) {
    const char* end = piece.data() + piece.size();
    const auto [stop, status] = std::from_chars(piece.data(), end, cells.emplace_back());
    if (status != std::errc() || stop != end)
      data.refuse("tile {} of the layer is '{}', which is not an ID", cells.size(), excerpt(piece));
  });
  return cells;
}

std::vector<uint32_t> element_cells(const Node& data) {
  std::vector<uint32_t> cells;
  for (const Node* tile : data.list("tile", "tiles"))
    cells.push_back(static_cast<uint32_t>(tile->integer("gid", 0, UINT32_MAX, 0)));
  return cells;
}

}  // namespace

std::vector<uint32_t> decode_cells(const Node& data, CellFormat format, terrain::Extent extent,
                                   MemoryBudget& budget) {
  budget.spend(MemoryBudget::kItemBytes + kCellBytes * extent.tiles(), data.at);
  std::vector<uint32_t> cells;
  if (format.encoding == "base64") {
    cells = base64_cells(data, format.compression, extent.tiles());
  } else if (format.encoding.empty() || format.encoding == "csv") {
    cells = data.has("tile") ? element_cells(data) : csv_cells(data);
  } else {
    data.refuse("the encoding '{}' is not supported: use CSV or Base64", excerpt(format.encoding));
  }
  if (cells.size() != extent.tiles()) {
    data.refuse("the layer has {} tiles, and its size of {} by {} needs {}", cells.size(),
                extent.columns, extent.rows, extent.tiles());
  }
  return cells;
}

}  // namespace droves::editors
