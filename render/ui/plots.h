// Small line charts and histograms, each on a card with its name.
#pragma once

#include "host/inspect/distributions.h"
#include "render/ui/widgets.h"

namespace droves::render {

/// Values over ticks. NaN leaves a gap.
struct Trace {
  std::vector<uint32_t> ticks;
  std::vector<float> values;
  bool from_zero = false;
  std::vector<float> low =
      {};  ///< With `high`, a band to shade in place of what is under the line.
  std::vector<float> high = {};
};

/// Draws it across the box, which spans these ticks.
void draw_trace(const Box& box, const Trace& trace, uint32_t first, uint32_t last, ImU32 color);

/// `value` is the one at tick `now`, which is marked if the trace goes on past it.
void line_chart(const std::string& name, const Trace& trace, uint32_t now,
                std::optional<double> value, ImU32 color, ImVec2 size);

/// The same for a trace with a band. It leaves the tooltip to the caller.
void band_chart(const std::string& name, const Trace& trace, uint32_t now, double value,
                ImU32 color, ImVec2 size);

struct Bars {
  const Histogram* histogram;
  ImU32 color;
};

/// Histograms over the same bins, each as shares of its own count.
void histogram_chart(std::initializer_list<Bars> layers, ImVec2 size);

}  // namespace droves::render
