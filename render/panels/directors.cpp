// Shows the directors' bands: a gauge over each subject in the viewport, and a chart over time.
#include <fmt/format.h>

#include <cmath>

#include "render/panels/panels.h"
#include "render/ui/plots.h"

namespace droves::render {
namespace {

ImU32 color_of(Band::Status status) {
  switch (status) {
    case Band::Status::Settling: return kMuted;
    case Band::Status::Inside: return kGood;
    case Band::Status::Below:
    case Band::Status::Above: return kChanged;
    case Band::Status::Stuck: break;
  }
  return kBad;
}

std::string account_of(const Band& band) {
  std::string words =
      fmt::format("{}: {} in a band from {} to {} ({})", band.subject(), short_number(band.value),
                  short_number(band.low), short_number(band.high), name_of(band.status));
  for (const Band::Lever& lever : band.levers) {
    words += fmt::format("\n{} {}{}{}", lever.name, short_number(lever.setting),
                         lever.end().empty() ? "" : ", at its ", lever.end());
  }
  return words;
}

/// The band is the middle half of the bar.
void draw_gauge(const Band& band, const Box& bar) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const ImVec2 rim = {px(2), px(2)};
  canvas.AddRectFilled(bar.low - rim, bar.high + rim, faded(kPanel, 225), px(3));
  canvas.AddRectFilled(bar.at(0.25F, 1), bar.at(0.75F, 0), faded(color_of(band.status), 130));
  const float within = (band.value - band.low) / std::max(band.high - band.low, 1e-30F);
  const float across = std::clamp(0.25F + 0.5F * within, 0.0F, 1.0F);
  const ImVec2 half = {px(1), px(2)};
  canvas.AddRectFilled(bar.at(across, 1) - half, bar.at(across, 0) + half, kText);
  add_named_widget({fmt::format("gauge/{}/{}", band.director, band.subject()),
                    std::string(name_of(band.status)), bar.low, bar.high});
}

}  // namespace

void draw_gauges(const UiContext& context, const Box& viewport) {
  constexpr size_t kMostGauges = 150;  // More would hide the world.
  std::vector<std::pair<const Band*, ImVec2>> seen;
  std::map<std::pair<std::string, uint64_t>, float> stacked;
  for (const Band& band : context.scene().bands) {
    const Point pixel = context.camera.to_pixel({band.x, band.y});
    const bool is_in_view =
        pixel.x >= 0 && pixel.y >= 0 && pixel.x < viewport.size().x && pixel.y < viewport.size().y;
    if (band.kind.empty() || !is_in_view) continue;
    if (seen.size() == kMostGauges) return;
    const float lift = px(24) + px(12) * stacked[{band.kind, band.id}]++;
    seen.emplace_back(&band, viewport.low + ImVec2(pixel.x, pixel.y - lift));
  }
  const ImVec2 half = {px(22), px(3)};
  for (const auto& [band, middle] : seen) draw_gauge(*band, {middle - half, middle + half});
}

void draw_director_charts(UiContext& context) {
  const History& history = *context.view->history;
  std::string_view director;
  std::optional<Grid> grid;
  for (const Band& band : context.scene().bands) {
    const auto series = history.bands.find({band.director, band.subject()});
    if (series == history.bands.end()) continue;
    if (band.director != std::exchange(director, band.director) || !grid) {
      heading("Director: " + band.director);
      text_on_right("value and band", kMuted);
      grid.emplace(band.kind.empty() ? 1 : 2);
    }
    const auto& [value, low, high] = series->second;
    band_chart(band.subject(), {history.ticks, value, true, low, high},
               context.view->now.clock.tick, band.value, color_of(band.status),
               {grid->next(), px(72)});
    tooltip(account_of(band));
    if (!band.kind.empty() && ImGui::IsItemClicked()) context.select({band.kind, band.id});
  }
}

}  // namespace droves::render
