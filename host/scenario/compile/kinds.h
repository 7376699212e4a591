// The passes that compile a kind of agent: its slots, vars and genes, its grid, and how it walks.
#pragma once

#include <vector>

#include "host/scenario/compile/context.h"
#include "host/scenario/compile/section.h"

namespace droves::loader {

/// Kinds are compiled in two passes, because one kind's expressions read another's values. This
/// first pass declares what they can read: DNA lengths, derived values and links.
void declare_kinds(Context& context);

/// The second pass. It also adds the kind's `start` agents to the world's start.
void compile_kind(Context& context, KindId id);

/// Returns the slots for x, y, heading, the genes and the vars.
std::vector<Slot> compile_slots(const Section& kind);

/// Sorts the slots so that each follows those that its start and bounds read, as nodes of this
/// form.
std::vector<uint32_t> start_order(Context& context, const std::vector<Slot>& slots, Form form);

/// Marks the params that the expression reads, directly or not, as ones that shape the state.
void mark_shaping_params(Model& model, ExprId expr);

/// Compiles the DNA's length and first letters, which expressions are checked against, but not its
/// mutation.
Dna compile_dna_shape(const Section& kind);

/// The table of a kind or, with none, of the world, in the scope of start values and bounds.
Section birth_section(Context& context, std::optional<KindId> owner);

Slot unbounded_slot(Context& context, std::string name, Slot::Role role, Formula start);
/// Appends the slots of the owner's genes and vars, and adds its bags to the model.
void compile_vars(Context& context, std::optional<KindId> owner, std::vector<Slot>& slots);
/// The most that a slot of this var can hold now, read on its owner. Any kind may ask at any time.
ExprId max_of(Context& context, std::optional<KindId> owner, const VarSymbol& var, uint32_t slot);

/// Gives each grid its size, and every kind a link to the cell under it. Call it after the kinds'
/// own links are declared.
void declare_grids(Context& context);
/// The index of a grid's link to the cell that is a step away, which is added on first use.
uint32_t link_to_neighbour(Kind& grid, KindId id, std::array<int32_t, 2> step);
/// The x and y of a cell's middle. `kind` is the grid's own table.
std::vector<Formula> place_cells(const Section& kind);
/// Adds the cells to the world's start, and reports any key that would move them or change their
/// number.
void spawn_cells(const Section& kind);

/// Compiles `occupies`. Call it after the kind's `limit` and its walking.
void compile_occupancy(const Section& section, KindId id);

/// `around(v)` and `around(v, n)`.
ExprId lower_around(const Lowering& lowering, const Syntax& call);
/// `step(GRID)` and `step(GRID, 8)`, as assignments to the agent's position.
std::optional<Statement> lower_step(const Lowering& lowering, const Syntax& call);
/// Reports an error if the kind is a grid. `verb` says what its cells never do.
bool refuse_cells(const Lowering& lowering, size_t offset, KindId kind, std::string_view verb);

/// Compiles the terrain's `blocked` and `pace`, which are the defaults of every kind.
void compile_walls(Context& context);
/// After the types of numbers are inferred: adds the tables of wide bodies, and lists the map's
/// inputs.
void finish_maps(Context& context);
/// After the kind's senses and adverts: `sight`, `cone` and `remembers`.
void compile_sight(const Section& kind, KindId id);

/// Applies `pace` to the kind's moves, and keeps its random start positions off blocked tiles. Call
/// it after the kind's slots and actions are compiled.
void compile_walking(const Section& section, KindId id);
/// The senses with `by = "walk"`.
std::vector<Sense*> senses_on_foot(const Section& section, Kind& kind);
/// Sets the `walk_reach` of each sense that an action walks to.
void note_walked_senses(Context& context, Kind& kind);

}  // namespace droves::loader
