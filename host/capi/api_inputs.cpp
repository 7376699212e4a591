// The functions of droves.h that apply, record and play back inputs, and that give events.
#include <fmt/format.h>

#include <algorithm>

#include "host/capi/handle.h"
#include "host/save/recording.h"

using namespace droves;
using namespace droves::capi;

namespace {

/// `make` is given the game, and returns the input.
template <class Make>
droves_status apply_input(droves_sim* sim, const Make& make) {
  return with_game(sim, [&](Loaded& loaded) {
    const Command input = make(loaded.game);
    loaded.game.apply({&input, 1});
  });
}

const std::string& kind_name(const Game& game, const char* kind) {
  return game.model().kinds[kind_in(game, kind)].name;
}

}  // namespace

droves_status droves_set_param(droves_sim* sim, const char* name, double value) {
  const droves_value param = {name, value};
  return droves_set_params(sim, &param, 1);
}

droves_status droves_set_params(droves_sim* sim, const droves_value* params, size_t count) {
  return with_game(sim, [&](Loaded& loaded) {
    std::vector<Command> inputs;
    for (const auto& [name, value] : overrides_of(params, count)) {
      loaded.game.names().param(name);
      inputs.emplace_back(SetParam{name, value});
    }
    loaded.game.apply(inputs);
  });
}

droves_status droves_set_var(droves_sim* sim, const char* name, double value) {
  return apply_input(sim, [&](const Game& /*game*/) {
    return SetVar{non_null(name, "name"), finite_number(value, name)};
  });
}

droves_status droves_reseed(droves_sim* sim, uint64_t seed) {
  return apply_input(sim, [&](const Game& /*game*/) { return Reseed{seed}; });
}

droves_status droves_set(droves_sim* sim, const char* kind, uint64_t id, const char* name,
                         double value) {
  return apply_input(sim, [&](const Game& game) {
    return SetValue{kind_name(game, kind), id, non_null(name, "name"), finite_number(value, name)};
  });
}

droves_status droves_move(droves_sim* sim, const char* kind, uint64_t id, float x, float y) {
  return apply_input(sim, [&](const Game& game) {
    finite_number(x, "x");
    finite_number(y, "y");
    return MoveAgent{kind_name(game, kind), id, x, y};
  });
}

droves_status droves_order(droves_sim* sim, const char* kind, uint64_t id, const char* action) {
  return apply_input(sim, [&](const Game& game) {
    game.names().action(kind_in(game, kind), non_null(action, "action"));
    return Order{kind, id, action};
  });
}

droves_status droves_spawn(droves_sim* sim, const char* kind, const droves_value* values,
                           size_t count, const char* dna, uint64_t* id) {
  return with_game(sim, [&](Loaded& loaded) {
    Game& game = loaded.game;
    Spawn spawn = {kind_name(game, kind), {}, dna != nullptr ? dna : ""};
    for (const droves_value& each : non_null(values, count, "values")) {
      const char* name = non_null(each.name, "name");
      spawn.values[name] = finite_number(each.value, name);
    }
    const uint64_t next_id =
        game.simulation().engine().agent(0, kind_in(game, kind), DROVES_NOBODY).next_id;
    const Command input = std::move(spawn);
    game.apply({&input, 1});
    if (id != nullptr) *id = next_id;
  });
}

droves_status droves_kill(droves_sim* sim, const char* kind, const uint64_t* ids, size_t count) {
  return with_game(sim, [&](Loaded& loaded) {
    const std::span to_kill = non_null(ids, count, "ids");
    const Command input = Kill{kind_name(loaded.game, kind), {to_kill.begin(), to_kill.end()}};
    if (count != 0) loaded.game.apply({&input, 1});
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

droves_status droves_watch(droves_sim* sim, const char* kind, uint32_t types) {
  constexpr uint32_t kAll =
      DROVES_BORN | DROVES_DIED | DROVES_ACTION_BEGAN | DROVES_ACTION_ENDED | DROVES_EMITTED;
  static_assert(event_bit(AgentEvent::Type::Ended) == DROVES_ACTION_ENDED);
  static_assert(event_bit(AgentEvent::Type::Emitted) == DROVES_EMITTED);
  return with_game(sim, [&](Loaded& loaded) {
    if ((types & ~kAll) != 0) refuse(fmt::format("{} has a bit that is no type of event", types));
    EventMask watch = loaded.game.watched();
    watch.types.resize(loaded.game.model().kinds.size());
    if (kind == nullptr) std::ranges::fill(watch.types, static_cast<uint8_t>(types));
    if (kind == nullptr || std::string_view(kind) == "world") {
      watch.world = (types & DROVES_EMITTED) != 0;
    } else {
      watch.types[kind_in(loaded.game, kind)] = static_cast<uint8_t>(types);
    }
    loaded.game.watch(watch);
  });
}

droves_status droves_take_events(droves_sim* sim, const droves_event** events, size_t* count) {
  return with_game(sim, [&](Loaded& loaded) {
    const Result result(events, "events", count);
    loaded.events.clear();
    loaded.events.swap(loaded.game.events());
    loaded.emissions.clear();
    loaded.emissions.swap(loaded.game.emissions());
    result.set(loaded.events);
  });
}

droves_status droves_emissions(droves_sim* sim, const droves_emission** emissions, size_t* count) {
  return with_game(sim, [&](Loaded& loaded) {
    const Result result(emissions, "emissions", count);
    result.set(loaded.emissions);
  });
}
