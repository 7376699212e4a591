// `WorldState`: the state of one world in the form that all back ends share, as columns in order of
// id. The hash, snapshots and `compare` use only this, so they cannot depend on a back end.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "model/model.h"
#include "model/terrain.h"

namespace droves {

/// What sets one world apart from others of the same model.
struct Setup {
  uint64_t seed = 1;
  std::vector<double> params;  ///< Each as `as_given` leaves it.
  // These follow from the params.
  float width = 0;
  float height = 0;
  uint32_t day_length = 0;
  std::shared_ptr<const Ground> ground = {};  ///< Null unless the model has terrain.
};

struct Clock {
  uint32_t tick = 0;  ///< How many are complete, as with `day`.
  uint32_t day = 0;
  uint32_t since_dawn = 0;
  bool operator==(const Clock&) const = default;
};

/// How far the last chosen action has got. `Finished` lasts until the tick ends.
enum class Status : uint8_t { Idle, Chosen, Performing, Finished };
/// The status of an action that has just finished. It is `Idle` unless an expression could tell the
/// difference, which saves the pass that clears `Finished`.
Status status_at_finish(const Model& model);

/// Whether an agent takes a turn on this tick. One is sudden if it comes of being woken, or of a
/// fall in `every`.
enum class Turn : uint8_t { None, Due, Sudden };

/// One 32-bit value that every agent of a kind has. Zero is always what a newborn has, or what a
/// feature that is not in use leaves behind.
struct Field {
  enum class Role : uint8_t {
    Slot,     ///< Number `index`.
    SlotLow,  ///< Its low part, if its type is extended. So are the other roles that end in `Low`.
    Dna,      ///< Word `index`: sixteen letters of two bits, the first lowest.
    Age,
    Generation,
    Index,
    Moved,
    Skipped,  ///< The ticks that have passed without a turn, since its last.
    /// From Decide to Act, the ticks that its action has. After that, those left over for the next
    /// turn.
    Allowance,
    LastAction,  ///< The one that it ran on its last turn, if any.
    Resting,  ///< 0 if its birth or a write has woken it, so that it takes a turn on the next tick.
    Action,   ///< The last one chosen.
    Status,
    Performed,  ///< Ticks on which the running action has performed.
    Waited,     ///< Ticks in a row on which it has not, if it has `patience`.
    Lag,        ///< How far a crowd has held it back: see `pathfinding::kMostLag`.
    Headway,    ///< This and the next three are members of `pathfinding::Steering`.
    Detour,
    Velocity,  ///< Along axis `index`.
    Gait,
    ChosenTick,  ///< When it was chosen, if it has draws that are held from then.
    ChosenDay,
    Leader,      ///< The action that ranked first at that choice, unless the pick is "best".
    ReadyAt,     ///< The tick on which action `index` has cooled down.
    Begun,       ///< The action that has begun, and whose `undo` is to run unless it finishes.
    Seated,      ///< 1 while the running action holds one of its target's seats.
    QueuedAt,    ///< The tick on which it was first refused the seat that it waits for, plus 1.
    Refused,     ///< 1 if action `index` lost its last claim, or its last seat at a decision.
    Goal,        ///< The one that the running action was planned for, plus 1.
    Cursor,      ///< In tree node `index`: the current child, plus 1. 0 if not entered.
    TargetPart,  ///< Which part of its sense found the fixed target.
    Order,       ///< The action that it has been told to take up at the next Decide.
    Ordered,     ///< 1 while the running action is one that it was told to take up.
    Link,        ///< The low word of the `Reference` in link `index`.
    LinkHigh,
    Tally,  ///< Number `index`.
    TallyLow,
    Route,   ///< Word `index` of a `pathfinding::Route`.
    Memory,  ///< Of sense `index / kMemoryWords`.
    Conceived,
    MateGene,  ///< The mate's slot or DNA word `index`, as `conceive` copied it.
    MateDna,
    MateGeneLow,
    MateId,  ///< Word `index` of the mate's `Reference`. It is 0 unless lineage was watched then.
    Cell,    ///< The id of the cell that it occupies, plus 1. 0 in a newborn, or `kJumping`.
    Dead,
    HasTurn,  ///< A `Turn`.
    Free,
    SenseDistance,  ///< Of sense `index`, as is `SenseCount`.
    SenseCount,
    SenseSum,  ///< Number `index`.
    SenseSumLow,
  };
  enum class Type : uint8_t {
    Float,
    Whole,
    Action,  ///< An index into the kind's actions, plus 1; 0 is none.
    Status,
    Letters,
  };
  enum class Span : uint8_t {
    Lasting,   ///< Carried from tick to tick, saved and hashed.
    LastTick,  ///< Saved but not hashed: every tick recomputes it, or no result depends on it.
    MidTick,   ///< There only from Sense up to Commit, for `compare`.
  };

