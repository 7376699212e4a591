// Draws a tree as SVG, with time from left to right and a lane for each branch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace droves::report {

struct TreeLane {
  std::optional<size_t> parent;  ///< An earlier lane, from which it branches at its first time.
  std::vector<uint32_t> times;
  std::vector<uint64_t> sizes;  ///< Its thickness at each of those.
  std::string label = {};       ///< It follows the lane's end, as does the note.
  std::string note = {};
  bool is_faint = false;
  bool is_grey = false;
};

/// Lanes with no parent keep their order. Those of one family share a colour.
std::string tree_svg(const std::vector<TreeLane>& lanes, uint32_t first_time, uint32_t last_time);

}  // namespace droves::report
