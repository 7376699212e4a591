// The editor of response curves, which shows each as points to drag.
#include <cmath>
#include <map>

#include "render/panels/panels.h"

namespace droves::render {
namespace {

using CurvePoint = CurvePoints::value_type;

/// In hundredths, which is fine enough for a hand and tidy in the file.
CurvePoint under_pointer(const Box& plot) {
  const ImVec2 offset = ImGui::GetIO().MousePos - plot.at(0, 0);
  const auto snap = [](float value) {
    return std::round(100 * std::clamp(value, 0.0F, 1.0F)) / 100;
  };
  return {snap(offset.x / plot.size().x), snap(-offset.y / plot.size().y)};
}

std::optional<size_t> pointed_handle(const Box& plot, const CurvePoints& points) {
  std::optional<size_t> handle;
  float nearest = px(10);
  for (size_t i = 0; i < points.size(); ++i) {
    const ImVec2 offset = ImGui::GetIO().MousePos - plot.at(points[i][0], points[i][1]);
    if (std::hypot(offset.x, offset.y) > nearest) continue;
    nearest = std::hypot(offset.x, offset.y);
    handle = i;
  }
  return handle;
}

size_t insert_point(CurvePoints& points, CurvePoint point) {
  const auto placed = points.insert(std::ranges::upper_bound(points, point), point);
  return placed - points.begin();
}

void move_point(CurvePoints& points, size_t index, CurvePoint to) {
  if (index > 0) to[0] = std::max(to[0], points[index - 1][0]);
  if (index + 1 < points.size()) to[0] = std::min(to[0], points[index + 1][0]);
  points[index] = to;
}

std::vector<ImVec2> line_of(const Box& plot, const CurveKnob& curve, const CurvePoints& points) {
  std::vector<ImVec2> line;
  if (!curve.formula.empty() && points == curve.points) {
    const auto steps = static_cast<float>(curve.samples.size() - 1);
    for (const float output : curve.samples) {
      line.push_back(plot.at(static_cast<float>(line.size()) / steps, output));
    }
    return line;
  }
  if (points.front()[0] > 0) line.push_back(plot.at(0, points.front()[1]));
  for (const auto& [input, output] : points) line.push_back(plot.at(input, output));
  if (points.back()[0] < 1) line.push_back(plot.at(1, points.back()[1]));
  return line;
}

void draw_curve(const Box& plot, const CurveKnob& curve, const CurvePoints& points,
                std::optional<size_t> lit) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  for (const float separator : {0.0F, 0.25F, 0.5F, 0.75F, 1.0F}) {
    canvas.AddLine(plot.at(separator, 0), plot.at(separator, 1), kControl);
    canvas.AddLine(plot.at(0, separator), plot.at(1, separator), kControl);
  }
  const ImU32 color = curve.changed ? kChanged : kAccent;
  const std::vector<ImVec2> line = line_of(plot, curve, points);
  canvas.AddPolyline(line.data(), static_cast<int>(line.size()), color, 0, px(2));
  for (size_t i = 0; i < points.size(); ++i) {
    canvas.AddCircleFilled(plot.at(points[i][0], points[i][1]), px(5), i == lit ? kText : color);
  }
}

class CurveEditor : public Panel {
 public:
  void draw(UiContext& context) override {
    const std::vector<CurveKnob>& curves = context.view->knobs->curves;
    if (curves.empty()) return;
    heading("Curves");
    paragraph("Drag a point. Click to add one, and right-click to take one away.", kMuted,
              Font::Small);
    for (const CurveKnob& curve : curves) edit(context, curve);
  }

 private:
  void edit(UiContext& context, const CurveKnob& curve) {
    DraggedValue<CurvePoints>& dragged = dragged_[curve.name];
    const CurvePoints before = dragged.shown(curve.points);
    CurvePoints points = before;
    text(curve.name);
    const ImVec2 label_end = {ImGui::GetItemRectMin().x + available_width(),
                              ImGui::GetItemRectMin().y};
    const Box card = mouse_area("curve/" + curve.name, {available_width(), px(140)});
    const Box plot = {card.low + ImVec2(px(10), px(10)), card.high - ImVec2(px(10), px(10))};
    const std::optional<size_t> lit = follow_mouse(plot, points);
    if (points != before) dragged.change(points);
    if (auto due = dragged.due(ImGui::IsItemActive(), context.view->serial)) {
      context.session.set_curve(curve.name, *due);
    }

    const std::string remark =
        lit ? short_number(points[*lit][0]) + " gives " + short_number(points[*lit][1])
            : curve.formula;
    const float width = std::min(text_size(remark).x + 1, 0.6F * card.size().x);
    draw_text_at(label_end - ImVec2(width, 0), remark, kMuted, Font::Body, width);
    ImGui::GetWindowDrawList()->AddRectFilled(card.low, card.high, kCard, px(5));
    draw_curve(plot, curve, points, lit);
  }

  /// Returns the point that the mouse is at.
  std::optional<size_t> follow_mouse(const Box& plot, CurvePoints& points) {
    const auto pointed = ImGui::IsItemHovered() ? pointed_handle(plot, points) : std::nullopt;
    if (ImGui::IsItemActivated())
      held_ = pointed ? *pointed : insert_point(points, under_pointer(plot));
    if (ImGui::IsItemActive() && held_ < points.size()) {
      if (ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1))
        move_point(points, held_, under_pointer(plot));
      return held_;
    }
    if (!pointed || points.size() <= 2 || !ImGui::IsItemClicked(ImGuiMouseButton_Right))
      return pointed;
    points.erase(points.begin() + static_cast<ptrdiff_t>(*pointed));
    return std::nullopt;
  }

  std::map<std::string, DraggedValue<CurvePoints>> dragged_;
  size_t held_ = 0;
};

}  // namespace

std::unique_ptr<Panel> make_curve_editor() { return std::make_unique<CurveEditor>(); }

}  // namespace droves::render
