#include "host/courses/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/terrain/ground.h"
#include "host/terrain/refine.h"
#include "model/float_mode.h"

namespace droves::courses {
namespace {

/// A spike takes over this share of all failures, and over twice its due.
constexpr float kSpikeShare = 0.35F;
/// A dull or frustrating section's fun less its frustration is so many deviations below the mean.
constexpr float kOddDeviations = 2;
/// Once the target is met, so many more tries go to sections that stand out.
constexpr uint32_t kPolishingTries = 8;
/// So many tries that get no nearer, and the search starts to change sections at random.
constexpr uint32_t kStuckTries = 5;

float hazard_of(const SectionScore& section) {
  return static_cast<float>(section.failed) / static_cast<float>(std::max(section.entered, 1U));
}

/// Fun less frustration, in deviations from the mean of the sections that anybody entered.
std::vector<float> appeals_of(const Playtest& playtest) {
  std::vector<float> appeals;
  float sum = 0;
  for (const SectionScore& section : playtest.sections) {
    if (section.entered != 0) sum += appeals.emplace_back(section.fun - section.frustration);
  }
  const auto count = static_cast<float>(appeals.size());
  float squares = 0;
  for (float& appeal : appeals) {
    appeal -= sum / count;
    squares += appeal * appeal;
  }
  for (float& appeal : appeals) appeal = maths::storable(appeal / maths::sqrt(squares / count));
  appeals.resize(playtest.sections.size());
  return appeals;
}

/// How far a section is past the bound of a spike. Less than one player in twenty is none.
float spike_of(const Playtest& playtest, const SectionScore& section) {
  const float share = std::max(kSpikeShare, 2 / static_cast<float>(playtest.sections.size()));
  return static_cast<float>(section.failed) / static_cast<float>(playtest.players) -
         std::max(share * playtest.difficulty(), 0.05F);
}

/// 0 if no section stands out, and below 1.
float unevenness_of(const Playtest& playtest) {
  float sum = 0;
  for (const SectionScore& section : playtest.sections)
    sum += 10 * std::max(spike_of(playtest, section), 0.0F);
  for (const float appeal : appeals_of(playtest)) sum += std::max(-appeal - kOddDeviations, 0.0F);
  return sum / (1 + sum);
}

class CourseSearch {
 public:
  CourseSearch(const Players& players, const Request& request, const std::function<void()>& tried)
      : players_(players), request_(request), tried_(tried), rng_(request.seed, "nudges") {}

  std::optional<Result> run(Course first) {
    terrain::Refined<Result> refined = terrain::refine(
        judged(std::move(first)), request_.tries, [&](const Result& made) { return grade(made); },
        [&](const Result& best, uint32_t attempts) { return modified(best, attempts); });
    std::optional<Result> result = std::move(refined.best);
    if (!is_completable(*result)) result = nearest_completable();
    if (result) result->tries = refined.attempts;
    return result;
  }

 private:
  float miss_of(const Result& result) const {
    return result.playtest.difficulty() - request_.target;
  }

  /// Solving a level costs as much as several playtests, so it waits until it matters.
  bool is_completable(Result& result) const {
    const Level* level = std::get_if<Level>(&result.course);
    if (level != nullptr && !result.solution)
      result.solution = solve(players_, *level, request_.seed);
    return !is_impassable(result);
  }

  static bool is_impassable(const Result& result) {
    return result.solution && result.solution->inputs.empty();
  }

  Result judged(Course course) {
    Playtest playtest = play(players_, course, request_.seed);
    Result result{std::move(course), std::move(playtest)};
    result.outliers = outliers_of(result.playtest);
    // The slack is for rounding: 0.53 is within 0.03 of 0.5.
    result.is_met = maths::abs(miss_of(result)) <= request_.tolerance + 1e-6F;
    if (result.is_met && result.playtest.difficulty() == 1) result.is_met = is_completable(result);
    if (tried_) tried_();
    if (result.playtest.difficulty() < 1) finished_.push_back(result);
    return result;
  }

  terrain::Grade grade(const Result& result) const {
    if (result.is_met) {
      const float unevenness = unevenness_of(result.playtest);
      return {unevenness == 0, unevenness};
    }
    if (is_impassable(result)) return {false, 4 - result.solution->reached};
    // Where everybody fails, getting further is nearer.
    float unseen = 0;
    for (const SectionScore& section : result.playtest.sections)
      unseen += section.entered == 0 ? 1e-4F : 0;
    return {false, 1 + maths::abs(miss_of(result)) + unseen};
  }

  std::optional<Result> nearest_completable() {
    constexpr size_t kMostProofs = 3;
    std::ranges::stable_sort(finished_, {},
                             [&](const Result& each) { return grade(each).shortfall; });
    for (size_t nth = 0; nth < std::min(finished_.size(), kMostProofs); ++nth) {
      if (is_completable(finished_[nth])) return std::move(finished_[nth]);
    }
    return std::nullopt;
  }

  /// One of the first few in the order of a key.
  template <class Key>
  size_t among_lowest(size_t count, Key key) {
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, key);
    size_t rank = 0;
    while (rank + 1 < count && rng_.below(2) == 0) ++rank;
    return order[rank];
  }

  /// To be made easier, a section must be deadly; to be made harder, safe and dull.
  Mutation towards_target(const Playtest& playtest, float by) {
    const std::vector<float> appeals = appeals_of(playtest);
    return {among_lowest(appeals.size(),
                         [&](size_t nth) {
                           const float hazard = hazard_of(playtest.sections[nth]);
                           return (by > 0 ? hazard : -hazard) + 0.01F * appeals[nth];
                         }),
            by};
  }

