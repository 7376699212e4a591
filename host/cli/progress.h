// A progress bar on the standard error. It draws nothing unless that is a terminal.
#pragma once

#include <functional>
#include <string>

#include "host/platform/stopwatch.h"
#include "host/sim/stop_condition.h"

namespace droves::cli {

class Progress {
 public:
  explicit Progress(bool wanted = true);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// Cheap enough for every tick: it redraws, and asks for the label, a few times a second.
  void show(double fraction, const std::function<std::string()>& label);
  /// The same for a run, labelled with its day and tick.
  void show(const StopCondition& finish, const Clock& clock, uint32_t day_length);
  /// Frees the line for other text. The bar returns at the next redraw.
  void clear();

 private:
  bool enabled_;
  bool visible_ = false;
  Stopwatch stopwatch_;
  double next_draw_ = 0;
};

}  // namespace droves::cli
