// A `Watch` says what the window wants to see of a session, and a `View` is the answer: an
// immutable copy of all that the window draws.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/inspect/action_labels.h"
#include "host/inspect/distributions.h"
#include "host/inspect/explain.h"
#include "host/inspect/render_state.h"
#include "host/inspect/tracers.h"
#include "host/sim/simulation.h"
#include "render/session/knobs.h"

namespace droves {

/// Names that the model lacks are passed over, because a reload may take them away at any time.
struct Watch {
  bool agents = true;  ///< See `take_render_state`.
  Tint tint = {};
  std::optional<AgentId> selected = {};
  std::vector<AgentValue> histograms = {};
  std::optional<AgentId> pointed = {};
  std::optional<LabelQuery> labels = {};
  bool operator==(const Watch&) const = default;
};

struct Notice {
  enum class Level : uint8_t { Info, Warning, Error };

  uint64_t serial = 0;  ///< Rises from 1, so that a window can tell which are new.
  Level level = Level::Info;
  Diagnostic diagnostic;
};

/// Counts and metrics at the start, after each day and every 500 ticks within one, oldest first. A
/// long run keeps every second row, then every fourth, and so on. After a scrub back it still holds
/// the days ahead.
struct History {
  struct Series {
    std::string name;
    bool is_count = false;
    std::vector<float> values;  ///< As long as `ticks`. NaN where there is no value.
  };

  /// A directed value between the ends of its band. Each is like `Series::values`.
  struct BandSeries {
    std::vector<float> value, low, high;
  };
  using Subject = std::pair<std::string, std::string>;  ///< The director, and `Band::subject`.

  std::vector<uint32_t> ticks;
  std::vector<uint32_t> days;
  std::map<Subject, BandSeries>
      bands;                   ///< At each row, of each director's first few dozen subjects.
  std::vector<Series> series;  ///< The model's kinds, then its metrics.
};

struct TimelineView {
  uint32_t first_tick = 0;  ///< Any tick from this to `last_tick` can be sought.
  uint32_t last_tick = 0;
  std::vector<uint32_t> edits;  ///< The ticks that have commands, rising.
};

struct GenerationView {
  uint32_t days = 0;    ///< In a generation.
  bool stops = false;   ///< Whether the session pauses at the end of each.
  uint32_t number = 1;  ///< From 1. While `ended`, that of the one that has just ended.
  bool ended = false;   ///< The session has paused at its end.
};

struct View {
  uint64_t serial = 0;                       ///< Rises with each view.
  Watch watch;                               ///< What it was taken for.
  std::shared_ptr<const RenderState> scene;  ///< The same pointer, for as long as it is unchanged.
  std::vector<ActionLabel> labels;
  std::vector<Tracer> tracers;
  MetricRow now;
  std::shared_ptr<const History> history;
  std::vector<Histogram> histograms;
  std::optional<Explanation> selected;  ///< Empty too if the selected agent is dead.
  std::optional<Explanation> pointed;
  std::shared_ptr<const Knobs> knobs;

  bool paused = false;          ///< Not while a step has ticks left to run.
  std::optional<double> speed;  ///< As asked for, in ticks a second. Empty for flat out.
  double ticks_per_second = 0;  ///< As reached lately.
  TimelineView timeline;
  GenerationView generation;

  Backend backend = Backend::Cpu;
  std::string file;             ///< Where `write_back` writes. It may not exist yet.
  std::vector<Notice> notices;  ///< The latest few dozen, oldest first.
  /// Why the file, as last saved, did not load. The run goes on with the last good one.
  std::vector<Diagnostic> file_errors;
};

}  // namespace droves
