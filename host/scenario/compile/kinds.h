// The passes that compile a kind of agent: its slots, vars and genes, its grid, and how it walks.
#pragma once

#include <vector>

#include "host/scenario/compile/context.h"
#include "host/scenario/compile/section.h"

namespace droves::loader {

/// Settles what a reader must know of each kind: its DNA's length, its derived values and its
/// links.
void declare_kinds(Context& context);

/// Also adds the kind's `start` agents to the world's start.
void compile_kind(Context& context, KindId id);

/// x, y, heading, the genes and the vars.
std::vector<Slot> compile_slots(const Section& kind);

/// Each slot after those that its start and bounds read, as nodes of this form.
std::vector<uint32_t> start_order(Context& context, const std::vector<Slot>& slots, Form form);

/// Marks the params that the expression reads, at any remove, as ones that shape the state.
void mark_shaping_params(Model& model, ExprId expr);

/// The length and the first letters, which expressions are checked against. Not the mutation.
Dna compile_dna_shape(const Section& kind);

/// The table of a kind or, with none, of the world, in the scope of start values and bounds.
Section birth_section(Context& context, std::optional<KindId> owner);

Slot unbounded_slot(Context& context, std::string name, Slot::Role role, Formula start);
/// Appends the slots of the owner's genes and vars, and adds its bags to the model.
void compile_vars(Context& context, std::optional<KindId> owner, std::vector<Slot>& slots);
/// The most that a slot of this var can hold now, read on its owner. Any kind may ask at any time.
ExprId max_of(Context& context, std::optional<KindId> owner, const VarSymbol& var, uint32_t slot);

/// Gives each grid its size, every kind a link to the cell under it, and cells links to those
/// around them. After the kinds' own links.
void declare_grids(Context& context);
/// The x and y of a cell's middle. `kind` is the grid's own table.
std::vector<Formula> place_cells(const Section& kind);
/// Adds the cells to the world's start, and reports what would move or number them.
void spawn_cells(const Section& kind);

/// `around(v)` and `around(v, 8)`.
ExprId lower_around(const Lowering& lowering, const Syntax& call);
/// Reports a kind that is a grid. `counter` is what its cells never do.
bool refuse_cells(const Lowering& lowering, size_t offset, KindId kind, std::string_view counter);

/// The terrain's own `blocked` and `pace`, which kinds have unless they give theirs.
void compile_walls(const Section& terrain);

/// After the kind's slots and actions. Slows its moves, and keeps a random place off the walls.
void compile_walking(const Section& section, KindId id);

}  // namespace droves::loader
