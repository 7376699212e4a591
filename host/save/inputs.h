// The commands that change a running world, and the log of them. A run is decided by its scenario
// and these inputs alone.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "host/save/genome.h"
#include "host/scenario/scenario.h"
#include "model/state.h"

namespace droves {

struct SetParam {
  std::string name;
  double value = 0;
  bool operator==(const SetParam&) const = default;
};

struct Reseed {
  uint64_t seed = 0;
  bool operator==(const Reseed&) const = default;
};

/// A newborn like any other, with its vars' start values, its birth rules and the day's dawn rules.
struct DropAgent {
  Genome genome;
  float x = 0;
  float y = 0;
  bool operator==(const DropAgent&) const = default;
};

struct RemoveAgent {
  std::string kind;
  uint64_t id = 0;
  bool operator==(const RemoveAgent&) const = default;
};

/// Removes all of the genome's kind, and adds newborns where the kind's `place` puts them. The day
/// begins again, so that they get their dawn rules.
struct Populate {
  Genome genome;
  uint32_t copies = 0;
  bool operator==(const Populate&) const = default;
};

struct ChangeScenario {
  std::string text;
  Overrides overrides = {};  ///< They replace all earlier ones.
  bool operator==(const ChangeScenario&) const = default;
};

/// Sets some of an agent's vars or plain links, as its own statements would, and then gives it an
/// order as an event would. A player is steered by setting the vars that an action's `to` reads, or
/// the link that is its target.
struct Order {
  std::string kind;
  uint64_t id = 0;
  std::string action;  ///< Empty to give none.
  std::map<std::string, double> vars = {};

  bool operator==(const Order&) const = default;
};

/// Sets one of the world's vars, as a world rule would.
struct SetVar {
  std::string name;
  double value = 0;
  bool operator==(const SetVar&) const = default;
};

/// Sets an agent's var, x, y or heading as its own statement would, or a plain link to an id, with
/// -1 for nobody.
struct SetValue {
  std::string kind;
  uint64_t id = 0;
  std::string name;
  double value = 0;
  bool operator==(const SetValue&) const = default;
};

/// The same for many agents of a kind, column by column. `x` and `y` are set together, and last.
struct SetValues {
  std::string kind;
  std::vector<uint64_t> ids;
  std::vector<std::string> names;
  std::vector<double> values;  ///< For each name, one for each id.
  bool operator==(const SetValues&) const = default;
};

struct MoveAgent {
  std::string kind;
  uint64_t id = 0;
  float x = 0;
  float y = 0;
  bool operator==(const MoveAgent&) const = default;
};

/// As `DropAgent`, with genes and any of what `SetValue` takes in place of their start values.
struct Spawn {
  std::string kind;
  std::map<std::string, double> values = {};
  std::string dna = {};
  bool operator==(const Spawn&) const = default;
};

/// Unlike with `RemoveAgent`, their death rules run, and a commit follows.
struct Kill {
  std::string kind;
  std::vector<uint64_t> ids;
  bool operator==(const Kill&) const = default;
};

/// Stands in a log for commands that were not kept. A replay cannot get past it.
struct Gap {
  bool operator==(const Gap&) const = default;
};

/// A change from outside to a world that is already running.
using Command = std::variant<SetParam, Reseed, DropAgent, RemoveAgent, Populate, ChangeScenario,
                             Order, SetVar, SetValue, SetValues, MoveAgent, Spawn, Kill, Gap>;

/// Whether it changes the setup, and nothing else.
bool is_setting(const Command& command);

struct LoggedCommand {
  uint32_t tick = 0;  ///< It took effect as this tick began.
  Command command;
  bool joined = false;  ///< It was carried out together with the one before.
  bool operator==(const LoggedCommand&) const = default;
};

/// A program with this revision of the rules began the run, or took it over on this tick.
struct RevisionChange {
  uint32_t tick = 0;
  uint32_t revision = kRulesRevision;
  bool operator==(const RevisionChange&) const = default;
};

struct Inputs {
  uint64_t seed = 1;  ///< At tick 0, as are the overrides.
  Overrides overrides = {};
  std::vector<LoggedCommand> log = {};  ///< Oldest first.
  std::string first_scenario = {};      ///< The text at tick 0, once the log has changed it.
  /// Oldest first, and never empty.
  std::vector<RevisionChange> revisions = {RevisionChange{}};
  bool operator==(const Inputs&) const = default;
};

/// In place of logging a command: leaves a gap, and after it no more than the latest settings.
void skip_in_log(std::vector<LoggedCommand>& log, uint32_t tick, const Command& command);

/// The overrides, and the setup, that hold once every command in the log has taken effect.
Overrides current_overrides(const Inputs& inputs);
Setup current_setup(const Model& model, const Inputs& inputs);
Setup bare_current_setup(const Model& model, const Inputs& inputs);

/// The overrides with which the current scenario was loaded, and which shaped its state.
const Overrides& loaded_overrides(const Inputs& inputs);

/// For `std::visit`: one lambda for each alternative, so that a new one cannot be forgotten.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace droves
