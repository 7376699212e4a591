// Lowers writes to other agents or to the world. They wait in mailboxes until the end of the phase,
// so that all agents act at once.
#pragma once

#include <map>

#include "kernels/lower/scope.h"

namespace droves::kernels {

/// The writes of one stage.
class DeferredWrites {
 public:
  /// Lowers a `WriteAgent`, `WriteLink` or `WriteWorld`.
  void add_statement(const Scope& scope, const Statement& statement);
  /// Adds a value that is checked already. A `ref` of 0 is nobody.
  void add(Builder& code, Owner owner, uint32_t slot, Value ref, Number amount);

  /// Adds the steps that apply the writes, and leave the boxes empty. They visit only those who have mail.
  void settle(LoweredModel& lowered, Stage& stage);

 private:
  /// In the table of a kind that sets the var: whom one statement wrote to, and what.
  struct Outbox {
    ColumnId ref = kNoColumn;
    KeptNumber value;
  };
  /// In the owner's table.
  struct Mailbox {
    ColumnId sum = kNoColumn;
    ColumnId ticket = kNoColumn;
    NumberColumns winning_value = {kNoColumn, kNoColumn};
    std::map<KindId, std::vector<Outbox>> setters;  ///< In the order in which they run.
  };
  using Mailboxes = std::map<uint32_t, Mailbox>;  ///< By slot.

  void note_mail(Builder& code, Owner owner, Value ref);
  void set(Builder& code, Owner owner, Mailbox& box, Value ref, Number value);
  // `ref` is the own row's, where it has mail.
  static Value was_set(Builder& code, const Mailbox& box, Value ref);
  static void empty(Builder& code, const Mailbox& box, Value ref);
  static void apply(Builder& code, const Mailboxes& boxes, Value ref);

  static void deliver(LoweredModel& lowered, const Mailbox& box, Stage& stage);

  std::map<Owner, Mailboxes> boxes_;
  std::map<Owner, Mailboxes> links_;  ///< By link instead of slot.
  std::map<Owner, ColumnId> has_mail_;
};

}  // namespace droves::kernels
