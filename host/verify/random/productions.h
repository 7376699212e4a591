// The grammar of the expressions and statements in random scenarios, and the writers of their
// tables.
//
// Expressions are built in layers, so their size is bounded: a `$value` joins `$term`s, which join
// `$atom`s. Each scope adds what it may read to `$atom`. A `$test` is a condition, and `$likely`
// and `$rarely` are ones that mostly hold and mostly do not.
#pragma once

#include "host/verify/random/kind_specs.h"

namespace droves::grammar {

/// What can be read wherever a world is running, less its vars.
Grammar common_grammar(bool has_terrain);

/// Reads of an agent that depend on none of its slots.
Patterns built_in_values_of(const KindSpec& spec);
/// Those, and its place, genes and vars.
Patterns stored_values_of(const KindSpec& spec);
/// Those, and its derived values.
Patterns values_of(const KindSpec& spec);
/// Those, and what it reads through links: all that another agent can read.
Patterns reads_of(const KindSpec& spec);
/// What another agent can write or claim.
Patterns writable_values_of(const KindSpec& spec);

/// Adds the reads as `$symbol`, and makes that an `$atom` of this weight.
Grammar reading(Grammar grammar, const std::string& symbol, const Patterns& reads, int weight);

/// `$change` is a statement that a birth rule may hold, and `$changes` a list of them.
void add_changes(Grammar& grammar, const KindSpec& spec);
/// `$deed` is a statement of a rule or an action, and `$deeds` a list of them.
void add_agent_statements(Grammar& grammar, const KindSpec& spec, const KindSpecs& kinds);
/// The same for a world rule.
void add_world_statements(Grammar& grammar, const KindSpecs& kinds);

/// Any one of the patterns, as a pattern.
std::string any_of(const Patterns& patterns);

/// `world` has what can be read with no agent.
void write_kind(ScenarioWriter& writer, const Grammar& world, const KindSpec& spec,
                const KindSpecs& kinds);

/// The trait, the grid and the events. `world` has what can be read with no agent.
void write_shared_tables(ScenarioWriter& writer, const Grammar& world, const KindSpecs& kinds);
/// The files that kinds with a roster name, to end the text with.
std::string attach_rosters(Rng& rng, const KindSpecs& kinds);

}  // namespace droves::grammar
