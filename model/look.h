// How a kind is drawn. None of it affects a run.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "model/expr.h"

namespace droves {

/// An icon or an image. With neither, the look's shape is drawn.
struct Sprite {
  std::string emoji = {};                       ///< As UTF-8.
  std::shared_ptr<const std::string> png = {};  ///< The file's bytes.
};

struct Look {
  enum class Shape : uint8_t { Disc, Square, Triangle, Diamond };
  /// Which way the sprites point as they were drawn.
  enum class Facing : uint8_t { Front, Left, Right, Up };

  Shape shape = Shape::Disc;
  ExprId size = kNoExpr;
  std::array<ExprId, 3> color = {kNoExpr, kNoExpr, kNoExpr};  ///< 0..255.
  std::vector<Sprite> sprites = {};
  ExprId frame = kNoExpr;  ///< Picks among the sprites, if there are several.
  Facing facing = Facing::Front;
  bool tints = false;  ///< The sprites take the colour.
};

}  // namespace droves
