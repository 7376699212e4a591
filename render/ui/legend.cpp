// The legend: a chip for each kind, with its sprites or colour and its count, and for whatever else
// the picture's colours stand for.
#include <algorithm>

#include "render/ui/captions.h"

namespace droves::render {
namespace {

/// Chips that run from left to right, and on to a new line at the edge.
class Chips {
 public:
  explicit Chips(const Box& viewport)
      : viewport_(viewport), at_(viewport.low + ImVec2(px(10), px(10))) {}

  void add(const std::string& words, std::optional<ImU32> dot = {}, ImU32 color = kText) {
    const float indent = dot ? px(14) : 0;
    const Box box = place(text_size(words, Font::Small).x + indent);
    if (dot) canvas_.AddCircleFilled(box.at(0, 0.5F) + ImVec2(px(4), 0), px(4), *dot);
    write(box, indent, words, color);
  }

  /// With these frames of a sheet, in their own colours unless there is a tint.
  void add_sprites(const std::string& words, const SpriteSheet& sheet,
                   std::span<const size_t> frames, std::optional<ImU32> tint, ImU32 color) {
    const float step = px(19);
    const float indent = step * static_cast<float>(frames.size()) + px(1);
    const Box box = place(text_size(words, Font::Small).x + indent);
    const ImVec2 half = {px(12), px(12)};
    ImVec2 middle = box.at(0, 0.5F) + ImVec2(px(6), 0);
    for (const size_t frame : frames) {
      const auto [low, high] = sheet.corners(frame, tint.has_value());
      canvas_.AddImage(texture_id(sheet.texture()), middle - half, middle + half, {low.x, low.y},
                       {high.x, high.y}, tint.value_or(IM_COL32_WHITE));
      middle.x += step;
    }
    write(box, indent, words, color);
  }

  void add_tracer(const std::string& words, ImU32 color) {
    const float indent = px(20);
    const Box box = place(text_size(words, Font::Small).x + indent);
    const ImVec2 tip = box.at(0, 0.5F) + ImVec2(px(12), 0);
    canvas_.AddLine(box.at(0, 0.5F), tip, color, px(2));
    canvas_.AddCircleFilled(tip, px(3), color);
    write(box, indent, words, kText);
  }

  void add_ramp(const std::string& before, const std::string& after) {
    const float left = text_size(before, Font::Small).x + px(6);
    const float stop = px(22);
    const float length = stop * (kRamp.size() - 1);
    const Box box = place(left + length + px(6) + text_size(after, Font::Small).x);
    draw_text_at(box.low, before, kText, Font::Small);
    draw_text_at(box.low + ImVec2(left + length + px(6), 0), after, kText, Font::Small);
    ImVec2 corner = box.low + ImVec2(left, px(3));
    for (size_t i = 1; i < kRamp.size(); ++i, corner.x += stop) {
      const ImU32 from = rgb(kRamp[i - 1]);
      const ImU32 to = rgb(kRamp[i]);
      canvas_.AddRectFilledMultiColor(corner, corner + ImVec2(stop, px(8)), from, to, to, from);
    }
  }

 private:
  static void write(const Box& box, float indent, const std::string& words, ImU32 color) {
    draw_text_at(box.low + ImVec2(indent, 0), words, color, Font::Small);
    add_named_widget({"legend/" + words, {}, box.low, box.high});
  }

  Box place(float width) {
    const ImVec2 margin = {px(9), px(5)};
    const ImVec2 size = ImVec2(width, font_size(Font::Small)) + margin * 2;
    if (at_.x + size.x > viewport_.high.x) at_ = {viewport_.low.x + px(10), at_.y + size.y + px(5)};
    const Box box = {at_ + margin, at_ + size - margin};
    canvas_.AddRectFilled(at_, at_ + size, faded(kCard, 240), size.y);
    canvas_.AddRect(at_, at_ + size, kControl, size.y, 0, px(1));
    at_.x += size.x + px(5);
    return box;
  }

