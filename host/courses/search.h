// Search-based generation: mutates a random course, section by section, until its players find it
// as hard as was asked.
#pragma once

#include <functional>

#include "host/courses/players.h"

namespace droves::courses {

enum class Genre : uint8_t { Track, Level };

struct Request {
  float target = 0.5F;
  float tolerance = 0.03F;
  uint64_t seed = 1;
  uint32_t sections = 16;
  uint32_t tries = 60;  ///< With 1, the random course is left as it is.
};

/// Requests like `first`, with seeds that count up from its own and targets that end at `last`.
/// The default tolerance is under half a step, so that courses which meet their targets are in
/// order.
std::vector<Request> series_of(const Request& first, float last, uint64_t count,
                               std::optional<float> tolerance);

/// The players that judge a result again have the request's seed plus this.
inline constexpr uint64_t kFreshSeedOffset = 1'000'000;

/// Why a section stands out from the rest.
enum class Outlier : uint8_t { None, Spike, Dull, Frustrating };

struct Result {
  Course course;
  Playtest playtest;
  std::vector<Outlier> outliers = {};     ///< By section.
  std::optional<Solution> solution = {};  ///< Of a level.
  bool is_met = false;
  float fresh_difficulty = 0;
  uint32_t tries = 0;
};

std::vector<Outlier> outliers_of(const Playtest& playtest);

class CourseGenerator {
 public:
  /// Throws an InputError unless the scenario has all that this genre needs of it.
  CourseGenerator(Genre genre, Players players);

  /// The nearest to the target, if that cannot be met. Empty if no level could be completed.
  /// `tried` is called after each course that is played.
  std::optional<Result> make(const Request& request, const std::function<void()>& tried = {}) const;

  const Players& players() const { return players_; }
  /// With its own terrain.
  const Scenario& scenario() const { return scenario_; }

 private:
  Course random_course(const Request& request) const;

  Genre genre_;
  Players players_;
  Scenario scenario_;
};

}  // namespace droves::courses
