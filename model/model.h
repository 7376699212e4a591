// `Model`: a loaded and checked scenario, as plain data that never changes. Every back end runs
// from this.
//
// Kinds, params, world vars, genes, vars, senses, actions, derived values and metrics are each
// sorted by name, except that the vars and senses that the loader adds come last. Traits and
// adverts have been expanded. Defaults are filled in, so an expression is missing only where its
// type is optional.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/errors.h"
#include "model/expr.h"
#include "model/facts.h"
#include "model/look.h"

namespace droves {

using KindId = uint32_t;
using SiteId = uint32_t;
/// What earlier versions of the scenario called a thing. Only an update reads these.
using FormerNames = std::vector<std::string>;

/// A location in the scenario that a run can warn about.
struct Site {
  Location location;
  std::string key;   ///< Such as "kinds.hare.actions.flee.speed".
  std::string text;  ///< The expression or statement as written.
};

/// An expression whose value is checked, because it is stored or used as a score or a step. NaN or
/// infinity raises a warning at `site`; a write is then skipped, and any other use gets 0. A
/// formula marked "may be inf" lets infinity through. Conditions and bounds are plain `ExprId`s,
/// and are never checked.
struct Formula {
  ExprId expr = kNoExpr;
  SiteId site = 0;
};

/// What is known of a number on every run. The loader infers it: see model/precision.h.
struct NumberType {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool whole = false;
  bool inexact = false;   ///< It depends on a random number or a position, so is rounded anyway.
  bool extended = false;  ///< It has a low part: see model/extended.h.

  constexpr double size() const { return std::max(-least, most); }
  /// Whether a low part would always be 0.
  constexpr bool fits_float() const {
    return size() < kExtendedFrom || (whole && size() <= kLastWholeFloat);
  }
  bool operator==(const NumberType&) const = default;
};

struct Param {
  std::string name;
  std::string help;
  Location location;
  ExprId value = kNoExpr;  ///< Reads other params alone, as do `min` and `max`.
  ExprId min = kNoExpr;    ///< -inf when not declared.
  ExprId max = kNoExpr;
  bool shapes_state = false;  ///< A DNA length, a grid or the terrain reads it, so another value
                              ///< needs another model.
  NumberType type = {};
  FormerNames was = {};
};

/// An enumeration. A label's value is its index in the list.
struct LabelList {
  std::string name;
  std::vector<std::string> labels;
  std::map<std::string, FormerNames> was = {};  ///< By label.
};
using ListId = std::optional<uint32_t>;  ///< Empty for a plain number.

enum class Reducer : uint8_t { Count, Sum, Mean, Deviation, Lowest, Highest, Quantile };
inline constexpr size_t kReducerCount = 7;

struct Aggregate {
  /// `value` and `condition` are read on each agent of the kind, as `Who::Self`. They may hold
  /// aggregates that come earlier in the model's list.
  struct Members {
    KindId kind = 0;
    Formula value;  ///< 1 for `Count`. All have one site.
    ExprId condition = kNoExpr;
  };

  Reducer reducer = Reducer::Count;
  std::vector<Members> members;  ///< Several, for a trait.
  ExprId share = kNoExpr;        ///< For `Quantile`. Reads params alone.
};

/// Marks a var as a need, for reports and the viewer. It does not affect the run.
struct Need {
  ExprId threshold = kNoExpr;
  bool unmet_above = true;
};

/// One number of an agent, or one float64 of the world.
struct Slot {
  enum class Role : uint8_t { X, Y, Heading, Gene, Var };

  std::string name;
  Role role = Role::Var;
  Formula start;         ///< For x and y, the kind's `place`.
  ExprId min = kNoExpr;  ///< -inf when not declared. Bounds are read on the slot's owner.
  ExprId max = kNoExpr;
  SiteId site = 0;  ///< Warned of when a bound cuts a sum of writes by others.
  Formula chance;   ///< Genes only, like `step`. Both are read on the parent.
  Formula step;
  bool is_normal = false;  ///< `step` is the standard deviation of a normal mutation.
  ListId list = {};
  std::optional<Need> need = {};
  std::optional<uint32_t> bag = {};  ///< Into its kind's bags.
  NumberType type = {};
  std::vector<uint32_t> per = {};  ///< The list of each label that its name has in brackets.
  FormerNames was = {};            ///< Of its name without those.
  /// In place of `start`, for those who are alive when an update adds the slot.
  std::optional<Formula> updated = {};
};

/// An inventory: consecutive vars that share a number of slots. Their `max`es allow for that.
struct Bag {
  std::string name;
  uint32_t first = 0;
  ExprId slots = kNoExpr;
  std::vector<ExprId> stacks;  ///< For each good. They read params alone.
};

/// A lasting reference to another agent, which is emptied when that agent dies. A link to a trait
/// has one `Link`, called a part, for each kind. They are named "LINK.KIND", and at most one of
/// them holds anybody.
struct Link {
  enum class Type : uint8_t {
    Plain,
    Limited,
    Mutual,  ///< Of its own kind.
    Cell,    ///< Not stored: the cell of a grid that is `step` from the one under the agent.
  };

