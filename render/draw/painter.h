// Draws a board: the ground, then each kind in as much detail as its size on screen can show.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "render/draw/agent_buffer.h"

namespace droves::render {

enum class Detail : uint8_t {
  Density,  ///< Smaller than a pixel: summed into a map.
  Dots,     ///< A few pixels: flat point sprites.
  Bodies,   ///< Instanced quads, with shading and eyes.
};

class Painter : Pinned {
 public:
  Painter();
  ~Painter();

  void paint(const std::shared_ptr<const Board>& board, const Camera& camera, Target& target);

  // The parts of `paint`, in order, for timing them.
  void load(const std::shared_ptr<const Board>& board, const Camera& camera);
  void paint_ground(Target& target);
  void paint_agents(Target& target);

  /// Rises with each picture.
  uint64_t pictures() const { return pictures_; }
  /// Why boards that are on the card cannot be drawn. Until there is a reason, they can.
  const std::optional<std::string>& interop_failure() const { return interop_failure_; }

 private:
  struct Layer {
    AgentBuffer buffer;
    size_t count = 0;
    float mean_size = 0;
    float largest_size = 0;
    Detail detail = Detail::Bodies;
    bool whole = false;  ///< The buffer holds every agent of this board.
  };

  void measure(KindId kind);
  void fill(KindId kind);
  void aim(const Program& program) const;
  void draw_kind(const Program& program, KindId kind) const;
  void cover_world(const Program& program) const;
  void paint_density(Target& target);

  Program ground_;
  Program bodies_;
  Program dots_;
  Program density_sum_;
  Program density_map_;
  Target cells_{Target::Depth::Floats};
  unsigned no_inputs_ = 0;

  std::shared_ptr<const Board> board_;
  Camera camera_;
  std::deque<Layer> layers_;  ///< By kind.
  uint64_t pictures_ = 0;
  std::optional<std::string> interop_failure_;
};

}  // namespace droves::render
