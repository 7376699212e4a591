// Sprite sheets: a texture for each look's icons or images, and a cache of those textures.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "model/model.h"
#include "render/draw/icon_font.h"

namespace droves::render {

inline bool is_same_sprite(const Sprite& a, const Sprite& b) {
  return a.emoji == b.emoji && a.png == b.png;
}

/// Frames run in rows of `kColumns`. Below each row of coloured cells is a row of grey ones.
class SpriteSheet : NonCopyable {
 public:
  static constexpr size_t kColumns = 8;

  SpriteSheet(std::vector<Sprite> sprites, const IconFont& font);
  ~SpriteSheet();

  const std::vector<Sprite>& sprites() const { return sprites_; }
  /// False for a frame that is drawn as the look's shape.
  bool has(size_t frame) const { return (drawn_ >> frame & 1U) != 0; }
  /// Binds the texture, and sets the uniforms that describe it.
  void bind(const ShaderProgram& program) const;

  unsigned texture() const { return texture_; }
  /// The top left and bottom right corners of a cell, as texture coordinates.
  std::array<Point, 2> corners(size_t frame, bool grey) const;

 private:
  std::vector<Sprite> sprites_;
  Point cells_;
  uint64_t drawn_ = 0;
  unsigned texture_ = 0;
};

class SpriteCache {
 public:
  /// The look has sprites. The sheet lasts until those of two whole scenarios have been asked for.
  const SpriteSheet& sheet_of(const Look& look);
  /// Why some icons have been drawn as shapes, the first time that each reason comes up.
  std::optional<std::string> take_note();

 private:
  void note_missing(const SpriteSheet& sheet);

  IconFont font_;
  std::list<SpriteSheet> sheets_;  ///< The most recently used is first.
  size_t frames_ = 0;
  std::string note_;
  std::string taken_note_;
};

}  // namespace droves::render
