// A world's terrain, shaded once into a texture.
#pragma once

#include <memory>

#include "model/terrain.h"
#include "render/draw/gl.h"

namespace droves::render {

class Relief : Pinned {
 public:
  Relief();
  ~Relief();

  /// Shades it first, unless it is the terrain that was bound last.
  void bind(const Ground& ground, bool is_drawn);

 private:
  unsigned texture_ = 0;
  std::shared_ptr<const Terrain> terrain_;
  std::shared_ptr<const Table> walls_;
};

}  // namespace droves::render
