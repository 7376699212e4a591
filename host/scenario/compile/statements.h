// Lists of statements, and which statements may stand where.
#pragma once

#include "host/scenario/compile/section.h"
#include "model/statements.h"

namespace droves::loader {

/// What a list may do, beyond what its scope says about the agent and the target.
enum class StatementList : uint8_t {
  Ordinary,
  Finish,  ///< An action's `do`, which may kill.
  Birth,   ///< Only changes to the newborn itself.
  Death,
};

Statements compile_statements(const Section& section, std::string_view key,
                              StatementList list_type);

/// The table's `claim`. Empty if it has none, or a faulty one.
Claim compile_claim(const Section& section);

/// Those that are written as calls.
Words statement_names();

}  // namespace droves::loader