  std::string name;
  KindId of = 0;
  Type type = Type::Plain;
  ExprId limit = kNoExpr;  ///< Read on the agent that is pointed at.
  std::array<int32_t, 2> step = {};
  uint32_t part = 0;
  uint32_t parts = 1;
  bool is_hidden = false;  ///< The loader added it, for an action's `undo` or a kind's `expose`.
  std::string exposed_as = {};  ///< The name of the column in which a game reads a hidden one.
  FormerNames was = {};         ///< Of its `declared_name`.

  bool is_stored() const { return type != Type::Cell; }
  /// As the scenario writes it.
  std::string_view declared_name() const {
    return std::string_view(name).substr(0, parts == 1 ? name.size() : name.find('.'));
  }
};

/// A sum over the agents that link to an agent. It is recomputed at the end of each commit.
struct Tally {
  struct Members {
    KindId kind = 0;
    uint32_t link = 0;
    std::optional<Formula> value =
        {};  ///< Read on each, as `Who::Self`. Without it they are counted.
  };

  std::string name;
  std::vector<Members> members;
  NumberType type = {};
};

inline constexpr uint32_t kX = 0;
inline constexpr uint32_t kY = 1;
inline constexpr uint32_t kHeading = 2;

enum class Assignment : uint8_t { Set, Add, Subtract, Multiply };

/// `NAME = e` in `spawn` and `breed`. A slot is named at most once.
struct Argument {
  uint32_t slot = 0;  ///< Of the child's kind.
  Formula value;      ///< Read on the caller.
};

/// The ways to reach an agent of one kind, of which at most one leads to anybody. Empty for `none`.
using Linked = std::vector<Subject>;

struct LinkArgument {
  uint32_t link = 0;
  Linked to;
};

struct Statement {
  enum class Type : uint8_t {
    Assign,      ///< Own slot `index`; in a world rule, world var `index`.
    WriteAgent,  ///< The var in slot `index` of `whom`, if that is anybody. Not `Multiply`.
    WriteWorld,  ///< World var `index`, by an agent. Not `Multiply`.
    SetLink,    ///< Own `links`, all at once. Only a claim points any but a `Plain` one at anybody.
    WriteLink,  ///< The same for plain links of `whom`.
    Die,        ///< Of the model's cause `index`, as is `Kill`.
    Kill,
    Conceive,  ///< With `to`.
    Breed,     ///< `value` children.
    Spawn,     ///< `value` agents of kind `index`.
    ShiftDna,  ///< Letter `letter`, by `value`.
    EndDay,
    Jump,  ///< Gives up its cell, for a random empty one at the commit.
    Emit,  ///< The model's emitted event `index`, with `value` and one of `others`.
    When,  ///< `body`, if `condition` holds.
  };
  static constexpr size_t kTypeCount = 15;

  Type type = Type::When;
  Assignment assignment = Assignment::Set;
  uint32_t index = 0;
  Formula value = {};
  /// If there is a `which`, it picks one of `span` vars from `index` on, `stride` apart, or none.
  ExprId which = kNoExpr;
  uint32_t span = 1;
  uint32_t stride = 1;
  Subject whom = {};
  KindId whose = 0;  ///< The kind of `whom` or of `to`.
  Linked to = {};
  uint32_t part = 0;         ///< In a claim: which of its writes this is.
  bool from_roster = false;  ///< For `Spawn`.
  /// For a `When` that always holds and has only `Assign`s: every value is worked out before any
  /// is stored.
  bool is_simultaneous = false;
  bool is_diffusion = false;  ///< For an `Assign` that adds what flows in from a cell's neighbours.
  Formula letter = {};
  ExprId condition = kNoExpr;
  std::vector<Argument> arguments = {};
  std::vector<LinkArgument> links = {};
  std::vector<Statement> body = {};
  std::vector<Subject> others = {};  ///< One for each kind that the other agent can be.

