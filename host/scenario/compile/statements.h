// Lists of statements, and which statements may stand where.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// What a list may do, beyond what its scope says about the agent and the target.
enum class Powers : uint8_t {
  Ordinary,
  Finish,  ///< An action's `do`, which may kill.
  Birth,   ///< Only changes to the newborn itself.
  Death,
};

Statements compile_statements(const Section& section, std::string_view key, Powers powers);

/// The table's `claim`. Empty if it has none, or a faulty one.
Claim compile_claim(const Section& section);

/// Those that are written as calls.
Words statement_names();

/// Calls `visit` on each statement, those in `when` blocks included.
template <class Visit>
void for_each_statement(const Statements& statements, const Visit& visit) {
  for (const Statement& statement : statements) {
    visit(statement);
    for_each_statement(statement.body, visit);
  }
}

template <class Visit>
void for_each_statement(const Kind& kind, const Visit& visit) {
  for (const Rule& rule : kind.rules) for_each_statement(rule.body, visit);
  for (const Action& action : kind.actions) {
    for (const Statements* list : {&action.begin, &action.during, &action.finish}) {
      for_each_statement(*list, visit);
    }
  }
}

template <class Visit>
void for_each_statement(const World& world, const Visit& visit) {
  for_each_statement(world.start, visit);
  for_each_statement(world.founding, visit);
  for (const Rule& rule : world.rules) for_each_statement(rule.body, visit);
}

}  // namespace droves::loader
