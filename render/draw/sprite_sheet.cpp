#include "render/draw/sprite_sheet.h"

#include <glad/gl.h>

#include <algorithm>
#include <utility>

#include "host/scenario/limits.h"
#include "render/draw/sprite_cells.h"

namespace droves::render {
namespace {

static_assert(limits::kFrames <= 64, "a sheet has a bit for each frame");

std::optional<terrain::DeepPicture> picture_of(const Sprite& sprite, const IconFont& font) {
  if (sprite.png) return terrain::read_png(*sprite.png);
  return sprite.emoji.empty() ? std::nullopt : font.picture_of(sprite.emoji);
}

}  // namespace

SpriteSheet::SpriteSheet(std::vector<Sprite> sprites, const IconFont& font)
    : sprites_(std::move(sprites)) {
  constexpr int kLastLevel = 4;  // Where the margin is one texel.
  const auto columns = static_cast<int>(std::min(sprites_.size(), kColumns));
  const auto rows = static_cast<int>(2 * ((sprites_.size() + kColumns - 1) / kColumns));
  cells_ = {static_cast<float>(columns), static_cast<float>(rows)};
  glGenTextures(1, &texture_);
  glBindTexture(GL_TEXTURE_2D, texture_);
  const SpriteCells::Pixels clear(size_t{kSpriteCell} * kSpriteCell * columns * rows);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, columns * kSpriteCell, rows * kSpriteCell, 0, GL_RGBA,
               GL_UNSIGNED_BYTE, clear.data());
  for (size_t frame = 0; frame < sprites_.size(); ++frame) {
    const std::optional<terrain::DeepPicture> picture = picture_of(sprites_[frame], font);
    if (!picture) continue;
    drawn_ |= uint64_t{1} << frame;
    const SpriteCells cells = cells_of(*picture, sprites_[frame].png == nullptr);
    auto row = static_cast<int>(2 * (frame / kColumns));
    for (const SpriteCells::Pixels* pixels : {&cells.colored, &cells.grey}) {
      glTexSubImage2D(GL_TEXTURE_2D, 0, static_cast<int>(frame % kColumns) * kSpriteCell,
                      row++ * kSpriteCell, kSpriteCell, kSpriteCell, GL_RGBA, GL_UNSIGNED_BYTE,
                      pixels->data());
    }
  }
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, kLastLevel);
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
}

SpriteSheet::~SpriteSheet() { glDeleteTextures(1, &texture_); }

void SpriteSheet::bind(const ShaderProgram& program) const {
  glBindTexture(GL_TEXTURE_2D, texture_);
  program.set("sheet_cells", cells_);
  program.set("last_frame", static_cast<int>(sprites_.size()) - 1);
  program.set("low_frames", static_cast<int>(drawn_));
  program.set("high_frames", static_cast<int>(drawn_ >> 32U));
}

std::array<Point, 2> SpriteSheet::corners(size_t frame, bool grey) const {
  const auto column = static_cast<float>(frame % kColumns);
  const size_t row = 2 * (frame / kColumns) + (grey ? 1 : 0);
  return {{{column / cells_.x, static_cast<float>(row) / cells_.y},
           {(column + 1) / cells_.x, static_cast<float>(row + 1) / cells_.y}}};
}

const SpriteSheet& SpriteCache::sheet_of(const Look& look) {
  const auto found = std::ranges::find_if(sheets_, [&](const SpriteSheet& sheet) {
    return std::ranges::equal(sheet.sprites(), look.sprites, is_same_sprite);
  });
  if (found != sheets_.end()) {
    sheets_.splice(sheets_.begin(), sheets_, found);
    return sheets_.front();
  }
  note_missing(sheets_.emplace_front(look.sprites, font_));
  for (frames_ += look.sprites.size(); frames_ > 2 * limits::kSprites; sheets_.pop_back())
    frames_ -= sheets_.back().sprites().size();
  return sheets_.front();
}

void SpriteCache::note_missing(const SpriteSheet& sheet) {
  for (size_t frame = 0; frame < sheet.sprites().size(); ++frame) {
    const std::string& emoji = sheet.sprites()[frame].emoji;
    if (emoji.empty() || sheet.has(frame)) continue;
    note_ =
        font_.is_empty()
            ? "icons are drawn as shapes, because the font Noto Color Emoji is missing. On "
              "Debian it is in fonts-noto-color-emoji"
            : "the icon '" + emoji + "' is drawn as a shape, because the font has no such emoji";
  }
}

std::optional<std::string> SpriteCache::take_note() {
  if (note_ == taken_note_) return std::nullopt;
  return taken_note_ = note_;
}

}  // namespace droves::render
