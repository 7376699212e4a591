// The dialog that compares two saved generations: both worlds, what differs, and histograms.
#include <fmt/format.h>

#include <cmath>

#include "render/panels/panels.h"
#include "render/ui/background_task.h"
#include "render/ui/plots.h"

namespace droves::render {
namespace {

using Names = std::array<std::string, 2>;
constexpr std::array kSideColors = {kAccent, kChanged};

struct ComparisonResult {
  std::array<std::shared_ptr<const RenderState>, 2> scenes;
  WorldDiff contrast;
};

ComparisonResult compare_ends(const Library& library, const Names& names,
                              const SimulationOptions& options) {
  Simulation a(library.load_generation(names[0]).end, preview_options(options));
  Simulation b(library.load_generation(names[1]).end, preview_options(options));
  return {{shared_render_state(a), shared_render_state(b)}, diff_worlds(a, b)};
}

void draw_pair(const NumberPair& pair) {
  const auto shown = [](std::optional<double> value) {
    return value ? short_number(*value) : "none";
  };
  std::string change;
  constexpr double kRounding = 1e-7;  // Agents' values have no more digits than this.
  if (pair.a && pair.b && std::abs(*pair.b - *pair.a) > kRounding * std::abs(*pair.a)) {
    change = (*pair.b > *pair.a ? "+" : "") + short_number(*pair.b - *pair.a);
  }
  const Box line = reserve({available_width(), px(16)});
  name_widget("pair/" + pair.name, shown(pair.a) + " " + shown(pair.b));
  const auto cell = [&](float end, const std::string& words, ImU32 color) {
    draw_text_at(line.at(end, 1) - ImVec2(text_size(words).x, 0), words, color);
  };
  draw_text_at(line.low, pair.name, kText, Font::Body, 0.42F * line.size().x);
  cell(0.58F, shown(pair.a), kSideColors[0]);
  cell(0.78F, shown(pair.b), kSideColors[1]);
  cell(1, change, kMuted);
}

void draw_group(const std::string& name, const std::vector<NumberPair>& pairs) {
  if (pairs.empty()) return;
  heading(name);
  for (const NumberPair& pair : pairs) draw_pair(pair);
}

void draw_differences(const WorldDiff& found) {
  const char* verdict = "They come from different scenarios.";
  if (found.same_scenario) verdict = "They come from the same scenario.";
  if (found.same_state) verdict = "They end in exactly the same state.";
  paragraph(verdict);
  name_widget("verdict", verdict);
  if (const std::string caveat = revisions_caveat(found); !caveat.empty()) paragraph(caveat);
  draw_group("Counts", found.counts);
  draw_group("Metrics", found.metrics);
  draw_group("Params that differ", found.params);
}

void draw_traits(const WorldDiff& found) {
  heading("Traits");
  text_on_right("with the two means", kMuted);
  ImGui::BeginChild("traits");
  Grid grid(static_cast<int>(available_width() / px(190)));
  for (const auto& [a, b] : found.histograms) {
    if (a.count + b.count == 0) continue;
    histogram_chart({{&a, kSideColors[0]}, {&b, kSideColors[1]}}, {grid.next(), px(84)});
  }
  ImGui::EndChild();
}

class Comparison : public Panel {
 public:
  void draw(UiContext& context) override {
    const DialogBox box("Side by side", "Two generations, each at its end.", {1060, 790});
    if (box.closed()) context.dialog = Dialog::Generations;
    if (context.compared != names_ && !task_.busy()) {
      names_ = context.compared;
      task_.start(
          [library = context.session.library(), names = names_,
           options = context.options.simulation] { return compare_ends(library, names, options); },
          context.options.on_view);
    }
    const ComparisonResult* result = task_.result();
    if (result == nullptr) {
      const std::string failure = task_.failure();
      return paragraph(failure.empty() ? "Reading them…" : failure,
                       failure.empty() ? kMuted : kBad);
    }

    const float side =
        std::floor(std::min(0.31F * available_width(), 0.5F * ImGui::GetContentRegionAvail().y));
    for (size_t i = 0; i < names_.size(); ++i) {
      ImGui::BeginGroup();
      draw_text_at(reserve({side, px(16)}).low, names_[i], kSideColors[i], Font::Strong, side);
      show_whole(pictures_[i], context.painter, result->scenes[i], {side, side});
      name_widget(fmt::format("side/{}", i), names_[i]);
      ImGui::EndGroup();
      ImGui::SameLine(0, px(16));
    }
    ImGui::BeginChild("differences", {0, side + px(22)});
    draw_differences(result->contrast);
    ImGui::EndChild();
    draw_traits(result->contrast);
  }

 private:
  Names names_;
  BackgroundTask<ComparisonResult> task_;
  std::array<CachedPicture, 2> pictures_;
};

}  // namespace

std::unique_ptr<Panel> make_comparison() { return std::make_unique<Comparison>(); }

}  // namespace droves::render
