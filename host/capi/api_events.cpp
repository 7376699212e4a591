// The functions of droves.h that watch and give events.
#include <fmt/format.h>

#include <algorithm>

#include "host/capi/handle.h"

using namespace droves;
using namespace droves::capi;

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
    loaded.details.clear();
    loaded.details.swap(loaded.game.details());
    result.set(loaded.events);
  });
}

droves_status droves_event_details(droves_sim* sim, const droves_event_detail** details,
                                   size_t* count) {
  return with_game(sim, [&](Loaded& loaded) {
    const Result result(details, "details", count);
    result.set(loaded.details);
  });
}
