#include "render/ui/plots.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace droves::render {
namespace {

/// Returns the part that is left for the plot.
Box draw_card(ImVec2 size, const std::string& name, const std::string& value, ImU32 color) {
  const Box card = reserve(size);
  const ImVec2 inset = {px(8), px(6)};
  const float value_width = text_size(value, Font::Small).x;
  name_widget("chart/" + name, value);
  ImGui::GetWindowDrawList()->AddRectFilled(card.low, card.high, kCard, px(5));
  draw_text_at(card.low + inset, name, kText, Font::Small, size.x - value_width - 3 * inset.x);
  draw_text_at({card.high.x - inset.x - value_width, card.low.y + inset.y}, value, color,
               Font::Small);
  return {card.low + ImVec2(inset.x, px(26)), card.high - inset};
}

void write_on_right(ImVec2 end, const std::string& words) {
  draw_text_at(end - ImVec2(text_size(words, Font::Small).x, 0), words, kMuted, Font::Small);
}

std::array<float, 2> range_of(const Trace& trace) {
  float low = trace.from_zero ? 0 : INFINITY;
  float high = -INFINITY;
  for (const std::vector<float>* values : {&trace.values, &trace.low, &trace.high}) {
    for (const float value : *values) {
      low = std::fmin(low, value);
      high = std::fmax(high, value);
    }
  }
  return low <= high ? std::array{low, high} : std::array{0.0F, 0.0F};
}

/// The ends of an axis, with as many digits as it takes to show that they differ.
std::array<std::string, 2> told_apart(float low, float high) {
  std::array ends = {short_number(low), short_number(high)};
  for (int digits = 4; digits <= 9 && low != high && ends[0] == ends[1]; ++digits) {
    ends = {fmt::format("{:.{}g}", low, digits), fmt::format("{:.{}g}", high, digits)};
  }
  return ends;
}

float share(double value, double low, double high) {
  return high > low ? static_cast<float>((value - low) / (high - low)) : 0.5F;
}

void hint_at_pointer(const Box& plot, const std::string& name, const Trace& trace) {
  if (!ImGui::IsItemHovered()) return;
  const double across = share(ImGui::GetIO().MousePos.x, plot.low.x, plot.high.x);
  const double tick = std::lerp(trace.ticks.front(), trace.ticks.back(), across);
  const auto after = std::ranges::lower_bound(trace.ticks, tick, std::less<double>());
  const size_t row = std::min<size_t>(after - trace.ticks.begin(), trace.ticks.size() - 1);
  const float value = trace.values[row];
  tooltip(fmt::format("{} at tick {}: {}", name, trace.ticks[row],
                      std::isnan(value) ? "none" : short_number(value)));
}

void shade_band(const Box& box, const Trace& trace, uint32_t first, uint32_t last) {
  const auto [low, high] = range_of(trace);
  float right = box.low.x;
  for (size_t row = 0; row < trace.low.size(); ++row) {
    const float across = share(trace.ticks[row], first, last);
    const ImVec2 top = box.at(across, share(trace.high[row], low, high));
    if (std::floor(top.x) < right + 1) continue;
    const float left = std::exchange(right, std::floor(top.x));
    if (std::isnan(trace.low[row])) continue;
    const ImVec2 foot = box.at(across, share(trace.low[row], low, high));
    ImGui::GetWindowDrawList()->AddRectFilled({left, top.y}, {right, foot.y}, faded(kText, 50));
  }
}

/// Returns where the plot is. Empty if there is none to see.
std::optional<Box> draw_chart(const std::string& name, const Trace& trace, uint32_t now,
                              std::optional<double> value, ImU32 color, ImVec2 size) {
  Box plot = draw_card(size, name, value ? short_number(*value) : "none", color);
  if (trace.ticks.empty() || !ImGui::IsItemVisible()) return std::nullopt;
  if (const auto [low, high] = range_of(trace); high > low) {
    const auto [foot, top] = told_apart(low, high);
    plot.low.x += std::max(text_size(top, Font::Small).x, text_size(foot, Font::Small).x);
    write_on_right(plot.low - ImVec2(0, px(3)), top);
    write_on_right(plot.at(0, 0) - ImVec2(0, px(11)), foot);
    plot.low.x += px(6);
  }
  draw_trace(plot, trace, trace.ticks.front(), trace.ticks.back(), color);
  if (now < trace.ticks.back()) {
    const float across = std::max(0.0F, share(now, trace.ticks.front(), trace.ticks.back()));
    ImGui::GetWindowDrawList()->AddLine(plot.at(across, 0), plot.at(across, 1), kText);
  }
  return plot;
}

}  // namespace