  uint32_t slot_at(uint32_t nth) const { return index + nth * stride; }
  bool may_write(uint32_t slot) const {
    return slot >= index && (slot - index) % stride == 0 && (slot - index) / stride < span;
  }
  /// Whether the two, which write to one owner, can pick the same var.
  bool overlaps(const Statement& other) const;
};
using Statements = std::vector<Statement>;

/// Writes that are granted only if all of them fit. Each is a `WriteAgent` or `WriteWorld` that
/// adds or subtracts, or a `SetLink` that points link `index` at `to`. They are in order of `part`.
/// A part has a statement for each kind that its agent can be, so at most one of those applies.
using Claim = Statements;

enum class Moment : uint8_t { Dawn, Tick, Dusk, Birth, Death };

struct Rule {
  std::string name;  ///< Empty if it has none.
  Moment on = Moment::Tick;
  Formula every;
  ExprId when = kNoExpr;
  Claim claim;  ///< Only in a kind's rules, and not at birth or death.
  Statements body;
};

/// One of the model's tables, which may differ from agent to agent.
struct TableChoice {
  std::vector<uint32_t> tables;
  ExprId which = kNoExpr;  ///< Read on the agent, if there are several. Past the end is the last.

  bool operator==(const TableChoice&) const = default;
};

/// A neighbour query. Its `when` and `within` may read senses of an earlier `round`. A sense that
/// looks at a trait has one `Sense`, called a part, for each kind. Only the part with the best hit
/// keeps it, and the first part holds its distance.
struct Sense {
  std::string name;
  KindId of = 0;
  ExprId when = kNoExpr;
  Formula within;  ///< May be inf.
  /// How far it searches, if not just `within`: to the corner of a square, or with room for
  /// rounding.
  ExprId reach = kNoExpr;
  ExprId where = kNoExpr;
  std::optional<Formula> best;
  bool counted = false;   ///< Some expression reads its `count`.
  bool measured = false;  ///< Likewise its `distance`, which is read on the first part.
  bool picks = true;      ///< False if only its count and sums are read, so it need find nobody.
  uint32_t round = 0;
  uint32_t parts = 1;  ///< In the first part, the number of parts. It is 0 in the others.
  std::optional<Linked> link = {};  ///< If so, it finds this agent, and has no expressions.
  // Some of the terms of `where`. Each may be missing.
  ExprId in_square = kNoExpr;
  ExprId in_cone = kNoExpr;
  ExprId in_sight = kNoExpr;
  ExprId cone = kNoExpr;                  ///< The whole angle, for the viewer.
  std::optional<Formula> remembers = {};  ///< For so many ticks. May be inf.
  /// If its kind walks to what it finds and has walls, it skips those who are further than this
  /// from the observer's region. It may read `other`.
  ExprId walk_reach = kNoExpr;
  /// If given, it skips those to whom there is no path, and the quickest to reach has the best
  /// score.
  std::optional<TableChoice> on_foot = {};
};

/// A sum over all the agents that pass a sense's filter.
struct SenseSum {
  uint32_t sense = 0;
  Formula value;
  NumberType type = {};
};

enum class Move : uint8_t { Stay, To, Away, Wander };

/// When an action takes one of its target's seats.
enum class Seat : uint8_t { None, Arrival, Decision };

struct Action {
  std::string name;
  std::optional<uint32_t> target;  ///< A sense's first part. `To` and `Away` have this or `to`.
  std::optional<std::array<Formula, 2>> to;
  ExprId when = kNoExpr;
  ExprId keep = kNoExpr;
  Move move = Move::Stay;
  Formula speed;
  Formula reach;
  Formula lasts;  ///< May be inf, as may `patience` and `cooldown`.
  ExprId until = kNoExpr;
  std::optional<Formula> patience;
  std::optional<Formula> cooldown;
  Seat seat = Seat::None;  ///< Only with a target.
  Claim claim;             ///< See `claims_to_begin`.
  /// Whether its claim, and a seat that it takes at the decision, could be had now. Once either has
  /// been refused, it is chosen only while this holds. May be missing.
  ExprId fits = kNoExpr;
  Statements begin;
  Statements during;
  Statements finish;  ///< `do`.
  Statements undo;    ///< It reads no sense, and reaches the target through a hidden link.
  std::vector<Formula> considerations;
  Formula weight;
  Formula bucket;
  Statements on_turn;        ///< The loader's own, for each turn on which it runs, in reach or not.
  bool is_external = false;  ///< It performs until a game sets its kind's `kExternalResult`.
  FormerNames was;
};

/// The var that the loader adds to a kind with an external action, and its values.
inline constexpr std::string_view kExternalResult = "external_result";
/// A game that finishes the action sets `Finishing`, which becomes `Finished` on the agent's next
/// turn. On that turn it takes no order and does not think, so that nothing interrupts the finish.
enum class ExternalResult : uint8_t { Pending, Finished, Failed, Finishing };

/// A node of a behaviour tree. A node that the file uses several times is repeated for each use.
struct TreeNode {
  struct Child {
    bool is_node = false;
    uint32_t index = 0;  ///< Into the brain's nodes, or the kind's actions.
  };

