// Writes to other agents or to the world. They wait in mailboxes until every agent has had its
// turn.
#pragma once

#include <map>

#include "kernels/lower/scope.h"

namespace droves::kernels {

/// The mail of one stage.
class Mail {
 public:
  /// Lowers a `WriteAgent`, `WriteLink` or `WriteWorld`.
  void post(const Scope& scope, const Statement& statement);
  /// Adds a value that is checked already. A `ref` of 0 is nobody.
  void add(Builder& code, Owner owner, uint32_t slot, Value ref, Number amount);

  /// Puts the steps that empty the boxes at the stage's start, and those that settle them at its
  /// end.
  void settle(const Model& model, Plan& plan, Stage& stage) const;

 private:
  /// In the table of a kind that sets the var: whom one statement wrote to, and what.
  struct Outbox {
    ColumnId ref = kNoColumn;
    KeptNumber value;
  };
  /// In the owner's table.
  struct Box {
    ColumnId sum = kNoColumn;
    ColumnId ticket = kNoColumn;
    NumberColumns winning_value = {kNoColumn, kNoColumn};
    std::map<KindId, std::vector<Outbox>> setters;  ///< In the order in which they run.
  };
  using Boxes = std::map<uint32_t, Box>;  ///< By slot.

  static void set(Builder& code, Owner owner, Box& box, Value ref, Number value);
  static Value was_set(Builder& code, const Box& box);
  static void deliver(const Model& model, Plan& plan, const Box& box, Stage& stage);
  static void open(const Model& model, Plan& plan, Owner owner, const Boxes& boxes, Stage& stage);

  std::map<Owner, Boxes> boxes_;
  std::map<KindId, Boxes> links_;  ///< By link, in place of slot.
};

}  // namespace droves::kernels
