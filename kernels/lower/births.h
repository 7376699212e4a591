// Lowers the births of one kind.
//
// A `spawn` or `breed` appends a request, and stores whatever its children will need in the
// caller's columns. At the commit the requests are sorted into a queue, and one program makes every
// child.
#pragma once

#include <deque>
#include <map>

#include "kernels/lower/scope.h"

namespace droves::kernels {

class Spawner {
 public:
  Spawner(LoweredModel& lowered, KindId kind);

  /// Lowers a `spawn` or a `breed`. One caller's statements must come in the order they run in.
  void request_births(const Scope& caller, const Statement& statement);

  /// Gives the children their first values, and returns the scope for their birth rules.
  Scope initialise();
  /// All that a commit does for this kind's births, after the census.
  Stage finish();

 private:
  /// A value that replaces a start value, for some children.
  struct Override {
    Value when;
    Value value;
  };

  void give(ColumnId column, Value when, Value value);
  void give_slot(uint32_t slot, Value when, Number value);
  /// `replaced` says, by slot, where an argument stands in for what would be inherited.
  void inherit(const Scope& parent, const std::map<uint32_t, Value>& replaced);
  void apply_roster(Value when);
  void note_parents(const Scope& parent, bool breeds);

  Builder code_;
  Value tag_;  ///< Of the statement that asked for this child.
  Value caller_ref_;
  std::map<ColumnId, Override> overrides_;
};

using Spawners = std::deque<Spawner>;  ///< By kind.

}  // namespace droves::kernels
