// Decodes and encodes PNG images with libpng.
#include <png.h>

#include <bit>
#include <csetjmp>
#include <cstring>

#include "host/terrain/pictures.h"
#include "model/errors.h"

namespace droves::terrain {
namespace {

/// libpng leaves by longjmp, so whatever has a destructor lives here, above the setjmp.
struct Reader {
  explicit Reader(std::string_view bytes) : rest(bytes) {
    if (png == nullptr || info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, this, [](png_structp from, png_bytep to, size_t size) {
      std::string_view& left = static_cast<Reader*>(png_get_io_ptr(from))->rest;
      if (size > left.size()) png_error(from, "the file is cut short");
      std::memcpy(to, left.data(), size);
      left.remove_prefix(size);
    });
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }

  template <class Step>
  void guarded(Step step) {
    if (setjmp(png_jmpbuf(png)) != 0) throw BadImage("is a damaged PNG: " + fault);
    step();
  }

  static void fail(png_structp png, png_const_charp message) {
    static_cast<Reader*>(png_get_error_ptr(png))->fault = message;
    png_longjmp(png, 1);
  }

  std::string_view rest;
  std::string fault;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail,
                                           [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);
};

void require_png(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1a\n")) return;
  if (bytes.empty()) throw BadImage("is empty");
  if (bytes.starts_with("\x89PNG"))
    throw BadImage("is a damaged PNG: it was copied as text, or is cut short");
  if (bytes.starts_with("version https://git-lfs"))
    throw BadImage("is a Git LFS pointer, not the image: run git lfs pull");
  constexpr std::pair<std::string_view, const char*> kOthers[] = {
      {"\xff\xd8\xff", "a JPEG"},  {"GIF8", "a GIF"},        {"BM", "a BMP"},
      {"II*", "a TIFF"},           {{"MM\0*", 4}, "a TIFF"}, {"RIFF", "a WebP"},
      {"8BPS", "a Photoshop file"}};
  for (const auto& [magic, name] : kOthers) {
    if (bytes.starts_with(magic)) throw BadImage(std::string("is ") + name + ": save it as a PNG");
  }
  throw BadImage("is not a PNG");
}

std::string encode(Extent extent, uint32_t format, const void* pixels) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<uint32_t>(extent.columns);
  image.height = static_cast<uint32_t>(extent.rows);
  image.format = format;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels, 0, nullptr) == 0)
    throw MachineError(std::string("could not make a PNG: ") + image.message);
  bytes.resize(size);
  return bytes;
}

}  // namespace

DeepPicture read_png(std::string_view bytes, int largest_side) {
  require_png(bytes);
  Reader reader(bytes);
  png_structp png = reader.png;
  reader.guarded([&] {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Text and colour profiles are compressed too, and a small file can hold gigabytes of them.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, reader.info);
  });
  const Extent extent{static_cast<int>(png_get_image_width(png, reader.info)),
                      static_cast<int>(png_get_image_height(png, reader.info))};
  if (std::max(extent.columns, extent.rows) > largest_side) {
    throw BadImage("is " + std::to_string(extent.columns) + " by " + std::to_string(extent.rows) +
                   " pixels, and a side may have at most " + std::to_string(largest_side));
  }
  DeepPicture picture{extent, std::vector<std::array<uint16_t, 4>>(extent.tiles())};
  std::vector<png_bytep> rows;
  for (int row = 0; row < extent.rows; ++row)
    rows.push_back(reinterpret_cast<png_bytep>(&picture.pixels[extent.tile(0, row)]));
  reader.guarded([&] {
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    if (std::endian::native == std::endian::little) png_set_swap(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, reader.info);
    if (png_get_rowbytes(png, reader.info) !=
        sizeof picture.pixels[0] * static_cast<size_t>(extent.columns))
      png_error(png, "its pixels are of an unknown kind");
    png_read_image(png, rows.data());
  });
  return picture;
}

std::string png_of(const Picture& picture) {
  return encode(picture.extent, PNG_FORMAT_RGB, picture.pixels.data());
}

// libpng marks 16 bits as linear light, with a gAMA chunk that Godot would apply to the heights.
std::string png_of(const Image<uint16_t>& heights) {
  constexpr size_t kSignatureBytes = 8;
  constexpr size_t kChunkFrameBytes = 12;  // Its length, its name and its checksum.
  const std::string marked = encode(heights.extent, PNG_FORMAT_LINEAR_Y, heights.pixels.data());
  std::string bytes = marked.substr(0, kSignatureBytes);
  for (std::string_view rest = std::string_view(marked).substr(kSignatureBytes); !rest.empty();) {
    const std::string_view chunk = rest.substr(
        0, kChunkFrameBytes + png_get_uint_32(reinterpret_cast<png_const_bytep>(rest.data())));
    if (const std::string_view name = chunk.substr(4, 4); name != "gAMA" && name != "cHRM")
      bytes += chunk;
    rest.remove_prefix(chunk.size());
  }
  return bytes;
}

}  // namespace droves::terrain
