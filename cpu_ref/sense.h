// One agent's use of one sense.
#pragma once

#include <tuple>

#include "cpu_ref/scope.h"

namespace droves::ref {

class Search {
 public:
  Search(const Scope& scope, const Sense& sense);

  float within() const { return within_; }
  /// If not, it finds nobody, and must be shown nobody.
  bool is_active() const { return is_active_; }
  bool reaches(Point place) const;
  /// Candidates must come in order of id, so that the first of equals has the lowest.
  void consider(const Agent& other);
  const Find& find() const { return find_; }

 private:
  float squared_distance_to(Point place) const;

  Scope scope_;
  const Sense& sense_;
  float within_;
  bool is_active_;
  Find find_;
  std::tuple<float, float> closest_match_;
};

}  // namespace droves::ref