  Box viewport_;
  ImVec2 at_;
  ImDrawList& canvas_ = *ImGui::GetWindowDrawList();
};

/// The mean of some agents that are spread over the kind, or of those of them with this frame.
std::optional<ImU32> usual_color(const AgentColumns& group, std::optional<size_t> frame = {}) {
  constexpr size_t kMostSamples = 1000;
  const size_t samples = std::min(group.ids.size(), kMostSamples);
  std::array<float, 3> sum = {};
  float count = 0;
  for (size_t i = 0; i < samples; ++i) {
    const size_t row = i * group.ids.size() / samples;
    if (frame && group.frame[row] != static_cast<float>(*frame)) continue;
    for (size_t channel = 0; channel < sum.size(); ++channel)
      sum[channel] += std::clamp(group.color[channel][row], 0.0F, 255.0F);
    ++count;
  }
  if (count == 0) return std::nullopt;
  return color_of({sum[0] / count, sum[1] / count, sum[2] / count});
}

/// What the frames stand for, if the frame is a var that holds one of a few labels.
std::span<const std::string> frame_labels(const Model& model, const Kind& kind) {
  constexpr size_t kMostLabelledFrames = 4;
  if (kind.look.frame == kNoExpr) return {};
  const Expr& frame = model.exprs[kind.look.frame];
  if (frame.form != Form::Slot || frame.subject != Subject{}) return {};
  const auto list = kind.slots[frame.index].list;
  if (!list) return {};
  const std::vector<std::string>& labels = model.lists[*list].labels;
  if (labels.size() != kind.look.sprites.size() || labels.size() > kMostLabelledFrames) return {};
  return labels;
}

std::vector<size_t> first_frames(const SpriteSheet& sheet) {
  constexpr size_t kMostFrames = 5;
  std::vector<size_t> frames;
  const std::vector<Sprite>& sprites = sheet.sprites();
  for (size_t frame = 0; frame < sprites.size() && frames.size() < kMostFrames; ++frame) {
    const auto is_same = [&](size_t other) {
      return is_same_sprite(sprites[other], sprites[frame]);
    };
    if (sheet.has(frame) && std::ranges::none_of(frames, is_same)) frames.push_back(frame);
  }
  return frames;
}

bool is_never_drawn(const RenderState& scene, const Look& look) {
  const auto& exprs = scene.model->exprs;
  return exprs.uses(look.size) == 0 && exprs.evaluate(look.size, scene.setup.params) <= 0;
}

/// A chip for the kind's first few sprites, or for one frame.
void add_look(Chips& chips, const RenderState& scene, KindId id, SpriteCache& sprites,
              const std::string& words, ImU32 color, std::optional<size_t> frame = {}) {
  const Look& look = scene.model->kinds[id].look;
  const bool as_it_looks = scene.tint.by == Tint::By::Look;
  const auto usual = as_it_looks ? usual_color(scene.kinds[id], frame) : std::nullopt;
  if (look.sprites.empty()) return chips.add(words, usual, color);
  const SpriteSheet& sheet = sprites.sheet_of(look);
  const std::vector<size_t> frames = frame ? std::vector{*frame} : first_frames(sheet);
  if (frames.empty() || !sheet.has(frames[0])) return chips.add(words, usual, color);
  const bool tints = look.tints || !as_it_looks;
  chips.add_sprites(words, sheet, frames,
                    tints ? std::optional(usual.value_or(kText)) : std::nullopt, color);
}

void add_kind(Chips& chips, const RenderState& scene, KindId id, uint64_t count,
              SpriteCache& sprites) {
  const Kind& kind = scene.model->kinds[id];
  const std::string words = short_number(static_cast<double>(count)) + " " + kind.name;
  const ImU32 color = count == 0 && !kind.actions.empty() ? kBad : kText;
  const std::span<const std::string> labels = frame_labels(*scene.model, kind);
  if (labels.empty()) {
    add_look(chips, scene, id, sprites, words, color);
  } else {
    chips.add(words, {}, color);
  }
  for (size_t frame = 0; frame < labels.size(); ++frame)
    add_look(chips, scene, id, sprites, labels[frame], kText, frame);
  if (scene.tint.by != Tint::By::Action || kind.actions.empty()) return;
  for (size_t i = 0; i < kind.actions.size(); ++i) chips.add(kind.actions[i].name, rgb(swatch(i)));
  chips.add("no action", rgb(kIdle));
}

}  // namespace

void draw_legend(const RenderState& scene, std::span<const uint64_t> counts, SpriteCache& sprites,
                 const Box& viewport, bool is_density_map) {
  Chips chips(viewport);
  for (KindId kind = 0; kind < scene.kinds.size(); ++kind) {
    if (!is_never_drawn(scene, scene.model->kinds[kind].look))
      add_kind(chips, scene, kind, counts[kind], sprites);
  }
  constexpr size_t kMostNames = 20;
  const std::vector<std::string>& names = scene.model->emits;
  for (size_t i = 0; i < std::min(names.size(), kMostNames); ++i)
    chips.add_tracer(names[i], tracer_color(i));
  if (scene.tint.by == Tint::By::Value) {
    chips.add_ramp(scene.tint.value + "   " + short_number(scene.lowest_tint),
                   short_number(scene.highest_tint));
  }
  if (scene.light < 0.5F) chips.add("night", {}, kMuted);
  if (scene.rain > 0) chips.add("rain", {}, kMuted);
  if (is_density_map) chips.add("density map: zoom in for agents", {}, kMuted);
}

}  // namespace droves::render
