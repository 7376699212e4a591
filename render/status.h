// `--status`: what the window shows, for the scripts that drive it. docs/viewer.md has the keys.
#pragma once

#include "render/panels/notices.h"
#include "render/panels/ui_context.h"

namespace droves::render {

struct Status {
  uint64_t frames = 0;
  uint64_t strokes = 0;
  bool settled = false;
  const UiContext* context = nullptr;  ///< Null until a scenario is open.
  const Notices& notices;
  std::span<const NamedWidget> widgets;
};

/// Replaces the file in one step. Throws a MachineError if it cannot.
void write_status(const std::string& path, const Status& status);

}  // namespace droves::render
