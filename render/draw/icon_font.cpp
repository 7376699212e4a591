#include "render/draw/icon_font.h"

#include <hb-ot.h>
#include <hb.h>

#include <cstdlib>
#include <memory>

#include "host/platform/program_folder.h"
#include "host/platform/read_file.h"
#include "host/platform/utf8_path.h"

namespace droves::render {
namespace {

constexpr uint64_t kLargestFont = 256U << 20U;

}  // namespace

IconFont::IconFont() {
  const char* chosen = std::getenv("DROVES_ICON_FONT");
  const std::filesystem::path path =
      chosen != nullptr ? path_from_utf8(chosen) : program_folder() / DROVES_ICON_FONT;
  // HarfBuzz cannot open a name that is not ASCII on Windows.
  bytes_ = read_file(path, kLargestFont).bytes;
  hb_blob_t* file = hb_blob_create(bytes_.data(), static_cast<unsigned>(bytes_.size()),
                                   HB_MEMORY_MODE_READONLY, nullptr, nullptr);
  hb_face_t* face = hb_face_create(file, 0);
  font_ = hb_font_create(face);
  hb_face_destroy(face);
  hb_blob_destroy(file);
}

IconFont::~IconFont() { hb_font_destroy(font_); }

bool IconFont::is_empty() const { return hb_ot_color_has_png(hb_font_get_face(font_)) == 0; }

std::optional<terrain::DeepPicture> IconFont::picture_of(std::string_view emoji) const {
  // Shaping joins a sequence, such as a person and a sheaf, into one glyph, such as a farmer.
  const std::unique_ptr<hb_buffer_t, decltype(&hb_buffer_destroy)> text(hb_buffer_create(),
                                                                        hb_buffer_destroy);
  hb_buffer_add_utf8(text.get(), emoji.data(), static_cast<int>(emoji.size()), 0, -1);
  hb_buffer_set_flags(text.get(), HB_BUFFER_FLAG_REMOVE_DEFAULT_IGNORABLES);
  hb_buffer_guess_segment_properties(text.get());
  hb_shape(font_, text.get(), nullptr, 0);
  unsigned count = 0;
  const hb_glyph_info_t* glyph = hb_buffer_get_glyph_infos(text.get(), &count);
  if (count != 1 || glyph->codepoint == 0) return std::nullopt;

  const std::unique_ptr<hb_blob_t, decltype(&hb_blob_destroy)> png(
      hb_ot_color_glyph_reference_png(font_, glyph->codepoint), hb_blob_destroy);
  unsigned length = 0;
  const char* bytes = hb_blob_get_data(png.get(), &length);
  try {
    return terrain::read_png({bytes, length});
  } catch (const terrain::BadImage&) {
    return std::nullopt;
  }
}

}  // namespace droves::render
