// Every key of the scenario language, table by table, with its type and a short description. The
// loader takes its allowed keys and choices from here, `droves schema` makes the JSON Schema from
// it, and a test checks that the docs mention each key.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "host/scenario/key_types.h"
#include "host/terrain/generator.h"
#include "model/terrain.h"

namespace droves::keys {

// The words of each choice are in the order of the enum that the loader makes of it.
inline constexpr auto kEdges = std::to_array<std::string_view>({"wall", "wrap"});
inline constexpr auto kWorldMoments = std::to_array<std::string_view>({"dawn", "tick", "dusk"});
inline constexpr auto kMoments =
    std::to_array<std::string_view>({"dawn", "tick", "dusk", "birth", "death"});
inline constexpr auto kPlaces = std::to_array<std::string_view>({"random", "edge", "starts"});
inline constexpr auto kRanges = std::to_array<std::string_view>({"circle", "square"});
inline constexpr auto kNearness = std::to_array<std::string_view>({"air", "walk"});
inline constexpr auto kShapes =
    std::to_array<std::string_view>({"disc", "square", "triangle", "diamond"});
inline constexpr auto kFacings = std::to_array<std::string_view>({"front", "left", "right", "up"});
inline constexpr auto kMoves = std::to_array<std::string_view>({"stay", "to", "away", "wander"});
inline constexpr auto kSeats = std::to_array<std::string_view>({"arrival", "decision"});
inline constexpr auto kBrainTypes = std::to_array<std::string_view>({"utility", "goap", "tree"});
inline constexpr auto kPicks = std::to_array<std::string_view>({"best"});

inline constexpr Key kWas = {"was", kTexts,
                             "Its earlier names, so that an update keeps what it holds"};
inline constexpr Key kUpdated = {
    "updated", kByLabel, "In place of `start`, in a running world to which an update adds it"};

/// A label that is written as a table.
inline constexpr auto kLabel = std::to_array<Key>({{"name", kText, "The label"}, kWas});

inline constexpr auto kParam = std::to_array<Key>({
    {"value", kExpression, "What it is unless --set changes it. It may read other params"},
    {"min", kExpression, "A lower value is an error"},
    {"max", kExpression, "A higher value is an error"},
    {"help", kText, "What it means"},
    kWas,
});

/// A statement that is written as a table.
inline constexpr auto kBlock = std::to_array<Key>({
    {"when", kExpression, "The block runs only if this holds"},
    {"do", kStatements, "Statements"},
});

constexpr auto rule_keys(std::span<const std::string_view> moments) {
  return std::to_array<Key>({
      {"name", kText, "Keeps the rule's draws the same when its text is edited"},
      {"on", choice(moments), "When it runs. Default: tick"},
      {"every", kExpression,
       "It runs only when the tick, or for dawn and dusk the day, is a multiple of this"},
      {"when", kExpression, "A condition"},
      {"claim", kTexts, "Writes that must all be granted for `do` to run"},
      {"do", kStatements, "Statements"},
      {"replaces",
       {Form::Index},
       "In `more_rules`: the place of the inherited rule that it replaces, counting from 0"},
  });
}
inline constexpr auto kWorldRule = rule_keys(kWorldMoments);
inline constexpr auto kRule = rule_keys(kMoments);

inline constexpr auto kWorldVar = std::to_array<Key>({
    {"start", kByLabel, "Its first value. Default: 0"},
    {"min", kByLabel, "Applied whenever it is written"},
    {"max", kByLabel, "Applied whenever it is written"},
    {"label", kText, "It holds a label of this list"},
    {"per", kTexts, "It has one number for each label of this list, or of these two lists"},
    kWas,
    kUpdated,
});

inline constexpr auto kWorldLook = std::to_array<Key>({
    {"light", kExpression, "From 0 to 1. Default: 1"},
    {"rain", kExpression, "From 0 to 1. Default: 0"},
});

inline constexpr auto kWorld = std::to_array<Key>({
    {"size", {Form::Size}, "[width, height], or one number for a square. Default: 100"},
    {"edges", choice(kEdges), "Walls, or opposite edges joined. Default: wall"},
    {"day", kExpression, "Ticks in a day. Default: 100"},
    {"ground", kColor, "The ground's colour: \"#rrggbb\", or [red, green, blue] from 0 to 255"},
    {"vars", named(table_or_expression(kWorldVar)), "Values shared by everyone"},
    {"rules", list_of(table(kWorldRule)), "Rules that run once for the whole world"},
    {"more_rules", list_of(table(kWorldRule)),
     "Rules that follow the inherited ones. One with the name of an inherited rule replaces it"},
    {"look", table(kWorldLook), "For drawing only"},
});

inline constexpr auto kGenerate = std::to_array<Key>({
    {"layout", choice(terrain::kLayoutNames), "Default: continent"},
    {"players", kExpression, "How many starts, from 1 to 16. Default: 1"},
    {"land", kExpression, "The players' share of the map, from 0.1 to 0.8"},
    {"roughness", kExpression, "From 0 to 1. Default: 0.5"},
    {"ranges", kExpression, "How many ranges of mountains. Default: 3"},
    {"rivers", kExpression, "How many. Default: 5"},
    {"lakes", kExpression, "How many. Default: 2"},
    {"ponds", kExpression, "Small lakes by each start. Default: 1"},
    {"islets", kExpression, "Islands that belong to nobody. Default: 4"},
    {"forest", kExpression, "Its share of the lowland. Default: 0.3"},
    {"desert", kExpression, "Its share of the lowland. Default: 0.1"},
    {"patches", kExpression,
     "About how many wet and dry regions there are from side to side. Default: 6"},
});

inline constexpr auto kLegend = [] {
  std::array<Key, kBiomeNames.size()> keys;
  for (size_t i = 0; i < keys.size(); ++i)
    keys[i] = {kBiomeNames[i], kColor, "The colour that stands for it"};
  return keys;
}();

inline constexpr auto kRoad = std::to_array<Key>({
    {"points", {Form::Polygon}, "The places that pull on its spline, each [x, y]"},
    {"width", kExpression, "Default: a 25th of the world's shorter side"},
});

/// A symbol may also have keys of its own.
inline constexpr auto kSymbol = std::to_array<Key>({
    {"biome", choice(kBiomeNames), "Default: meadow"},
    {"color", kColor, "Default: its biome's"},
    {"height", kExpression, "From 0 to 1. Default: 0"},
});

inline constexpr auto kTerrain = std::to_array<Key>({
    {"generate", table(kGenerate), "Make the map from the seed"},
    {"tile", kExpression, "The side of a tile"},
    {"seed", kExpression, "Gives every run the same map"},
    {"height", kText, "A PNG file, in which black is 0 and white is 1"},
    {"colors", kText, "A PNG file with the colour of each tile"},
    {"sea", kExpression, "Heights below this are sea. Default: 0.2"},
    {"legend", table(kLegend),
     "A tile has the biome whose colour is nearest to its own. A blend goes to a biome beside it"},
    {"starts", list_of(kPair), "Up to 16 places, each [x, y]"},
    {"blocked", kExpression, "Walkers never stand on a tile where this holds"},
    {"pace", kExpression, "Multiplies a walker's speed on a tile. Default: 1"},
    {"opaque", kExpression,
     "A tile where this holds stops sight and reach. Default: blocked, and not water"},
    {"map", kText, "A map from Tiled (.tmx or .tmj) or a project from LDtk (.ldtk)"},
    {"level", kText, "The name of a level in the LDtk project. Default: the first"},
    {"road", table(kRoad), "A closed road on level ground"},
    {"rows", list_of(kText), "The map from the top, with a symbol for each tile"},
    {"symbols",
     {Form::Symbols, kSymbol},
     "What each character in the rows stands for. Any other key is a value to read as ground.NAME"},
});

inline constexpr auto kStart = std::to_array<Key>({
    {"file", kText, "A CSV file with a row for each agent, relative to this file"},
});

inline constexpr auto kPlaceWhere = std::to_array<Key>({
    {"where", kExpression, "Anywhere on the tiles whose middles meet this condition"},
});

inline constexpr auto kPlaceRings = std::to_array<Key>({
    {"rings", {Form::Expressions}, "How many spots there are in each ring round each start"},
    {"width", kExpression, "Of a ring, on foot"},
});

inline constexpr auto kLook = std::to_array<Key>({
    {"shape", choice(kShapes), "Default: disc"},
    {"size", kExpression, "Default: 1"},
    {"color", kColor, "\"#rrggbb\", or [red, green, blue] from 0 to 255"},
    {"icon", kTexts, "A name from `droves icons`, an emoji, or a list of them"},
    {"image", kTexts, "A PNG file, or a list of them"},
    {"frame", kExpression, "Which of the icons or images to draw, counting from 0"},
    {"facing", choice(kFacings), "Which way the icon or image points. Default: left or right"},
    {"tint", kBoolean, "Whether the icon or image takes the colour. Default: if one is given"},
});

inline constexpr auto kNeed = std::to_array<Key>({
    {"above", kByLabel, "It is unmet above this"},
    {"below", kByLabel, "It is unmet below this"},
});

inline constexpr auto kVar =
    join(kWorldVar, std::to_array<Key>({
                        {"slots", kExpression, "It is a bag, whose goods share this many slots"},
                        {"stack", kByLabel, "How much of a good fills one slot. Default: 1"},
                        {"need", table(kNeed), "Past this threshold it is an unmet need"},
                    }));

inline constexpr auto kGene = std::to_array<Key>({
    {"start", kByLabel, "What started and spawned agents get"},
    {"chance", kByLabel, "The probability that a child's differs. Default: 0"},
    {"step", kByLabel, "By how much, up or down. Default: 0"},
    {"spread", kByLabel, "In place of `step`: the standard deviation of a normal mutation"},
    {"min", kByLabel, "Applied after a mutation"},
    {"max", kByLabel, "Applied after a mutation"},
    {"label", kText, "It holds a label of this list"},
    {"per", kTexts, "It has one number for each label of this list, or of these two lists"},
    kWas,
    kUpdated,
});

inline constexpr auto kDerived = std::to_array<Key>({
    {"per", kTexts, "It has one number for each label of this list, or of these two lists"},
    {"is", kByLabel, "Its formula, or one for each label"},
});

inline constexpr auto kFunction = std::to_array<Key>({
    {"of", kTexts, "The names of its arguments"},
    {"is", kExpression, "Its formula, which can also read whatever its caller can"},
});

inline constexpr auto kDna = std::to_array<Key>({
    {"length", kExpression, "Default: the length of `start`"},
    {"start", kText, "The first letters, and the rest are A. Or random"},
    {"mutation", kExpression, "The probability that each of a child's letters differs. Default: 0"},
});

inline constexpr auto kFromLink = std::to_array<Key>({
    {"from", kText, "In place of the other keys: all who point here by \"KIND.LINK\""},
});

inline constexpr auto kStoredLink = std::to_array<Key>({
    {"of", kText, "The kind or trait that it holds, or kin for the agent's own"},
    {"limit", kExpression, "How many may point at one agent by this link"},
    {"mutual", kBoolean, "Whoever is held holds the holder"},
    kWas,
});
inline constexpr auto kLink = join(kStoredLink, kFromLink);

inline constexpr auto kSense = std::to_array<Key>({
    {"of", kText, "The kind or trait to look at, or kin for the agent's own"},
    {"within", kExpression, "The range. It may be inf"},
    {"shape", choice(kRanges), "A square reaches `within` along each axis. Default: circle"},
    {"when", kExpression, "While this is false it finds nobody. It may read other senses"},
    {"where", kExpression, "A test of each candidate, which is `other`, at `distance`"},
    {"best", kExpression, "A score for each candidate. Default: the nearest wins"},
    {"by", choice(kNearness), "With walk, the nearest is the quickest to walk to. Default: air"},
    {"sight", kBoolean, "It finds only those in line of sight. Default: false"},
    {"cone", kExpression, "The whole angle round the heading in which it finds anybody"},
    {"remembers", kExpression,
     "For so many ticks, it keeps the place where it last found somebody"},
});

/// What actions and adverts have in common.
inline constexpr auto kActionBody = std::to_array<Key>({
    {"when", kExpression, "Must hold until the action first performs"},
    {"keep", kExpression, "Must hold once it has performed"},
    {"move", choice(kMoves),
     "How the agent moves. Default: to if there is a target or a point, else stay"},
    {"speed", kExpression, "Distance in a tick. Default: the kind's"},
    {"reach", kExpression, "It performs only when it is this near. Default: 0.5"},
    {"lasts", kExpression,
     "It finishes once it has performed on this many ticks. Default: 1, or inf with `until`"},
    {"until", kExpression, "It finishes on a performing tick on which this holds"},
    {"begin", kStatements, "Statements for the first performing tick"},
    {"during", kStatements, "Statements for every performing tick"},
    {"do", kStatements, "Statements for the finish"},
    {"undo", kStatements, "Statements for when it has begun, and then ends without finishing"},
    {"patience", kExpression, "It fails once it has been out of reach for this many ticks running"},
    {"cooldown", kExpression,
     "Ticks for which it cannot be chosen, after it finishes or runs out of patience"},
    {"consider",
     {Form::Expressions},
     "Considerations from 0 to 1, which a utility brain multiplies"},
    {"weight", kExpression, "Multiplies its score. Default: 1"},
    {"bucket", kExpression,
     "Only the actions in the highest bucket that scores compete. Default: 0"},
    {"seat", choice(kSeats), "When it takes one of its target's seats"},
    {"claim", kTexts, "Writes by += or -=, or to links, that are granted only if all of them fit"},
    {"needs", kTexts, "For a planner: facts that must hold before this step"},
    {"gives", kTexts, "For a planner: facts that hold after it"},
    {"cost", kExpression, "For a planner. It may read `travel`. Default: 1"},
    {"relief", named(kByLabel), "What it takes from each of the agent's vars at the finish"},
    {"external", kBoolean, "The game carries it out, and says when it has finished or failed"},
    kWas,
});

inline constexpr auto kActionTarget = std::to_array<Key>({
    {"target", kText, "A sense or a link. Other keys can then read target.NAME"},
    {"to", kPair, "[x, y], a point to use in place of a target"},
});

inline constexpr auto kAdvertAudience = std::to_array<Key>({
    {"for", kText, "The kind or trait that may use it"},
    {"within", kExpression, "How far away it is noticed"},
});
inline constexpr auto kAction = join(kActionTarget, kActionBody);
inline constexpr auto kAdvert = join(kAdvertAudience, kActionBody);

inline constexpr auto kPick = std::to_array<Key>({
    {"top", kExpression, "So many of the best"},
    {"within", kExpression, "All that score at most this much below the best"},
});

inline constexpr auto kBrain = std::to_array<Key>({
    {"type", choice(kBrainTypes), "Default: utility"},
    {"rethink", kExpression, "A busy agent reconsiders once in so many ticks. Default: 1"},
    {"inertia", kExpression, "The running action's score is multiplied by 1 plus this. Default: 0"},
    {"pick",
     {Form::ChoiceOrTable, kPick, kPicks},
     "The actions among which one is drawn. Default: best"},
    {"weighted", kBoolean, "Draw in proportion to the scores. Default: false"},
    {"compensate", kBoolean, "Having many considerations is no handicap. Default: true"},
    {"root", kText, "The node at the top of a tree"},
    {"depth", kExpression, "The most steps in a plan, up to 32. Default: 32"},
    {"needs", named(kByLabel), "What relieving each var is worth now"},
});

inline constexpr auto kNode = std::to_array<Key>({
    {"selector", kTexts, "Nodes and actions. It runs the first that can run"},
    {"sequence", kTexts, "Nodes and actions to run in turn"},
    {"when", kExpression, "Must hold for the node to be entered"},
    {"keep", kExpression, "Must hold after that. Default: its `when`"},
    {"resume", kBoolean, "After an interruption it goes on from its place. Default: false"},
});

inline constexpr auto kGoal = std::to_array<Key>({
    {"want", kTexts, "Facts. The goal is met while all of them hold"},
    {"priority", kExpression, "At 0 or less it is not wanted. Default: 1"},
});

/// Of a kind or a trait.
inline constexpr auto kKind = std::to_array<Key>({
    {"start", table_or_expression(kStart),
     "How many exist at tick 0, or { file = \"agents.csv\" }"},
    {"limit", kExpression, "The most that may live at once"},
    {"place", {Form::Place, {}, kPlaces}, "Where one appears unless it is bred. Default: random"},
    {"speed", kExpression, "Distance in a tick, for actions that give none. Default: 1"},
    {"turn", kExpression, "The largest turn in a tick of wandering, in radians. Default: 0.3"},
    {"every", kExpression,
     "Its level of detail: it takes a turn once in so many ticks. Default: 1"},
    {"look", table(kLook), "For drawing only"},
    {"vars", named(table_or_expression(kVar)), "Values that statements change"},
    {"genes", named(table_or_expression(kGene)),
     "Values that are fixed for life, inherited and mutated"},
    {"dna", table(kDna), "A row of the letters A, C, G and T"},
    {"derived", named(table_or_expression(kDerived)), "Names for formulas"},
    {"senses", named(table(kSense)), "Each picks out at most one agent on each tick"},
    {"actions", named(table(kAction)), "What its brain chooses between"},
    {"brain", table(kBrain), "How it chooses an action"},
    {"rules", list_of(table(kRule)), "Statements that run in order, whatever it is doing"},
    {"seats", kExpression, "How many may use one of these at once. Default: 1"},
    {"goals", named(table(kGoal)), "What its planner works towards"},
    {"nodes", named(table(kNode)), "The nodes of its behaviour tree"},
    {"is", kTexts, "The traits that it takes its other keys from"},
    {"links", named(table(kLink)), "Each holds one other agent"},
    {"adverts", named(table(kAdvert)), "Actions that it offers to others"},
    {"grid", kExpression, "One fixed agent stands in each square cell of this side"},
    {"occupies", kText, "A grid, in which each of these has a cell to itself"},
    {"radius", kExpression, "It keeps clear of others that have one"},
    {"layer", kExpression, "It keeps clear only of those with the same layer. Default: 0"},
    {"blocked", kExpression, "It never stands on a tile where this holds. Default: the terrain's"},
    {"pace", kExpression, "Multiplies its speed on a tile. Default: the terrain's"},
    {"external", kBoolean,
     "The game spawns, steers and reads these, so no warning says that nothing does"},
    {"expose", kTexts,
     "Senses whose finds the game can read as columns, and `target` for its action's"},
    kWas,
    {"more_rules", list_of(table(kRule)),
     "Rules that follow the inherited ones. One with the name of an inherited rule replaces it"},
});

inline constexpr auto kEvent = std::to_array<Key>({
    {"at", kExpression, "It fires once, on the first tick that this holds"},
    {"for", kText, "A kind or trait. Without it, `do` is the world's"},
    {"where", kExpression, "Which of its agents"},
    {"count", kExpression, "At most so many of those, by lottery"},
    {"do", kStatements, "Statements for each"},
    {"order", kText, "An action for each to take up"},
    kWas,
});

inline constexpr auto kLever = std::to_array<Key>({
    {"min", kExpression, "The least that it may be set to"},
    {"max", kExpression, "The most that it may be set to"},
    {"rate", kExpression, "The most that it may change in a day"},
});

inline constexpr auto kDirector = std::to_array<Key>({
    {"for", kText,
     "A kind or trait, each of whose agents is steered on its own. Without it, the world is"},
    {"when", kExpression, "It measures and steers only while this holds"},
    {"value", kExpression, "What it keeps inside the band"},
    {"band", kPair, "[low, high]"},
    {"raise", named(table(kLever)), "Vars that raise the value when they rise"},
    {"lower", named(table(kLever)), "Vars that lower the value when they rise"},
    {"lag", kExpression, "The days that a lever takes to tell. Default: 0"},
    {"grace", kExpression, "The first days, which are not judged. Default: 0"},
    {"patience", kExpression,
     "The days for which it may be out of its band with every lever spent. Default: twice the lag"},
    {"steers", kExpression, "While this is false it only measures. Default: true"},
});

inline constexpr auto kExpectation = std::to_array<Key>({
    {"always", kExpression, "Must hold in every row of metrics"},
    {"ever", kExpression, "Must hold in at least one row"},
    {"finally", kExpression, "Must hold in the last row"},
    {"from", kExpression, "The first day that counts"},
    {"until", kExpression, "The last day that counts"},
    {"every", kExpression,
     "Look every so many ticks, and not only at the rows of metrics. 1 is every tick"},
    {"seeds", kExpression, "The share of the seeds on which it must hold. Default: 1"},
});

/// The top level.
inline constexpr auto kScenario = std::to_array<Key>({
    {"format", {Form::Version}, "The language's version"},
    {"name", kText, "A title. Default: the file's name"},
    {"about", kText, "A description"},
    {"extends", kTexts, "Files or built-in scenarios to build on"},
    {"params", named(table_or_expression(kParam)),
     "Numbers that are fixed for a run, and that --set can change"},
    {"curves", named({Form::Curve}), "Each maps 0..1 to 0..1: a list of points, or a formula of x"},
    {"functions", named(table(kFunction)), "Formulas with arguments"},
    {"world", table(kWorld), "Its size, day, vars and rules"},
    {"kinds", named({Form::Kind}), "The kinds of agent"},
    {"metrics", named(kExpression), "What to measure after each day"},
    {"expect", named(table_or_expression(kExpectation)), "What a balanced run looks like"},
    {"labels", named({Form::Labels}), "Lists of names for small whole numbers, or their lengths"},
    {"traits", named({Form::Kind}), "Keys that several kinds share"},
    {"events", named(table(kEvent)), "Each fires once"},
    {"terrain", table(kTerrain), "A map of tiles under the world"},
    {"director", named(table(kDirector)), "Each steers vars to keep a value inside a band"},
});

}  // namespace droves::keys