  std::string name;
  std::string path;  ///< Such as "live/morning". Unique in its tree.
  bool is_sequence = false;
  bool resumes = false;
  ExprId when = kNoExpr;
  ExprId keep = kNoExpr;
  std::vector<Child> children;  ///< Never empty.
};

struct Fact {
  std::string name;
  ExprId expr = kNoExpr;
};

/// An action, as the GOAP planner sees it.
struct PlanStep {
  uint32_t action = 0;
  Facts needs;
  Facts gives;
  Formula cost;  ///< May read `travel`, and a target that was not found.
};

struct Goal {
  std::string name;
  Facts want;
  Formula priority;
  uint32_t steps = 0;  ///< A bit for each step that can contribute to the goal.
};

/// How a kind chooses actions: by utility scores, a GOAP planner or a behaviour tree. Only the
/// members for its type are in use, and the other lists are empty.
struct Brain {
  enum class Type : uint8_t { Utility, Goap, Tree };
  enum class Pick : uint8_t { Best, Top, Within };

  Type type = Type::Utility;
  Formula rethink;

  Formula inertia;
  Pick pick = Pick::Best;
  Formula pick_amount;  ///< For `Top` and `Within`.
  bool weighted = false;
  bool compensate = true;

  std::vector<TreeNode> nodes;  ///< The root first, and each node before its children.

