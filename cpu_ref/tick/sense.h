// One agent's use of one sense.
#pragma once

#include <tuple>

#include <map>
#include "cpu_ref/tick/scope.h"
#include "model/sums.h"

namespace droves::ref {

class NeighbourQuery {
 public:
  NeighbourQuery(const Scope& scope, uint32_t sense);

  float within() const { return within_; }
  /// If not, it finds nobody, and must be shown nobody.
  bool is_active() const { return is_active_; }
  bool reaches(Point position) const;
  /// Candidates must come in order of id, so that the first of equals has the lowest.
  void consider(const Agent& other);
  /// Leaves the find and the sums with the agent.
  void finish() const;

 private:
  float squared_distance_to(Point position) const;

  Scope scope_;
  uint32_t index_;
  const Sense& sense_;
  float within_;
  bool is_active_;
  SenseHit hit_;
  std::map<uint32_t, ExactSum> sums_;  ///< By the kind's sums.
};

/// Once all of the agent's senses are taken: leaves a find only with the best part of each.
void keep_best_part(const Scope& scope);

}  // namespace droves::ref
