// Reads what the agents in a part of the world are doing, for a renderer to write beside them.
#pragma once

#include <cstdint>
#include <vector>

#include "model/model.h"

namespace droves {

class Simulation;

/// The agents to label: those in a rectangle of the world whose look has at least this size.
struct LabelQuery {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
  float least_size = 0;
  bool operator==(const LabelQuery&) const = default;
};

struct ActionLabel {
  uint64_t id = 0;
  KindId kind = 0;
  uint32_t action = 0;  ///< The last that it chose.
  float x = 0;
  float y = 0;
  float size = 0;
};

/// By kind and id. Of a large crowd, it gives those of each kind that have the lowest ids.
std::vector<ActionLabel> take_action_labels(Simulation& simulation, const LabelQuery& query);

}  // namespace droves
