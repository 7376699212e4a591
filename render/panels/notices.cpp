#include "render/panels/notices.h"

#include "host/cli/console.h"

namespace droves::render {
namespace {

constexpr size_t kMostShown = 4;

/// Returns the top of the box, whose bottom is at `bottom`.
float draw_box(float bottom, const std::string& words, ImU32 color) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float wrap = std::min(px(560), 0.8F * screen.x);
  const ImVec2 size = ImGui::CalcTextSize(words.c_str(), nullptr, false, wrap);
  const ImVec2 margin = {px(14), px(9)};
  const ImVec2 corner = {(screen.x - size.x) / 2, bottom - size.y - margin.y};
  ImDrawList& canvas = *ImGui::GetForegroundDrawList();
  canvas.AddRectFilled(corner - margin, corner + size + margin, faded(kCard, 245), px(6));
  canvas.AddRect(corner - margin, corner + size + margin, color, px(6), 0, px(1));
  canvas.AddText(nullptr, 0, corner, kText, words.c_str(), nullptr, wrap);
  add_named_widget({"notice", words, corner - margin, corner + size + margin});
  return corner.y - margin.y;
}

}  // namespace

void Notices::add(Notice::Level level, const Diagnostic& diagnostic) {
  last_ = describe(diagnostic);
  errors_ += level == Notice::Level::Error ? 1 : 0;
  if (level == Notice::Level::Info) {
    cli::note(last_);
  } else {
    cli::print_diagnostics(level == Notice::Level::Error ? "error" : "warning", {&diagnostic, 1});
  }
  std::erase_if(shown_, [&](const Entry& entry) { return entry.text == last_; });
  shown_.push_back({level, last_});
  if (shown_.size() > kMostShown) shown_.pop_front();
}

bool Notices::expire() {
  return 0 < std::erase_if(shown_, [](const Entry& entry) {
           return entry.age.seconds() > (entry.level == Notice::Level::Info ? 4 : 12);
         });
}

void Notices::draw(std::span<const Diagnostic> file_errors) const {
  constexpr std::array kColors = {kGood, kChanged, kBad};
  float bottom = ImGui::GetIO().DisplaySize.y - px(100);
  std::string faults;
  for (const Diagnostic& fault : file_errors.first(std::min(file_errors.size(), kMostShown))) {
    faults += "\n" + describe(fault);
  }
  if (!faults.empty()) {
    bottom =
        draw_box(bottom, "The file did not load, so the run goes on as it was.\n" + faults, kBad);
  }
  for (const Entry& entry : shown_) {
    if (faults.find(entry.text) != std::string::npos) continue;
    bottom = draw_box(bottom - px(6), entry.text, kColors[static_cast<size_t>(entry.level)]);
  }
}

}  // namespace droves::render
