// An agent's picture, values and DNA, which both the inspector and the agent editor show.
#pragma once

#include <map>

#include "render/panels/panels.h"

namespace droves::render {

/// Its body on the world's ground, to the scale of its kind's newborn.
class AgentPreview {
 public:
  void draw(UiContext& context, const AgentInfo& agent, ImVec2 size);

 private:
  std::shared_ptr<const RenderState> scene_;
  float span_ = 1;  ///< How much of the world the picture shows.
  CachedPicture picture_;
};

/// Its values as bars. One that has no bounds is measured against the largest seen in its kind.
/// A need has a notch at its threshold, and is red past it.
class ValueBars {
 public:
  void draw(const std::string& kind, std::span<const NamedValue> values);
  /// Scales the bars to the largest values among the living, and asks the session for those again.
  void update_scales(UiContext& context, const AgentInfo& agent);

 private:
  std::map<std::string, float> largest_;
};

/// Rows of coloured letters, the first of which has the index `first` in the whole DNA. Returns the
/// index of the one under the pointer.
std::optional<size_t> draw_dna(const std::string& dna, size_t first, ImVec2 cell, Font face);

}  // namespace droves::render
