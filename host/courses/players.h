// Automated playtesting: sends a scenario's players through a course for one day. Their physics and
// preferences come from the scenario, and this only reads the values that docs/generate.md lists.
#pragma once

#include <array>

#include "host/courses/course.h"
#include "host/sim/simulation.h"

namespace droves::courses {

/// What is read of each player.
enum Column : uint8_t { X, Y, Progress, Finished, Failed, Seconds, Speed, Fun, Frustration, Skill };
inline constexpr std::array kColumnNames = {"x",       "y",     "progress", "finished",    "failed",
                                            "seconds", "speed", "fun",      "frustration", "skill"};

/// Who plays, and on what machine.
struct Players {
  std::string scenario;  ///< A file, or a built-in scenario.
  std::string kind;
  Overrides overrides = {};
  SimulationOptions simulation = {};
};

/// A scenario that lays the course under the players, with their overrides as its params.
/// `base` is what it calls their scenario.
std::string scenario_toml(const Players& players, const Course& course, const std::string& base);

/// Means are over those who entered, but `seconds` is over those who got through.
struct SectionScore {
  float from = 0;  ///< A share of the whole way.
  uint32_t entered = 0;
  uint32_t failed = 0;
  float seconds = 0;  ///< NaN for nobody, as are the rest.
  float speed = 0;
  float speed_sd = 0;
  float fun = 0;
  float frustration = 0;
};

struct Playtest {
  uint32_t players = 0;
  float seconds = 0;  ///< Of those who finished. NaN for nobody.
  float fun = 0;
  float frustration = 0;
  std::array<float, 4> by_skill =
      {};  ///< The share of each quarter that failed, from the least skilled.
  std::vector<SectionScore> sections = {};
  std::vector<Vec2> failures = {};  ///< Where each who did not finish ended.
  std::vector<Diagnostic> warnings = {};

  float difficulty() const {
    return static_cast<float>(failures.size()) / static_cast<float>(players);
  }
};

Playtest play(const Players& players, const Course& course, uint64_t seed);

/// A setting of the controls, and how long it is held.
struct Input {
  uint32_t ticks = 0;
  int move = 0;
  bool jump = false;
};

struct Solution {
  /// From tick 0, they take one player to the finish. Empty if the search found no way.
  std::vector<Input> inputs = {};
  float reached = 0;  ///< The most progress that any state made.
};

/// Searches over inputs, stepping the scenario itself, and then replays what it found from the
/// start.
Solution solve(const Players& players, const Level& level, uint64_t seed);

// The initial state that `play` and `solve` start from.

InitialState initial_state_on(const Players& players, const Course& course, uint64_t seed);

/// Finds a kind's values by name. Throws an InputError that says what the scenario lacks.
class PlayerFields {
 public:
  PlayerFields(const Model& model, const Players& players);

  KindId kind() const { return kind_; }
  /// Of a var, a gene or a derived value, or `x` or `y`.
  ExprId value(std::string_view name) const;
  /// A var's place among the kind's fields.
  size_t field(std::string_view name) const;

 private:
  const Model& model_;
  const Players& players_;
  KindId kind_ = 0;
};

}  // namespace droves::courses
