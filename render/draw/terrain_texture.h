// A world's terrain as a texture, with its hill shading worked out once.
#pragma once

#include <memory>

#include "model/terrain.h"
#include "render/draw/gl.h"

namespace droves::render {

class TerrainTexture : NonCopyable {
 public:
  TerrainTexture();
  ~TerrainTexture();

  /// Shades it first, unless it is the terrain that was bound last.
  void bind(const Ground& ground, bool is_drawn);

 private:
  unsigned texture_ = 0;
  std::shared_ptr<const Terrain> terrain_;
  std::shared_ptr<const Table> walls_;
};

}  // namespace droves::render
