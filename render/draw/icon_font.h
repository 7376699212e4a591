// Reads pictures of emoji from the system's Noto Color Emoji font, with HarfBuzz.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "host/terrain/pictures.h"
#include "render/draw/gl.h"

struct hb_font_t;

namespace droves::render {

class IconFont : NonCopyable {
 public:
  /// The environment's `DROVES_ICON_FONT` may name another file. If it is missing, the font is
  /// empty.
  IconFont();
  ~IconFont();

  bool is_empty() const;
  /// Empty unless the text is one emoji that the font has.
  std::optional<terrain::DeepPicture> picture_of(std::string_view emoji) const;

 private:
  std::string bytes_;
  hb_font_t* font_ = nullptr;
};

}  // namespace droves::render
