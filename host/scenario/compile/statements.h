// Lowers statements to the model: calls such as `spawn`, assignments, claims and rules.
#pragma once

#include "host/scenario/compile/context.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/section.h"
#include "model/statements.h"

namespace droves::loader {

/// Where a list of statements stands. With its scope, this decides which statements it may hold.
enum class StatementList : uint8_t {
  Ordinary,
  Finish,  ///< An action's `do`, which may kill.
  Birth,   ///< Only changes to the newborn itself.
  Death,
  Undo,
};

Statements compile_statements(const Section& section, std::string_view key,
                              StatementList list_type);

/// One statement in quotes, for each label that it loops over and each kind that it may write to.
/// Their `part` is the label. Empty after an error.
Statements lower_text(const Lowering& lowering);

/// The table's `claim`, which is empty if it has none. If it goes with a kill, the target can be of
/// so many kinds.
Claim compile_claim(const Section& section, size_t victims = 0);

/// The names of the statements that are written as calls.
Words statement_names();

/// An assignment whose subject may stand for many elements, as `bag[each]` and `bag` do.
Statements lower_assignments(const Lowering& lowering, const Syntax& subject, Assignment assignment,
                             const Syntax& value);

/// One statement for each kind that it may write to. None if what it writes to has an error.
Statements lower_assignment(const Lowering& lowering, const Syntax& subject, Assignment assignment,
                            const Syntax& value);

/// The `KEY = e` arguments of `spawn` or `breed`.
void lower_arguments(const Lowering& caller, std::span<const Syntax> args, Statement& statement);

/// A call of `emit`. Empty after an error.
std::optional<Statement> lower_emit(const Lowering& lowering, const Syntax& call);

/// Compiles the `rules` in the owner's table. With no `kind`, the owner is the world.
std::vector<Rule> compile_rules(Context& context, const Table& owner, std::optional<KindId> kind);

}  // namespace droves::loader
