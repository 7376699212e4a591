// A world's terrain as a texture, with its hill shading worked out once.
#pragma once

#include <memory>

#include "host/terrain/pictures.h"
#include "render/draw/gl.h"

namespace droves::render {

class TerrainTexture : NonCopyable {
 public:
  TerrainTexture();
  ~TerrainTexture();

  /// Shades it first, unless it is the terrain that was bound last. `walls` may be null.
  void bind(const std::shared_ptr<const Terrain>& terrain,
            const std::shared_ptr<const Table>& walls, bool is_drawn);

 private:
  unsigned texture_ = 0;
  std::shared_ptr<const Terrain> terrain_;
  std::shared_ptr<const Table> walls_;
  terrain::Picture shaded_;  ///< With no walls.
};

}  // namespace droves::render
