// Messages that show over everything else for a while, and on the standard error.
#pragma once

#include <deque>

#include "host/platform/stopwatch.h"
#include "render/session/view.h"
#include "render/ui/widgets.h"

namespace droves::render {

class Notices {
 public:
  void add(Notice::Level level, const Diagnostic& diagnostic);
  /// Forgets those that have had their time. True if there were any.
  bool expire();
  /// With the errors of a scenario's file, which stay until they are mended.
  void draw(std::span<const Diagnostic> file_errors) const;

  /// The text of the latest, however old.
  const std::string& last() const { return last_; }
  uint64_t errors() const { return errors_; }

 private:
  struct Entry {
    Notice::Level level;
    std::string text;
    Stopwatch age = {};
  };

  std::deque<Entry> shown_;
  std::string last_;
  uint64_t errors_ = 0;
};

}  // namespace droves::render
