// The functions of droves.h that apply, record and play back inputs.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/capi/handle.h"
#include "host/save/recording.h"
#include "host/sim/state_editor.h"

using namespace droves;
using namespace droves::capi;

namespace {

void apply_one(Loaded& loaded, const Command& command) { loaded.game.apply({&command, 1}); }

/// `make` is given the game, which may be stepping, and returns a command.
template <class Make>
droves_status apply_input(droves_sim* sim, const Make& make) {
  return with_input(sim, [&](const Game& game) {
    return [command = Command(make(game))](Loaded& loaded, Timing) { apply_one(loaded, command); };
  });
}

const Kind& kind_of_name(const Game& game, const char* kind) {
  return game.model().kinds[kind_in(game, kind)];
}

const Action& action_of_name(const Game& game, const char* kind, const char* action) {
  const KindId id = kind_in(game, kind);
  return game.model().kinds[id].actions[game.names().action(id, non_null(action, "action"))];
}

bool lives(Loaded& loaded, const std::string& kind, uint64_t id) {
  return loaded.game.simulation().engine().is_alive(0, loaded.game.names().kind(kind), id);
}

double value_in(const droves_column& column, size_t row) {
  switch (column.type) {
    case DROVES_FLOAT32: return static_cast<const float*>(column.data)[row];
    case DROVES_FLOAT64: return static_cast<const double*>(column.data)[row];
    case DROVES_UINT32: return static_cast<const uint32_t*>(column.data)[row];
    case DROVES_UINT64: {
      const uint64_t id = static_cast<const uint64_t*>(column.data)[row];
      return id == DROVES_NOBODY ? -1 : static_cast<double>(id);
    }
    default: refuse(fmt::format("there is no type {}", column.type));
  }
}

/// Null unless the name is a link's, and the value is the id of an agent that has died.
const Link* link_to_the_dead(Loaded& loaded, const std::string& kind, const std::string& name,
                             double value) {
  const Model& model = loaded.game.model();
  const Link* link = find_named(model.kinds[loaded.game.names().kind(kind)].links, name);
  if (link == nullptr || value < 0 || value > 0x1p53 || value != std::floor(value)) return nullptr;
  return lives(loaded, model.kinds[link->of].name, static_cast<uint64_t>(value)) ? nullptr : link;
}

/// Leaves out the agents that have died, and empties the links to them.
void apply_for_the_living(Loaded& loaded, const SetValues& all) {
  SetValues some = {all.kind, {}, all.names, {}};
  std::vector<size_t> rows;
  for (size_t row = 0; row < all.ids.size(); ++row) {
    if (!lives(loaded, all.kind, all.ids[row])) continue;
    rows.push_back(row);
    some.ids.push_back(all.ids[row]);
  }
  if (rows.empty()) return;
  std::vector<Command> commands(1);
  for (size_t column = 0; column < all.names.size(); ++column) {
    SetValues emptied = {all.kind, {}, {}, {}};
    for (const size_t row : rows) {
      some.values.push_back(all.values[column * all.ids.size() + row]);
      const Link* link = link_to_the_dead(loaded, all.kind, all.names[column], some.values.back());
      if (link == nullptr) continue;
      emptied.names = {std::string(link->declared_name())};  // All its parts, if it is to a trait.
      emptied.ids.push_back(all.ids[row]);
      emptied.values.push_back(some.values.back() = -1);
    }
    if (!emptied.ids.empty()) commands.emplace_back(std::move(emptied));
  }
  commands.front() = std::move(some);
  loaded.game.apply(commands);
}

/// The part of the action's link that holds this kind.
const Link& target_link(const Kind& kind, const Action& action, KindId of, const char* of_name) {
  for (const Sense& aim : target_senses(kind, action)) {
    for (const Link& link : kind.links) {
      if (aim.link && link.declared_name() == aim.name && link.of == of) return link;
    }
  }
  throw InputError({}, fmt::format("'{}' cannot be aimed at a '{}': that takes a 'target' which is "
                                   "one of the agent's own links to that kind",
                                   action.name, of_name));
}

}  // namespace

droves_status droves_set_param(droves_sim* sim, const char* name, double value) {
  const droves_value param = {name, value};
  return droves_set_params(sim, &param, 1);
}

droves_status droves_set_params(droves_sim* sim, const droves_value* params, size_t count) {
  return with_input(sim, [&](const Game& game) {
    std::vector<Command> inputs;
    for (const auto& [name, value] : overrides_of(params, count)) {
      game.names().param(name);
      inputs.emplace_back(SetParam{name, value});
    }
    return [all = std::move(inputs)](Loaded& loaded, Timing) { loaded.game.apply(all); };
  });
}

droves_status droves_set_var(droves_sim* sim, const char* name, double value) {
  return apply_input(sim, [&](const Game& game) {
    world_var_named(game.model(), non_null(name, "name"));
    return SetVar{name, finite_number(value, name)};
  });
}

droves_status droves_reseed(droves_sim* sim, uint64_t seed) {
  return apply_input(sim, [&](const Game& /*game*/) { return Reseed{seed}; });
}

droves_status droves_set(droves_sim* sim, const char* kind, uint64_t id, const char* name,
                         double value) {
  return with_input(sim, [&](const Game& game) {
    return [set = SetValue{kind_of_name(game, kind).name, id, non_null(name, "name"),
                           finite_number(value, name)}](Loaded& loaded, Timing timing) {
      const Link* link = timing == Timing::Late
                             ? link_to_the_dead(loaded, set.kind, set.name, set.value)
                             : nullptr;
      if (link == nullptr) return apply_one(loaded, set);
      apply_one(loaded, SetValue{set.kind, set.id, std::string(link->declared_name()), -1});
    };
  });
}