  std::vector<Fact> facts;
  std::vector<PlanStep> steps;  ///< In the order of their actions.
  std::vector<Goal> goals;
  Formula depth;
  bool reads_travel = false;          ///< Some step's cost does.
  std::optional<SiteId> search_site;  ///< Warned of when a search is cut short.
};

struct Dna {
  std::vector<uint8_t> start;  ///< The starting letters, each 0..3. Empty if the kind has no DNA.
  Formula mutation;            ///< Read on the parent.
  Formula length;              ///< Reads params alone. It gave `start` its size.
  bool is_random = false;      ///< An agent that inherits none draws its letters instead.
};

struct Derived {
  std::string name;
  ExprId expr = kNoExpr;
  ListId list = {};
};

/// The shape of a kind whose agents are the cells of a grid, numbered row by row. These read only
/// params.
struct Lattice {
  ExprId side = kNoExpr;
  ExprId columns = kNoExpr;
  ExprId rows = kNoExpr;
};

/// The starting agents (founders) that a file lists. Each list is empty, or has a value for every
/// row.
struct Roster {
  uint32_t rows = 0;
  std::map<uint32_t, std::vector<double>> slots;  ///< NaN leaves the start value.
  std::vector<uint32_t> ages;
  std::vector<uint32_t> generations;
  std::vector<std::vector<uint32_t>> dna;  ///< By word.
  /// By link: 1 more than the `index` of the founder that it holds, or 0 for a blank cell.
  std::map<uint32_t, std::vector<uint32_t>> links;
};

/// The navigation tables of a kind that walks on a map with walls or a pace.
struct Navigation {
  TableChoice ground;  ///< Where its centre may stand.
  TableChoice paths;   ///< Where its whole body fits.
  bool has_pace = false;
  bool has_opaque = false;
  bool is_dynamic = false;
};

struct Kind {
  std::string name;
  std::optional<Formula> limit;  ///< Read on the world, with no aggregates. May be inf.
  /// Its level of detail: an agent takes a turn once in so many ticks. May be inf. Its speeds and
  /// `turn` allow for the ticks since the last.
  std::optional<Formula> every;
  Formula turn;
  Formula seats;  ///< Evaluated as each tick's Sense begins. May be inf.
  std::optional<Formula> radius;
  std::optional<Formula> layer;   ///< Missing if it is 0, or if the kind has no radius.
  std::optional<Navigation> nav;  ///< Its speeds include any `pace` that is the same on all tiles.
  bool offers_seats = false;      ///< Some action takes one, or some expression reads its `free`.
  std::vector<Slot> slots;        ///< x, y, heading, the genes, then the vars.
  /// Every slot once, each after those that its `start`, `min` and `max` read.
  std::vector<uint32_t> birth_order;
  uint32_t placed_after = 0;  ///< So many of those are set before a newborn leaves a blocked tile.
  std::vector<Bag> bags;
  std::vector<Link> links;
  std::vector<Tally> tallies;
  std::optional<Lattice> grid;
  std::optional<KindId> occupies;  ///< The grid in which each of its agents has a cell to itself.
  Roster roster;
  Dna dna;
  std::vector<Derived> derived;  ///< Only those that need no sense, `other` or target.
  std::vector<Sense> senses;
  std::vector<SenseSum> sums;
  std::vector<Action> actions;
  Brain brain;
  std::vector<Rule> rules;
  Look look;
  bool reads_moved = false;  ///< Some expression reads the `moved` of this kind.
  bool conceives = false;
  bool steers = false;  ///< One of its statements assigns its `heading`, after birth.
  std::optional<uint32_t> external_result;  ///< The slot, if one of its actions is external.
  FormerNames was;
};

struct World {
  ExprId width = kNoExpr;  ///< Reads params alone, as do `height`, `day_length` and `ground`.
  ExprId height = kNoExpr;
  ExprId day_length = kNoExpr;
  SiteId size_site = 0;  ///< Where to point if the params give a bad size, or a bad day.
  SiteId day_site = 0;
  bool wraps = false;
  std::array<ExprId, 3> ground = {kNoExpr, kNoExpr, kNoExpr};
  ExprId light = kNoExpr;  ///< 0..1, as is `rain`. They are only drawn, and hold no aggregates.
  ExprId rain = kNoExpr;
  std::vector<Slot> vars;  ///< Their bounds hold no aggregates.
  /// Begins a run: sets each var to its start, then spawns the cells of grids. After a commit,
  /// `founding` spawns each other kind's `start` agents.
  Statements start;
  Statements founding;
  std::vector<Rule> rules;
};

struct Event {
  /// What it does to the agents of one kind.
  struct Call {
    KindId kind = 0;
    ExprId where = kNoExpr;
    Statements body = {};
    std::optional<uint32_t> order = {};  ///< An action.
  };

  std::string name;
  uint32_t var = 0;     ///< The world's, which `body` sets and which keeps `at` from holding again.
  ExprId at = kNoExpr;  ///< Read on the world, as are `body` and `count`.
  Statements body;
  std::optional<Formula> count;  ///< May be inf.
  std::vector<Call> calls;
};

/// Says how the host fills one of each world's terrain tables. An engine treats them all alike.
struct TableSource {
  enum class Type : uint8_t {
    Layer,   ///< Number `index`, for each tile.
    Values,  ///< Of `condition`, for each tile.
    // These three are in the format of model/pathfinding/nav_table.h.
    NavGrid,   ///< `condition` holds on the blocked tiles.
    WideGrid,  ///< Table `index`, for a body whose radius is `condition`, which reads params alone.
    Sight,     ///< Only `opaque`.
    // Lists of tiles.
    Where,  ///< Those that meet `condition`.
    Starts,
    Rings,  ///< The terrain's rings number `index`.
  };

  Type type = Type::Layer;
  uint32_t index = 0;
  /// These expressions are read on a tile. The cell of grid `k` under it is the subject `Target`,
  /// of kind `k`. Each may be missing.
  ExprId condition = kNoExpr;
  SiteId site = 0;
  ExprId pace = kNoExpr;
  ExprId opaque = kNoExpr;
  bool is_dynamic = false;  ///< It reads cells or the world's vars: see model/dynamic_map.h.
};

/// What the dynamic tables read.
struct MapInputs {
  std::vector<uint32_t> vars;
  std::vector<std::pair<KindId, uint32_t>> cells;  ///< A grid and a slot.

