#include "host/report/tree_drawing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/report/page.h"

namespace droves::report {
namespace {

constexpr auto kLaneColors = std::to_array<std::string_view>(
    {"#3b78c4", "#e08a2e", "#2a9d8f", "#c9506a", "#8a6bbf", "#7fa63a", "#b07a55", "#d66fb5"});

// In pixels.
constexpr double kTreeWidth = 1040;
constexpr double kTreeLeft = 24;
constexpr double kTreeRight = 720;
constexpr double kLaneHeight = 14;  ///< At least.
constexpr double kLaneGap = 3;
constexpr double kOneAgent = 6;        ///< The thickness of one agent, at most.
constexpr double kAllThickness = 460;  ///< Of all lanes together, at most.
constexpr double kAxisHeight = 40;

class TreeDrawing {
 public:
  TreeDrawing(const std::vector<TreeLane>& lanes, uint32_t first_time, uint32_t last_time)
      : lanes_(lanes),
        first_time_(first_time),
        span_(std::max(last_time - first_time, 1U)),
        middles_(lanes.size()),
        colors_(lanes.size()) {
    double peaks = 0;
    for (const TreeLane& lane : lanes_) {
      peaks += static_cast<double>(std::ranges::max(lane.sizes));
      if (!lane.parent && !lane.is_grey) ++families_;
    }
    scale_ = std::min(kOneAgent, kAllThickness / std::max(peaks, 1.0));
    for (size_t i = 0; i < lanes_.size(); ++i) {
      if (!lanes_[i].parent) place(i, 0);
    }
  }

  std::string svg() const {
    std::string parts = axis();
    for (size_t i = 0; i < lanes_.size(); ++i) parts += fork(i);
    for (size_t i = 0; i < lanes_.size(); ++i) parts += lane(i);
    return fmt::format(R"(<svg class="tree" role="img" viewBox="0 0 {} {:.0f}">{}</svg>)",
                       kTreeWidth, bottom_ + kAxisHeight, parts);
  }

 private:
  double x_of(double time) const {
    return std::lerp(kTreeLeft, kTreeRight, (time - first_time_) / span_);
  }

  /// Later branches lie nearer to their parent, so that no fork crosses a lane. With few families,
  /// each branch from a founder's lane has a colour of its own.
  void place(size_t index, int depth) {
    const TreeLane& own = lanes_[index];
    const double height =
        std::max(kLaneHeight, scale_ * static_cast<double>(std::ranges::max(own.sizes))) + kLaneGap;
    middles_[index] = bottom_ + height / 2;
    bottom_ += height;
    const bool is_new = !own.parent || (depth == 1 && families_ < 3);
    colors_[index] =
        is_new ? kLaneColors[colors_used_++ % kLaneColors.size()] : colors_[own.parent.value()];
    if (own.is_grey) colors_[index] = "#8b95a1";
    std::vector<size_t> branches;
    for (size_t i = lanes_.size(); i-- > 0;) {
      if (lanes_[i].parent == index) branches.push_back(i);
    }
    std::ranges::stable_sort(branches, std::greater(),
                             [&](size_t i) { return lanes_[i].times.front(); });
    for (const size_t branch : branches) place(branch, depth + 1);
  }

  std::string axis() const {
    uint64_t step = 1;
    for (int i = 0; static_cast<double>(step) * 8 < span_; ++i)
      step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    std::string parts;
    const auto first = static_cast<uint64_t>(first_time_);
    for (uint64_t time = (first + step - 1) / step * step;
         static_cast<double>(time) <= first_time_ + span_; time += step) {
      parts += fmt::format(R"(<path class="rule" d="M{0:.1f} 0V{1:.1f}"/>)"
                           R"(<text class="tick" x="{0:.1f}" y="{2:.1f}">{3}</text>)",
                           x_of(static_cast<double>(time)), bottom_ + 4, bottom_ + 16, time);
    }
    return parts + fmt::format(R"(<text class="tick" x="{}" y="{:.1f}">ticks</text>)",
                               (kTreeLeft + kTreeRight) / 2, bottom_ + 32);
  }

  std::string fork(size_t index) const {
    const TreeLane& own = lanes_[index];
    if (!own.parent) return "";
    return fmt::format(R"(<path class="fork" stroke="{}" d="M{:.1f} {:.1f}V{:.1f}"/>)",
                       colors_[index], x_of(own.times.front()), middles_[*own.parent],
                       middles_[index]);
  }

  std::string lane(size_t index) const {
    const TreeLane& own = lanes_[index];
    std::string upper;
    std::string lower;
    for (size_t i = 0; i < own.times.size(); ++i) {
      const double x = x_of(own.times[i]);
      const double half = scale_ * static_cast<double>(own.sizes[i]) / 2;
      upper += fmt::format("{:.1f},{:.1f} ", x, middles_[index] - half);
      lower.insert(0, fmt::format("{:.1f},{:.1f} ", x, middles_[index] + half));
    }
    return fmt::format(R"(<g class="lane{0}"><polygon fill="{1}" stroke="{1}" points="{2}{3}"/>)"
                       R"(<text x="{4:.1f}" y="{5:.1f}">{6}<tspan dx="7">{7}</tspan></text></g>)"
                       "\n",
                       own.is_faint ? " faint" : "", colors_[index], upper, lower,
                       x_of(own.times.back()) + 8, middles_[index], markup_text(own.label),
                       markup_text(own.note));
  }

  const std::vector<TreeLane>& lanes_;
  double first_time_;
  double span_;
  double scale_ = 1;  ///< The thickness of one agent.
  double bottom_ = 0;
  size_t families_ = 0;
  size_t colors_used_ = 0;
  std::vector<double> middles_;
  std::vector<std::string_view> colors_;
};

}  // namespace

std::string tree_svg(const std::vector<TreeLane>& lanes, uint32_t first_time, uint32_t last_time) {
  return TreeDrawing(lanes, first_time, last_time).svg();
}

}  // namespace droves::report
