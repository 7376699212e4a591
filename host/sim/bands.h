// Reads what a scenario's directors (its feedback controllers) measured and did at the last dusk,
// and warns when one cannot keep its value inside its band.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/scenario/scenario.h"
#include "model/engine.h"

namespace droves {

/// What one director measured and did for the world, or for one agent.
struct Band {
  enum class Status : uint8_t { Settling, Inside, Below, Above, Stuck };

  struct Lever {
    std::string name;
    float setting = 0;
    float min = 0;
    float max = 0;

    /// "min" or "max" if it is there, else empty.
    std::string_view end() const { return setting >= max ? "max" : (setting <= min ? "min" : ""); }
  };

  std::string director;
  std::string kind;  ///< Empty for the world.
  uint64_t id = 0;
  float x = 0;
  float y = 0;
  float value = 0;
  float low = 0;
  float high = 0;
  float push = 0;  ///< From -1 to 1: the share of their rates by which it moved the levers.
  Status status = Status::Settling;
  std::vector<Lever> levers = {};

  /// Such as "camp 3", or "the world".
  std::string subject() const;
};

std::string_view name_of(Band::Status status);

/// By director, kind and id. It leaves out whoever was not measured at the last dusk, and kinds
/// that have more than `most` agents.
std::vector<Band> read_bands(const Scenario& scenario, const Setup& setup, Engine& engine,
                             uint64_t most = UINT64_MAX);

/// Says when a band cannot be held: once for each director, and each side of its band.
class BandAlarm {
 public:
  /// After each dusk. It reads the agents only on a day when one is stuck.
  std::vector<Diagnostic> check(const Scenario& scenario, const Setup& setup, Engine& engine);

 private:
  std::map<std::string, double> stuck_days_;
  std::set<std::pair<std::string, bool>> warned_;
};

/// Lines of the directors' log, each with its newline.
std::string bands_header();
std::string bands_lines(const Clock& clock, const std::vector<Band>& bands);

}  // namespace droves