void draw_trace(const Box& box, const Trace& trace, uint32_t first, uint32_t last, ImU32 color) {
  const auto [low, high] = range_of(trace);
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  shade_band(box, trace, first, last);
  std::vector<ImVec2> line;
  const auto finish_line = [&] {
    const ImDrawListFlags flags = canvas.Flags;
    canvas.Flags &= ~ImDrawListFlags_AntiAliasedFill;  // Or the seams between strips would show.
    for (size_t i = 1; i < line.size() && trace.low.empty(); ++i) {
      canvas.AddQuadFilled(line[i - 1], line[i], {line[i].x, box.high.y},
                           {line[i - 1].x, box.high.y}, faded(color, 36));
    }
    canvas.Flags = flags;
    canvas.AddPolyline(line.data(), static_cast<int>(line.size()), color, 0, 0.75F * px(2));
    if (line.size() == 1) canvas.AddCircleFilled(line[0], px(2), color);
    line.clear();
  };
  for (size_t row = 0; row < trace.ticks.size(); ++row) {
    if (std::isnan(trace.values[row])) {
      finish_line();
      continue;
    }
    const float up = high == 0 && low == 0 ? 0 : share(trace.values[row], low, high);
    const ImVec2 point = box.at(std::clamp(share(trace.ticks[row], first, last), 0.0F, 1.0F), up);
    if (line.empty() || point.x >= line.back().x + 1) line.push_back(point);
  }
  finish_line();
}

void line_chart(const std::string& name, const Trace& trace, uint32_t now,
                std::optional<double> value, ImU32 color, ImVec2 size) {
  if (const auto plot = draw_chart(name, trace, now, value, color, size))
    hint_at_pointer(*plot, name, trace);
}

void band_chart(const std::string& name, const Trace& trace, uint32_t now, double value,
                ImU32 color, ImVec2 size) {
  draw_chart(name, trace, now, value, color, size);
}

void histogram_chart(std::initializer_list<Bars> layers, ImVec2 size) {
  const Histogram& first = *layers.begin()->histogram;
  const auto part = [](const Histogram& histogram, uint64_t count) {
    return static_cast<float>(count) / static_cast<float>(std::max<uint64_t>(histogram.count, 1));
  };
  std::string means;
  float tallest = 1e-9F;
  for (const auto& [histogram, color] : layers) {
    means += means.empty() ? "" : " / ";
    means += histogram->count > 0 ? short_number(histogram->mean) : "none";
    for (const uint64_t count : histogram->bins)
      tallest = std::max(tallest, part(*histogram, count));
  }
  Box plot = draw_card(size, first.value.kind + " " + first.value.name, means, kMuted);
  plot.high.y -= px(14);
  const auto [least, most] =
      told_apart(static_cast<float>(first.low), static_cast<float>(first.high));
  draw_text_at(plot.at(0, 0) + ImVec2(0, px(3)), least, kMuted, Font::Small);
  write_on_right(plot.at(1, 0) + ImVec2(0, px(3)), most);

  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddRectFilled(plot.at(0, 0), plot.high + ImVec2(0, px(1)), kControl);
  const auto sides = static_cast<float>(layers.size());
  float side = 0;
  for (const auto& [histogram, color] : layers) {
    const float step = 1 / static_cast<float>(histogram->bins.size());
    for (size_t bin = 0; bin < histogram->bins.size(); ++bin) {
      if (histogram->bins[bin] == 0) continue;
      const float left = step * (static_cast<float>(bin) + 0.85F * side / sides);
      const float up = std::max(0.03F, part(*histogram, histogram->bins[bin]) / tallest);
      canvas.AddRectFilled(plot.at(left, up), plot.at(left + 0.85F * step / sides, 0), color);
    }
    ++side;
  }
}

}  // namespace droves::render
