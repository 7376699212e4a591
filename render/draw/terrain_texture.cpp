#include "render/draw/terrain_texture.h"

#include <glad/gl.h>

#include <utility>

namespace droves::render {

TerrainTexture::TerrainTexture() { glGenTextures(1, &texture_); }

TerrainTexture::~TerrainTexture() { glDeleteTextures(1, &texture_); }

void TerrainTexture::bind(const std::shared_ptr<const Terrain>& terrain,
                          const std::shared_ptr<const Table>& walls, bool is_drawn) {
  constexpr uint32_t kPixels = 2048;
  constexpr uint32_t kMostZoom = 16;
  glBindTexture(GL_TEXTURE_2D, texture_);
  // Any edit of a scenario makes its terrain afresh, and mostly as it was.
  const std::shared_ptr<const Terrain> last = std::exchange(terrain_, terrain);
  const std::shared_ptr<const Table> last_walls = std::exchange(walls_, walls);
  const bool same_walls = last_walls == walls_ || (last_walls && walls_ && *last_walls == *walls_);
  const bool same_terrain =
      last == terrain ||
      (last && last->columns == terrain->columns && last->heights == terrain->heights &&
       last->biomes == terrain->biomes && last->colors == terrain->colors);
  if (same_walls && same_terrain) return;
  const uint32_t zoom =
      std::clamp(kPixels / std::max(terrain->columns, terrain->rows), 1U, kMostZoom);
  if (!same_terrain) shaded_ = terrain::shaded(*terrain, static_cast<int>(zoom), is_drawn);
  terrain::Picture picture = shaded_;
  if (walls) darken_walls(picture, *terrain, *walls);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, picture.extent.columns, picture.extent.rows, 0, GL_RGB,
               GL_UNSIGNED_BYTE, picture.pixels.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

}  // namespace droves::render
