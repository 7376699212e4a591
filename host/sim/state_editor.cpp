#include "host/sim/state_editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace droves {
namespace {

/// Whoever had one of them as a target or in a link finds it gone when an engine loads the state.
void erase_rows(Population& agents, ptrdiff_t first, ptrdiff_t end) {
  const auto erase = [&](auto& column) {
    if (!column.empty()) column.erase(column.begin() + first, column.begin() + end);
  };
  erase(agents.ids);
  erase(agents.targets);
  for (std::vector<uint32_t>& column : agents.columns) erase(column);
}

template <class Thing>
uint32_t require_named(const Kind& kind, const std::vector<Thing>& things, const std::string& name,
                       std::string_view what) {
  if (const auto index = index_named(things, name)) return *index;
  throw UnknownName("'" + kind.name + "'", what, name, loader::names_of(things));
}

uint32_t slot_to_set(const Kind& kind, const std::string& name, std::string_view what) {
  if (loader::contains({"age", "generation", "id", "index", "moved", "performing"}, name))
    throw UnknownName(fmt::format("'{}' is kept by the engine, so it cannot be set", name));
  if (std::ranges::count(kind.derived, name, &Derived::name) != 0 ||
      (!name.empty() && std::ranges::count(kind.links, name, &Link::exposed_as) != 0))
    throw UnknownName(fmt::format("'{}' is worked out, not stored, so it cannot be set", name));
  return require_named(kind, kind.slots, name, what);
}

/// By its own name, or else the first part of a link to a trait.
std::vector<Link>::const_iterator link_named(const Kind& kind, const std::string& name) {
  const auto part = std::ranges::find(kind.links, name, &Link::name);
  return part != kind.links.end() ? part
                                  : std::ranges::find(kind.links, name, &Link::declared_name);
}

double storable_as(const std::string& name, double value) {
  if (!(std::abs(value) <= std::numeric_limits<float>::max()))
    throw InputError({}, fmt::format("'{}' cannot be {}", name, value));
  return as_given(value) + 0.0;
}

void require_finite(float x, float y) {
  if (!maths::is_finite(x) || !maths::is_finite(y))
    throw InputError({}, fmt::format("there is no place ({}, {})", x, y));
}

/// A visitor of commands.
class StateEditor {
 public:
  StateEditor(const Model& model, WorldState& state, uint64_t memory_budget, OtherAgents others)
      : model_(model), state_(state), memory_budget_(memory_budget), others_(std::move(others)) {}

  void operator()(const DropAgent& command) {
    require_finite(command.x, command.y);
    const Genome& genome = command.genome;
    if (const auto misfit = first_genome_fault(model_, genome))
      throw InputError({}, misfit->message);
    Spawn spawn = {genome.kind, {genome.genes.begin(), genome.genes.end()}, genome.dna};
    spawn.values["x"] = command.x;
    spawn.values["y"] = command.y;
    (*this)(spawn);
  }

  void operator()(const RemoveAgent& command) {
    const KindId kind = kind_to_change(model_, command.kind);
    const auto row = static_cast<ptrdiff_t>(row_of(kind, command.id));
    erase_rows(state_.kinds[kind], row, row + 1);
  }

  void operator()(const Order& command) {
    const KindId id = kind_named(model_, command.kind);
    const Kind& kind = model_.kinds[id];
    const size_t row = wake(id, command.id);
    bool is_retargeted = false;
    for (const auto& [name, value] : command.vars) {
      if (const auto links = links_set(kind, name, value); !links.empty()) {
        is_retargeted = put_links(id, row, links) || is_retargeted;
        continue;
      }
      const uint32_t slot = slot_to_set(kind, name, "var");
      if (kind.slots[slot].role != Slot::Role::Var || !maths::is_finite(value)) {
        throw InputError({}, fmt::format("an order cannot set '{}' to {}: it sets vars, to numbers",
                                         name, value));
      }
      ref::set_slots(model_, id, {&row, 1}, slot, std::array{storable_as(name, value)}, state_,
                     others_.fetch);
    }
    if (command.action.empty()) return;
    const uint32_t action = require_named(kind, kind.actions, command.action, "action");
    state_.kinds[id].columns[field_for(fields_of(model_, kind), Field::Role::Order)][row] =
        action + 1;
    if (is_retargeted) let_go_of_target(id, row, action);
  }

  void operator()(const Populate& command) {
    const KindId kind = kind_to_change(model_, command.genome.kind);
    erase_rows(state_.kinds[kind], 0, std::ssize(state_.kinds[kind].ids));
    require_room_for(kind, command.copies);
    state_.clock.since_dawn = 0;
    add_newborns(model_, command.genome, command.copies, state_);
  }

  void operator()(const SetVar& command) {
    const uint32_t var = world_var_named(model_, command.name);
    storable_as(command.name, command.value);
    ref::set_world_var(model_, var, command.value + 0.0, state_);
  }

