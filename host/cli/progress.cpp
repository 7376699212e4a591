#include "host/cli/progress.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "host/cli/console.h"
#include "host/format/text.h"
#include "host/platform/terminal.h"

namespace droves::cli {
namespace {

constexpr double kSecondsBetweenDraws = 0.1;
constexpr size_t kBarWidth = 24;
constexpr std::string_view kClearLine = "\r\x1b[K";

std::string time_left_text(double elapsed, double fraction) {
  const double seconds = std::ceil(elapsed * (1 - fraction) / fraction);
  if (!std::isfinite(seconds)) return "";
  return (seconds < 10 ? fmt::format("{} s", seconds) : duration_text(seconds)) + " left";
}

}  // namespace

Progress::Progress(bool wanted) : enabled_(wanted && is_terminal(stderr)) {}

void Progress::show(double fraction, const std::function<std::string()>& label) {
  if (!enabled_) return;
  const double elapsed = stopwatch_.seconds();
  if (elapsed < next_draw_) return;
  next_draw_ = elapsed + kSecondsBetweenDraws;
  const std::string bar(static_cast<size_t>(fraction * kBarWidth), '#');
  const std::string line =
      fmt::format("[{:.<{}}] {:3.0f}%  {}  {}", bar, kBarWidth, std::floor(100 * fraction), label(),
                  time_left_text(elapsed, fraction));
  // A line that wrapped could not be drawn over.
  print_aside(std::string(kClearLine) + line.substr(0, terminal_width(stderr) - 1));
  visible_ = true;
}

void Progress::show(const StopCondition& finish, const Clock& clock, uint32_t day_length) {
  show(finish.progress(clock, day_length),
       [&] { return fmt::format("day {}, tick {}", clock.day, clock.tick); });
}

void Progress::clear() {
  if (std::exchange(visible_, false)) print_aside(kClearLine);
}

}  // namespace droves::cli