droves_status droves_set_many(droves_sim* sim, const char* kind, const uint64_t* ids, size_t count,
                              const droves_column* columns, size_t column_count) {
  return with_input(sim, [&](const Game& game) {
    const std::span whose = non_null(ids, count, "ids");
    SetValues set = {kind_of_name(game, kind).name, {whose.begin(), whose.end()}, {}, {}};
    for (const droves_column& column : non_null(columns, column_count, "columns")) {
      set.names.emplace_back(non_null(column.name, "name"));
      if (count != 0) non_null(column.data, "data");
      for (size_t row = 0; row < count; ++row)
        set.values.push_back(finite_number(value_in(column, row), column.name));
    }
    return [all = std::move(set)](Loaded& loaded, Timing timing) {
      if (timing == Timing::Late) return apply_for_the_living(loaded, all);
      if (!all.ids.empty()) apply_one(loaded, all);
    };
  });
}

droves_status droves_move(droves_sim* sim, const char* kind, uint64_t id, float x, float y) {
  return apply_input(sim, [&](const Game& game) {
    finite_number(x, "x");
    finite_number(y, "y");
    return MoveAgent{kind_of_name(game, kind).name, id, x, y};
  });
}

droves_status droves_order(droves_sim* sim, const char* kind, uint64_t id, const char* action) {
  return apply_input(sim, [&](const Game& game) {
    action_of_name(game, kind, action);
    return Order{kind, id, action};
  });
}

droves_status droves_order_at(droves_sim* sim, const char* kind, uint64_t id, const char* action,
                              const char* target_kind, uint64_t target_id) {
  return apply_input(sim, [&](const Game& game) {
    const Link& link = target_link(kind_of_name(game, kind), action_of_name(game, kind, action),
                                   kind_in(game, target_kind), target_kind);
    return Order{kind, id, action, {{link.name, static_cast<double>(target_id)}}};
  });
}

droves_status droves_end_action(droves_sim* sim, const char* kind, uint64_t id, const char* action,
                                int32_t has_finished) {
  return with_input(sim, [&](const Game& game) {
    if (!action_of_name(game, kind, action).is_external)
      throw InputError({}, fmt::format("'{}' of '{}' is not an external action", action, kind));
    const KindId of = kind_in(game, kind);
    const uint32_t number = game.names().action(of, action) + 1;
    const ExternalResult result =
        has_finished != 0 ? ExternalResult::Finishing : ExternalResult::Failed;
    return [=](Loaded& loaded, Timing) {
      const auto value = [&](const char* name) {
        return loaded.query.value(of, id, loaded.game.names().column(of, name));
      };
      if (value("action") != number ||
          value("action.status") != static_cast<double>(Status::Performing))
        return;
      apply_one(loaded, SetValue{loaded.game.model().kinds[of].name, id,
                                 std::string(kExternalResult), static_cast<double>(result)});
    };
  });
}

droves_status droves_spawn(droves_sim* sim, const char* kind, const droves_value* values,
                           size_t count, const char* dna, uint64_t* id) {
  const auto prepare = [&](const Game& game) {
    Spawn spawn = {kind_of_name(game, kind).name, {}, dna != nullptr ? dna : ""};
    for (const droves_value& each : non_null(values, count, "values")) {
      const char* name = non_null(each.name, "name");
      spawn.values[name] = finite_number(each.value, name);
    }
    return [id, of = kind_in(game, kind), given = std::move(spawn)](Loaded& loaded, Timing timing) {
      Spawn command = given;
      for (auto& [name, value] : command.values) {
        if (timing == Timing::Late && link_to_the_dead(loaded, given.kind, name, value) != nullptr)
          value = -1;
      }
      const uint64_t next_id =
          loaded.game.simulation().engine().agent(0, of, DROVES_NOBODY).next_id;
      apply_one(loaded, command);
      if (id != nullptr) *id = next_id;
    };
  };
  return with_input(sim, prepare, id != nullptr);
}

droves_status droves_kill(droves_sim* sim, const char* kind, const uint64_t* ids, size_t count) {
  return with_input(sim, [&](const Game& game) {
    const std::span given = non_null(ids, count, "ids");
    return [all = Kill{kind_of_name(game, kind).name, {given.begin(), given.end()}}](
               Loaded& loaded, Timing timing) {
      Kill some = all;
      if (timing == Timing::Late)
        std::erase_if(some.ids, [&](uint64_t id) { return !lives(loaded, all.kind, id); });
      if (!some.ids.empty()) apply_one(loaded, std::move(some));
    };
  });
}

droves_status droves_take_inputs(droves_sim* sim, const void** bytes, size_t* size) {
  return with_game(sim, [&](Loaded& loaded) {
    const Result result(bytes, "bytes", size, "size");
    loaded.recording = encode_recording(loaded.game.recorded());
    loaded.game.recorded().clear();
    result.set(loaded.recording);
  });
}

droves_status droves_play_inputs(droves_sim* sim, const void* bytes, size_t size) {
  return with_game(sim, [&](Loaded& loaded) {
    loaded.game.play(decode_recordings(byte_view(bytes, size, "bytes")));
  });
}