  bool is_empty() const { return vars.empty() && cells.empty(); }
};

struct TerrainSource;  // Only the host reads it.

struct Metric {
  std::string name;
  Formula value;
};

struct Model {
  std::string name;
  std::string about;
  ExprPool exprs;
  std::vector<Site> sites;
  std::vector<Aggregate> aggregates;
  std::vector<Param> params;
  World world;
  std::vector<Kind> kinds;
  std::vector<Metric> metrics;
  std::shared_ptr<const TerrainSource> terrain;  ///< Null if it has none.
  std::vector<TableSource> tables;               ///< Each after those that it reads.
  uint32_t tile_columns = 0;
  uint32_t tile_rows = 0;
  MapInputs map_inputs;
  std::vector<LabelList> lists;
  std::vector<Event> events;
  std::vector<std::string> causes;  ///< Of death. Of several on one tick, the first here counts.
  std::vector<std::string> emits;   ///< The names that `emit` is given.
  /// Every kind's tallies, each after those that it reads.
  std::vector<std::pair<KindId, uint32_t>> tallies;
};

/// The parts of the sense that supplies the action's target. Empty if it has no target.
std::span<const Sense> target_senses(const Kind& kind, const Action& action);
/// The kind of a subject, given that of the current agent, and of `other` if there is one.
KindId kind_of(const Model& model, KindId self, KindId other, Subject subject);
/// How many rounds its senses take.
uint32_t sense_rounds(const Kind& kind);
bool has_rules(const Model& model, Moment moment);
bool has_links(const Kind& kind, Link::Type type);
/// The indices of all the parts of a link, given that of any one.
std::vector<uint32_t> link_parts(const Kind& kind, uint32_t link);
/// How many cells a grid has with these params.
uint64_t cells_of(const Model& model, const Lattice& grid, std::span<const double> params);

/// Whether some action of the kind moves, and whether one goes to a goal.
bool walks(const Kind& kind);
bool goes_to_goals(const Kind& kind);
/// Whether it walks, and must avoid walls or other agents.
bool uses_pathfinding(const Kind& kind);
/// Whether the action's goal point needs extended precision, as in a world that is very large for
/// its steps. A kind that `uses_pathfinding` goes to the nearest float32 instead.
bool has_extended_point(const Kind& kind, const Action& action);
/// Whether the action goes to a target that can walk, and so may need a second step to catch up.
bool chases(const Model& model, const Kind& kind, const Action& action);
/// Whether the agent turns to the action's target or point even when it takes no step. One that
/// stays does so unless its kind's own statements steer it.
bool faces_goal(const Kind& kind, const Action& action);
/// Whether the action's `do` kills its target.
bool kills(const Action& action);
/// Whether it has a claim that is settled when it first performs, or one that is when it finishes.
bool claims_to_begin(const Action& action);
bool claims_to_finish(const Action& action);
/// Whether its claim and its kill win or lose together.
bool claims_to_kill(const Action& action);
/// How many writes a claim makes.
uint32_t claim_parts(const Claim& claim);
/// Whether some claim has several writes, or goes with a kill.
bool has_joint_claims(const Model& model);
bool has_undo(const Kind& kind);
bool goes_to_target(const Action& action);
/// Whether the action holds on to one target once it performs.
bool fixes_target(const Action& action);
/// Whether the action can still be running after a tick on which it performed.
bool can_last(const Model& model, const Action& action);
/// Whether the action can carry a fixed target from one tick to the next.
bool keeps_target(const Model& model, const Action& action);
/// Whether a walker on its way to the action's target keeps it through a detour.
bool pursues(const Kind& kind, const Action& action);
/// Whether either `keeps_target` or `pursues`.
bool stores_target(const Model& model, const Kind& kind, const Action& action);
/// The terms of a sense's filter that a pursued target must still pass, however far off it is.
std::vector<ExprId> terms_for_pursuit(const ExprPool& exprs, const Sense& sense);
/// Whether any of the kind's actions takes a seat in this way.
bool takes_seats(const Kind& kind, Seat when);
bool takes_seats(const Kind& kind);
/// Whether `to`, `lasts` or `patience` has a random call, for which the tick of the choice is kept.
bool draws_at_choice(const Model& model, const Action& action);

}  // namespace droves