  void operator()(const SetValue& command) {
    (*this)(SetValues{command.kind, {command.id}, {command.name}, {command.value}});
  }

  void operator()(const SetValues& command) {
    const KindId id = kind_named(model_, command.kind);
    const size_t count = command.ids.size();
    if (command.values.size() != count * command.names.size())
      throw InputError({}, "there must be a value of each column for each agent");
    const std::vector<size_t> rows = wake(id, command.ids);
    std::array<std::span<const double>, 2> place;
    for (size_t i = 0; i < command.names.size(); ++i) {
      const std::string& name = command.names[i];
      const std::span values = std::span(command.values).subspan(i * count, count);
      if (name == "x" || name == "y") {
        place[name == "x" ? kX : kY] = values;
      } else {
        set_column(id, rows, name, values);
      }
    }
    if (!place[kX].empty() || !place[kY].empty()) set_places(command.kind, rows, place);
  }

  void operator()(const MoveAgent& command) {
    const KindId kind = kind_to_change(model_, command.kind);
    require_finite(command.x, command.y);
    const std::array place = {command.x, command.y};
    ref::set_positions(model_, kind, std::array{wake(kind, command.id)}, {&place, 1}, state_);
  }

  void operator()(const Spawn& command) {
    ref::SpawnRequest request = {kind_to_change(model_, command.kind), 1};
    const Kind& kind = model_.kinds[request.kind];
    if (const auto misfit = first_genome_fault(model_, {command.kind, {}, command.dna}))
      throw InputError({}, misfit->message);
    request.dna = dna_letters(command.dna);
    for (const auto& [name, value] : command.values) {
      if (const auto links = links_set(kind, name, value); !links.empty()) {
        for (const auto& [link, other] : links) request.links[link] = other;
      } else {
        const uint32_t slot = slot_to_set(kind, name, "var or gene");
        request.slots[slot] = storable_as(name, value);
      }
    }
    require_room_for(request.kind, 1);
    ref::spawn_agents(model_, request, state_, others_.fetch);
  }

  void operator()(const Gap& /*command*/) const {
    throw InputError({}, fmt::format("this run cannot be replayed past tick {}: the game that "
                                     "saved it did not set DROVES_OPTION_KEEP_HISTORY",
                                     state_.clock.tick));
  }

  void operator()(const SetParam& /*command*/) const {}
  void operator()(const Reseed& /*command*/) const {}
  void operator()(const ChangeScenario& /*command*/) const {}
  void operator()(const Kill& /*command*/) const {}

 private:
  size_t row_of(KindId kind, uint64_t id) const {
    const std::optional<size_t> row = row_in(state_.kinds[kind], id);
    if (!row) throw NoSuchAgent(model_.kinds[kind], id);
    return *row;
  }

  /// Gives agents that are about to be changed a turn on the next tick. Returns their rows.
  std::vector<size_t> wake(KindId kind, std::span<const uint64_t> ids) {
    std::vector<size_t> rows;
    rows.reserve(ids.size());
    for (const uint64_t id : ids) rows.push_back(row_of(kind, id));
    if (!model_.kinds[kind].every) return rows;
    const size_t field = field_for(fields_of(model_, model_.kinds[kind]), Field::Role::Resting);
    for (const size_t row : rows) state_.kinds[kind].columns[field][row] = 0;
    return rows;
  }
  size_t wake(KindId kind, uint64_t id) { return wake(kind, {&id, 1}).front(); }

  void set_column(KindId id, std::span<const size_t> rows, const std::string& name,
                  std::span<const double> values) {
    const Kind& kind = model_.kinds[id];
    if (link_named(kind, name) != kind.links.end()) {
      for (size_t i = 0; i < rows.size(); ++i)
        put_links(id, rows[i], links_set(kind, name, values[i]));
      return;
    }
    const uint32_t slot = slot_to_set(kind, name, "var");
    std::vector<double> stored;
    stored.reserve(values.size());
    for (const double value : values) stored.push_back(storable_as(name, value));
    if (kind.slots[slot].role == Slot::Role::Gene)
      throw InputError({}, fmt::format("'{}' is a gene, which is fixed at birth", name));
    ref::set_slots(model_, id, rows, slot, stored, state_, others_.fetch);
  }

  /// An axis that has no values stays as it is.
  void set_places(const std::string& name, std::span<const size_t> rows,
                  const std::array<std::span<const double>, 2>& given) {
    const KindId kind = kind_to_change(model_, name);
    std::vector<std::array<float, 2>> places(rows.size());
    for (const uint32_t axis : {kX, kY}) {
      const std::string& column = model_.kinds[kind].slots[axis].name;
      for (size_t i = 0; i < rows.size(); ++i) {
        places[i][axis] = given[axis].empty()
                              ? from_bits(state_.kinds[kind].columns[axis][rows[i]])
                              : static_cast<float>(storable_as(column, given[axis][i]));
      }
    }
    ref::set_positions(model_, kind, rows, places, state_);
  }

