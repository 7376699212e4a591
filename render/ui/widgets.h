// The widgets that panels are built from. Text is shown as it is, never read as a format or a
// label.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "render/ui/gui.h"

namespace droves::render {

/// Three or four digits that matter, as in "0.125", "1,234" and "2.5M".
std::string short_number(double value);
/// From a look's channels, which run from 0 to 255.
ImU32 color_of(const std::array<float, 3>& channels);

/// The width that is left on this line.
float available_width();
ImVec2 text_size(const std::string& words, Font face = Font::Body);

void text(const std::string& words, ImU32 color = kText, Font face = Font::Body);
/// Wraps at the panel's edge.
void paragraph(const std::string& words, ImU32 color = kMuted, Font face = Font::Body);
/// At the end of the line that the last item is on.
void text_on_right(const std::string& words, ImU32 color = kText, Font face = Font::Body);
void heading(const std::string& words);
/// A line across the room that is left.
void separator();
/// A tooltip for the last item.
void tooltip(const std::string& words);
/// Over whatever is there, with no place in the layout. It is cut short at `width`.
void draw_text_at(ImVec2 at, const std::string& words, ImU32 color, Font face = Font::Body,
                  float width = 1e9F);

/// An item with no content, to draw in.
struct Box {
  ImVec2 low, high;
  ImVec2 size() const { return high - low; }
  /// From fractions of the width, and of the height counted from the bottom.
  ImVec2 at(float across, float up) const {
    return {low.x + across * size().x, high.y - up * size().y};
  }
};
Box reserve(ImVec2 size);
/// One that takes the mouse. `--status` lists it under this name.
Box mouse_area(const std::string& name, ImVec2 size);

enum class Accent : uint8_t { None, Lit };
/// `--status` lists it under its label.
bool button(const std::string& label, Accent accent = Accent::None, float width = 0);
/// A row of buttons of which one is chosen.
void tabs(std::initializer_list<const char*> labels, size_t& chosen);
/// A drop-down list. `--status` lists its options as "NAME/OPTION".
std::optional<size_t> dropdown(const std::string& name, const std::string& shown,
                               std::span<const std::string> options, float width);
/// Back and forth buttons around "2 of 5". True if it has turned the page.
bool pager(size_t& page, size_t pages);
/// True when Enter is pressed in it.
bool text_field(const std::string& name, const std::string& empty_text, std::string& value,
                float width);

/// A label, a field to type in, and a slider below them. True if the value has changed. The slider
/// is the last item, and is logarithmic if its range is wide.
struct SliderRange {
  float low = 0;
  float high = 1;
  bool whole = false;
};
bool slider(const std::string& name, float& value, const SliderRange& range, ImU32 color = kAccent);

/// A label and a value over a bar that is `fraction` full.
void meter(const std::string& label, const std::string& value, float fraction, ImU32 color,
           float width, Font face = Font::Body);

ImTextureID texture_id(unsigned texture);
void show(const Framebuffer& picture, float rounding = 0);

/// Lays items out in rows. Call `next` before each.
class Grid {
 public:
  explicit Grid(int columns);
  /// The item's width.
  float next();

 private:
  int columns_;
  int placed_ = 0;
  float width_;
};

/// A box in the middle of the window, over everything else, for as long as this lives.
class DialogBox : NonCopyable {
 public:
  /// The size is as for `px`, and shrinks to fit.
  DialogBox(const std::string& title, const std::string& subtitle, ImVec2 size,
            bool closable = true);
  ~DialogBox();
  /// By its button, or by Escape.
  bool closed() const { return closed_; }

 private:
  bool closed_ = false;
};

/// A value that is being dragged. It shows at once, but goes to the session only as fast as views
/// come back, so that requests cannot pile up behind slow ticks.
template <class Value>
class DraggedValue {
 public:
  Value shown(const Value& actual) const { return value_.value_or(actual); }

  void change(const Value& value) {
    unsent_ = unsent_ || value != value_;
    value_ = value;
  }

  /// The value to send now, if any.
  std::optional<Value> due(bool held, uint64_t view_serial) {
    const bool answered = view_serial != sent_at_;
    if (unsent_ && (answered || !held)) {
      unsent_ = false;
      sent_at_ = view_serial;
      return value_;
    }
    if (answered && !held) value_.reset();
    return std::nullopt;
  }

 private:
  std::optional<Value> value_;
  bool unsent_ = false;
  std::optional<uint64_t> sent_at_;
};

}  // namespace droves::render