  std::string name;  ///< Unique in its kind, and stable: snapshots store it.
  Role role = Role::Slot;
  uint32_t index = 0;
  Type type = Type::Whole;
  Span span = Span::Lasting;
  uint32_t most = 0xffffffffU;  ///< Of a `Whole`.
};

/// In `Role::Cell`: it has given up its cell. Any other number past the last cell means the same.
inline constexpr uint32_t kJumping = 0xffffffffU;

/// Begins the name of a field that holds a low part.
inline constexpr std::string_view kLowPrefix = "self.low.";
/// For `Slot`, `Tally`, `MateGene` and `SenseSum`.
Field::Role low_role(Field::Role role);
/// Whether `conceive` sets it.
bool is_mate_field(Field::Role role);
/// Whether the Sense phase sets it from what a sense finds.
bool is_sense_field(Field::Role role);

/// The fields that this kind needs. This is the one list of them.
std::vector<Field> fields_of(const Model& model, const Kind& kind);
/// The index of a field in such a list, or the list's size if it is absent.
size_t field_for(const std::vector<Field>& fields, Field::Role role, uint32_t index = 0);
/// The indices in such a list of what a lineage records of a birth: the position, the generation,
/// the genes and the DNA.
std::vector<size_t> birth_fields(const Kind& kind, const std::vector<Field>& fields);

/// A reference to an agent is its id plus 1; 0 is nobody.
using Reference = uint64_t;

/// All the agents of one kind.
struct Population {
  uint64_t next_id = 0;
  uint64_t refused = 0;       ///< Births that `limit` has refused.
  std::vector<uint64_t> ids;  ///< Ascending.
  /// One for each of `fields_of`. Between ticks, the `MidTick` ones are empty.
  std::vector<std::vector<uint32_t>> columns;
  /// The running action's fixed or pursued target, of the kind that `TargetPart` of its sense looks
  /// at. Empty unless `holds_targets`.
  std::vector<Reference> targets;
  /// The agent that each sense found, from Sense up to Commit. At other times it is empty, as
  /// is the list of a sense that `picks` nobody.
  std::vector<std::vector<Reference>> hits;
};

/// Sets one agent's slot, with its low part if it has one.
void set_slot_in(const std::vector<Field>& fields, Population& agents, uint32_t slot, size_t row,
                 DoubleFloat value);
/// What one agent's stored link holds. `field` is that link's `Role::Link`.
Reference linked_in(const Population& agents, size_t field, size_t row);
/// The kind that each agent's fixed target, if it has one, is of.
class TargetKinds {
 public:
  TargetKinds(const Kind& kind, const std::vector<Field>& fields, const Population& agents);
  std::optional<KindId> operator[](size_t row) const;

 private:
  const Kind& kind_;
  std::span<const uint32_t> actions_;
  std::span<const uint32_t> parts_;
};

/// Empty if it is not alive.
std::optional<size_t> row_in(const Population& agents, uint64_t id);

/// Whether an agent of this kind can carry a target from one tick to the next.
bool holds_targets(const Model& model, const Kind& kind);

/// Gives one of `Model::tables` as it is now.
using TableReader = std::function<const Table&(uint32_t)>;

struct WorldState {
  Setup setup;
  Clock clock;
  std::vector<double> vars;
  std::vector<Population> kinds;
  /// For a state that lacks most of its agents, and so the cells that its map may read.
  TableReader borrowed_tables = {};
};

/// The revision of the simulation's rules. Two builds with the same revision take any state to the
/// same next state, bit for bit. Raise it once in each release that changes the result of any run.
/// A file that gives no revision has revision 1.
inline constexpr uint32_t kRulesRevision = 2;

}  // namespace droves