  /// Returns whether any of them has changed.
  bool put_links(KindId kind, size_t row, const std::map<uint32_t, Reference>& links) {
    if (fields_.empty()) fields_ = fields_of(model_, model_.kinds[kind]);
    Population& agents = state_.kinds[kind];
    bool has_changed = false;
    for (const auto& [link, other] : links) {
      const size_t field = field_for(fields_, Field::Role::Link, link);
      has_changed = has_changed || linked_in(agents, field, row) != other;
      agents.columns[field][row] = low_word(other);
      agents.columns[field + 1][row] = high_word(other);
    }
    return has_changed;
  }

  /// An agent that is running this action loses the target that it has fixed. So the action fails,
  /// with its `undo` and its event, before the order starts it again. One that the game has just
  /// finished keeps its target to the end.
  void let_go_of_target(KindId id, size_t row, uint32_t action) {
    const Kind& kind = model_.kinds[id];
    Population& agents = state_.kinds[id];
    const bool is_finishing = kind.actions[action].is_external &&
                              from_bits(agents.columns[kind.external_result.value()][row]) ==
                                  static_cast<float>(ExternalResult::Finishing);
    if (agents.columns[field_for(fields_, Field::Role::Action)][row] == action + 1 &&
        !is_finishing && !agents.targets.empty())
      agents.targets[row] = 0;
  }

  void require_room_for(KindId kind, uint64_t more) const {
    const uint64_t count = state_.kinds[kind].ids.size() + others_.of_kind + more;
    const uint64_t limit = ref::limit_of(model_, state_, kind);
    if (count > limit) {
      throw InputError({}, fmt::format("that would make {} of '{}', whose limit is {}", count,
                                       model_.kinds[kind].name, limit));
    }
    require_room_in_state(model_, kind, count, memory_budget_);
  }

  /// What setting a link puts in each part that it changes. Empty if the name is not a link's.
  std::map<uint32_t, Reference> links_set(const Kind& kind, const std::string& name,
                                          double id) const {
    const std::optional<uint32_t> part = index_named(kind.links, name);
    const auto link = link_named(kind, name);
    if (link == kind.links.end()) return {};
    if (!part && id != -1) {
      throw InputError(
          {}, fmt::format("the link '{}' can hold several kinds, so name one, as in '{}'", name,
                          link->name));
    }
    const auto index = static_cast<uint32_t>(link - kind.links.begin());
    std::map<uint32_t, Reference> links = {{index, linked(*link, id)}};
    if (part && id == -1) return links;
    for (const uint32_t other : link_parts(kind, index)) links.try_emplace(other, 0);
    return links;
  }

  Reference linked(const Link& link, double id) const {
    if (link.type != Link::Type::Plain) {
      throw InputError(
          {}, fmt::format("the link '{}' cannot be set: it is limited, mutual or to a cell",
                          link.name));
    }
    if (id == -1) return 0;
    if (id < 0 || id > 0x1p53 || id != std::floor(id)) {
      throw InputError({}, fmt::format("the link '{}' takes an id or -1, not {}", link.name, id));
    }
    const auto whole = static_cast<uint64_t>(id);
    if (!others_.fetch || others_.fetch(link.of, whole).ids.empty()) row_of(link.of, whole);
    return whole + 1;
  }

  const Model& model_;
  WorldState& state_;
  uint64_t memory_budget_;
  OtherAgents others_;
  std::vector<Field> fields_;  ///< Of the command's kind, once it has set a link.
};

}  // namespace

UnknownName::UnknownName(const std::string& owner, std::string_view what, std::string_view name,
                         const loader::Words& known)
    : InputError({}, fmt::format("{} has no {} '{}'{}", owner, what, name,
                                 loader::suggestion(name, known))) {}

NoSuchAgent::NoSuchAgent(const Kind& kind, uint64_t id)
    : InputError({}, fmt::format("{} {} is not alive", kind.name, id)) {}

bool is_declared_var(const Model& model, uint32_t var) {
  return std::ranges::count(model.events, var, &Event::var) == 0;
}

uint32_t world_var_named(const Model& model, std::string_view name) {
  loader::Words known;
  for (uint32_t var = 0; var < model.world.vars.size(); ++var) {
    if (!is_declared_var(model, var)) continue;
    if (model.world.vars[var].name == name) return var;
    known.emplace_back(model.world.vars[var].name);
  }
  throw UnknownName("the world", "var", name, known);
}

KindId kind_to_change(const Model& model, const std::string& name) {
  const KindId kind = kind_named(model, name);
  if (model.kinds[kind].grid)
    throw InputError({}, fmt::format("'{}' is a grid, whose cells are fixed", name));
  return kind;
}

void edit_state(const Model& model, WorldState& state, const Command& command,
                uint64_t memory_budget, OtherAgents others) {
  std::visit(StateEditor(model, state, memory_budget, std::move(others)), command);
}

}  // namespace droves
