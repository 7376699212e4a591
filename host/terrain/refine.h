// The generate-and-test loop (hill climbing) that makes maps, tracks and levels.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

namespace droves::terrain {

/// The result of testing a candidate.
struct Grade {
  bool passes = false;
  float shortfall = 0;  ///< Of two that do not pass, the lower is nearer.
};

template <class Candidate>
struct Refined {
  Candidate best;
  uint32_t attempts = 1;
};

/// The first candidate that passes, or else the nearest of at most `most`.
/// `modify(best, attempts)` makes the next one from the best so far, or nothing to give up.
template <class Candidate, class Test, class Modify>
Refined<Candidate> refine(Candidate first, uint32_t most, Test test, Modify modify) {
  Refined<Candidate> result{std::move(first)};
  for (Grade best = test(result.best); result.attempts < most && !best.passes; ++result.attempts) {
    std::optional<Candidate> next = modify(std::as_const(result.best), result.attempts);
    if (!next) break;
    const Grade grade = test(*next);
    if (grade.passes || grade.shortfall < best.shortfall) {
      result.best = std::move(*next);
      best = grade;
    }
  }
  return result;
}

}  // namespace droves::terrain