  std::vector<Mutation> mutations_for(const Result& best, bool is_stuck) {
    const Playtest& playtest = best.playtest;
    const size_t sections = playtest.sections.size();
    const float miss = is_impassable(best) ? 1 : miss_of(best);
    std::vector<Mutation> mutations;
    if (best.is_met) {
      const size_t odd =
          among_lowest(sections, [&](size_t nth) { return best.outliers[nth] == Outlier::None; });
      const float by = rng_.between(0.15F, 0.5F);
      if (best.outliers[odd] == Outlier::Dull) return {{odd, 0}};
      return {{odd, -by}, towards_target(playtest, by)};
    }
    const float gap = maths::abs(miss);
    const uint32_t most = 1 + maths::to_count(gap * static_cast<float>(sections) / 2);
    for (uint32_t count = (most + 1) / 2 + rng_.below(most / 2 + 1); count > 0; --count) {
      const float strength = std::min(1.0F, (0.25F + 2.5F * gap) * rng_.between(0.5F, 1.5F));
      Mutation next = towards_target(playtest, miss > 0 ? -strength : strength);
      if (is_stuck) next.section = rng_.below(sections);
      if (std::ranges::count(mutations, next.section, &Mutation::section) == 0)
        mutations.push_back(next);
    }
    return mutations;
  }

  std::optional<Result> modified(const Result& best, uint32_t attempts) {
    if (best.is_met && polished_++ == kPolishingTries) return std::nullopt;
    if (const float shortfall = grade(best).shortfall; shortfall < nearest_) {
      nearest_ = shortfall;
      nearer_at_ = attempts;
    }
    const bool is_stuck = attempts - nearer_at_ >= kStuckTries && attempts % 2 == 0;
    Course course = best.course;
    for (const Mutation change : mutations_for(best, is_stuck))
      std::visit([&](auto& shape) { mutate(shape, change, rng_); }, course);
    return judged(std::move(course));
  }

  const Players& players_;
  const Request& request_;
  const std::function<void()>& tried_;
  Rng rng_;
  std::vector<Result> finished_;  ///< Those tried that some player finished.
  uint32_t polished_ = 0;
  float nearest_ = maths::infinity();
  uint32_t nearer_at_ = 0;
};

}  // namespace

std::vector<Request> series_of(const Request& first, float last, uint64_t count,
                               std::optional<float> tolerance) {
  const float step = count == 1 ? 0 : (last - first.target) / static_cast<float>(count - 1);
  float usual = Request().tolerance;
  if (step != 0)
    usual = std::min(usual, std::max(maths::floor(490 * maths::abs(step)), 1.0F) / 1000);
  std::vector<Request> requests(count, first);
  for (uint64_t nth = 0; nth < count; ++nth) {
    requests[nth].target =
        maths::round(1000 * (first.target + step * static_cast<float>(nth))) / 1000;
    requests[nth].tolerance = tolerance.value_or(usual);
    requests[nth].seed += nth;
  }
  return requests;
}

std::vector<Outlier> outliers_of(const Playtest& playtest) {
  // Which of the two it lacks more: fun, or calm.
  float usual = 0;
  float entered = 0;
  for (const SectionScore& section : playtest.sections) {
    usual += maths::storable(section.fun + section.frustration);
    entered += maths::number(section.entered != 0);
  }
  std::vector<Outlier> outliers;
  for (const float appeal : appeals_of(playtest)) {
    const SectionScore& section = playtest.sections[outliers.size()];
    Outlier& outlier = outliers.emplace_back(Outlier::None);
    if (-appeal > kOddDeviations)
      outlier = section.fun + section.frustration > usual / entered ? Outlier::Frustrating
                                                                    : Outlier::Dull;
    if (spike_of(playtest, section) > 0) outlier = Outlier::Spike;
  }
  return outliers;
}

CourseGenerator::CourseGenerator(Genre genre, Players players)
    : genre_(genre),
      players_(std::move(players)),
      scenario_(load_scenario(players_.scenario, players_.overrides)) {
  const Model& model = *scenario_.model;
  const PlayerFields names(model, players_);
  const auto refuse = [&](const std::string& cause) {
    throw InputError({players_.scenario}, cause);
  };
  if (genre == Genre::Track) {
    if (!model.terrain || model.terrain->road_width == 0)
      refuse("there is no [terrain.road], which gives the track its width");
    return;
  }
  if (model.terrain &&
      model.terrain->width != static_cast<float>(model.terrain->recipe.extent.columns))
    refuse("a level's tiles must have a side of 1");
  for (const char* param : {"players", "steered"}) {
    if (std::ranges::count(model.params, param, &Param::name) == 0)
      refuse(fmt::format("the proof that a level can be completed needs the param '{}'", param));
  }
  for (const char* control : {"move", "jump"}) names.field(control);
}

Course CourseGenerator::random_course(const Request& request) const {
  Rng rng(request.seed, "course");
  if (genre_ == Genre::Level) return random_level(request.sections, rng);
  const TerrainSource& terrain = *scenario_.model->terrain;
  std::optional<Track> track =
      random_track({terrain.width, terrain.height}, terrain.road_width, request.sections, rng);
  if (track) return std::move(*track);
  throw InputError({players_.scenario},
                   fmt::format("a world of {} by {} has no room for a track that is {} wide",
                               terrain.width, terrain.height, terrain.road_width));
}

std::optional<Result> CourseGenerator::make(const Request& request,
                                            const std::function<void()>& tried) const {
  const FloatMode mode;
  std::optional<Result> result = CourseSearch(players_, request, tried).run(random_course(request));
  if (result) {
    result->fresh_difficulty =
        play(players_, result->course, request.seed + kFreshSeedOffset).difficulty();
  }
  return result;
}

}  // namespace droves::courses
