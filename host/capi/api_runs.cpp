// The functions of droves.h that create, load, save and step a simulation.
#include <fmt/format.h>

#include <array>
#include <new>

#include "host/capi/handle.h"
#include "host/save/envelope.h"

using namespace droves;
using namespace droves::capi;

namespace {

uint64_t within(uint64_t value, uint64_t low, uint64_t high, const char* what) {
  if (value < low || value > high)
    refuse(fmt::format("{} must be from {} to {}, not {}", what, low, high, value));
  return value;
}

/// Empty for DROVES_BACKEND_AUTO.
std::optional<Backend> backend_numbered(uint64_t number) {
  within(number, 0, all_backends().size(), "the back end");
  for (const BackendInfo& backend : all_backends()) {
    if (backend.c_number == number) return backend.id;
  }
  return std::nullopt;
}

Options with_option(Options options, droves_option option, uint64_t value) {
  constexpr uint64_t kMostThreads = 1024;
  switch (option) {
    case DROVES_OPTION_BACKEND: options.backend = backend_numbered(value); break;
    case DROVES_OPTION_THREADS:
      options.threads = static_cast<int>(within(value, 0, kMostThreads, "the number of threads"));
      if (value == 0) options.threads.reset();
      break;
    case DROVES_OPTION_MEMORY_LIMIT:
      options.memory_limit = value;
      if (value == 0) options.memory_limit.reset();
      break;
    case DROVES_OPTION_RECORD_INPUTS:
      options.records_inputs = within(value, 0, 1, "a switch") != 0;
      break;
    case DROVES_OPTION_KEEP_HISTORY:
      options.keeps_history = within(value, 0, 1, "a switch") != 0;
      break;
    case DROVES_OPTION_CHECKPOINT_TICKS:
      options.checkpoint_ticks =
          static_cast<uint32_t>(within(value, 1, UINT32_MAX, "the ticks between checkpoints"));
      break;
    default: refuse(fmt::format("there is no option {}", option));
  }
  return options;
}

/// By the names of the kinds that both have.
EventMask carried_over(const Game& from, const Model& to) {
  EventMask watch = {.world = from.watched().world};
  for (KindId kind = 0; kind < from.watched().types.size(); ++kind) {
    const std::optional<KindId> same = index_named(to.kinds, from.model().kinds[kind].name);
    if (!same) continue;
    watch.types.resize(to.kinds.size());
    watch.types[*same] = from.watched().types[kind];
  }
  return watch;
}

/// A game that goes back to its own past keeps its scenario, and so its terrain.
InitialState restored(const droves_sim& sim, std::string_view bytes, uint64_t memory_budget) {
  const std::string file = "<snapshot>";
  Snapshot snapshot = decode_snapshot(bytes, file, memory_budget);
  const Game* game = sim.loaded ? &sim.loaded->game : nullptr;
  if (game == nullptr || game->scenario().text != snapshot.scenario ||
      game->overrides() != loaded_overrides(snapshot.inputs)) {
    return resumed_state(std::move(snapshot), file);
  }
  Scenario known = game->scenario();
  known.warnings.clear();
  return resumed_state(std::move(snapshot), file, std::move(known));
}

droves_status step(droves_sim* sim, Length length) {
  return with_game(sim, [&](Loaded& loaded) {
    sim->stop = false;
    loaded.game.step(length, sim->stop);
  });
}

}  // namespace

uint32_t droves_api_version(void) { return DROVES_API_VERSION; }

const char* droves_version(void) { return DROVES_VERSION; }

uint32_t droves_rules_revision(void) { return kRulesRevision; }

const char* droves_status_text(droves_status status) {
  constexpr std::array kTexts = {"ok",        "bad argument",  "unknown name",  "no such agent",
                                 "bad input", "out of memory", "machine error", "not loaded",
                                 "busy",      "too small",     "internal error"};
  static_assert(kTexts.size() == DROVES_INTERNAL_ERROR + 1);
  return status >= 0 && status < std::ssize(kTexts) ? kTexts[status] : "unknown error";
}

const char* droves_error(const droves_sim* sim) {
  return sim != nullptr ? error_of(*sim) : "the simulation is null";
}

droves_status droves_create(droves_sim** sim) {
  if (sim == nullptr) return DROVES_BAD_ARGUMENT;
  *sim = new (std::nothrow) droves_sim;
  return *sim != nullptr ? DROVES_OK : DROVES_OUT_OF_MEMORY;
}

void droves_destroy(droves_sim* sim) {
  if (sim == nullptr) return;
  drop_game_torn_by_fork(*sim);
  sim->stop = true;
  delete sim;
}

droves_status droves_set_option(droves_sim* sim, droves_option option, uint64_t value) {
  return guarded(sim, Needs::Idle, [&] {
    const Options options = with_option(sim->options, option, value);
    if (sim->loaded) sim->loaded->game.set_options(options);
    sim->options = options;
  });
}

droves_status droves_load(droves_sim* sim, const char* path_or_name, uint64_t seed,
                          const droves_value* params, size_t param_count) {
  return guarded(sim, Needs::Idle, [&] {
    const std::string source = non_null(path_or_name, "path_or_name");
    const uint64_t budget = sim->options.memory_budget();
    sim->loaded = std::make_unique<Loaded>(
        open_initial_state(source, is_snapshot_file(source) ? std::nullopt : std::optional(seed),
                           overrides_of(params, param_count), budget),
        sim->options, budget);
  });
}

droves_status droves_load_text(droves_sim* sim, const char* text, size_t size, const char* file,
                               uint64_t seed, const droves_value* params, size_t param_count) {
  return guarded(sim, Needs::Idle, [&] {
    const Overrides overrides = overrides_of(params, param_count);
    Scenario scenario =
        parse_scenario(byte_view(text, size, "text"), file != nullptr ? file : "<text>", overrides);
    sim->loaded = std::make_unique<Loaded>(InitialState{std::move(scenario), {seed, overrides}},
                                           sim->options, sim->options.memory_budget());
  });
}

droves_status droves_save(droves_sim* sim, const void** bytes, size_t* size) {
  return with_game(sim, [&](Loaded& loaded) {
    const Result result(bytes, "bytes", size, "size");
    std::string saved;
    saved.reserve(loaded.snapshot.size() + loaded.snapshot.size() / 8);
    encode_snapshot(
        loaded.game.simulation().snapshot(), [&](std::string_view part) { saved += part; },
        Compression::Fast);
    loaded.snapshot = std::move(saved);
    result.set(loaded.snapshot);
  });
}

droves_status droves_restore(droves_sim* sim, const void* bytes, size_t size) {
  return guarded(sim, Needs::Idle, [&] {
    // A game keeps its budget, since what is free now leaves out the world that is replaced.
    const uint64_t budget =
        sim->loaded ? sim->loaded->game.memory_budget() : sim->options.memory_budget();
    InitialState initial = restored(*sim, byte_view(bytes, size, "bytes"), budget);
    // If the rest fails, the game that is loaded comes back from its checkpoint.
    std::unique_ptr<Engine> used =
        sim->loaded ? sim->loaded->game.give_up_engine(initial, sim->options) : nullptr;
    auto next = std::make_unique<Loaded>(std::move(initial), sim->options, budget, std::move(used));
    if (sim->loaded) next->game.watch(carried_over(sim->loaded->game, next->game.model()));
    sim->loaded = std::move(next);
  });
}

droves_status droves_other_revision(droves_sim* sim, uint32_t* revision) {
  return with_game(
      sim, [&](Loaded& loaded) { *non_null(revision, "revision") = loaded.game.other_rules(); });
}

droves_status droves_step(droves_sim* sim, uint32_t ticks) {
  return step(sim, {ticks, Length::Unit::Ticks});
}

droves_status droves_step_days(droves_sim* sim, uint32_t days) {
  return step(sim, {days, Length::Unit::Days});
}

droves_status droves_step_async(droves_sim* sim, uint32_t ticks) {
  return with_game(sim, [&](Loaded& /*loaded*/) {
    sim->stop = false;
    sim->worker.begin([sim, ticks] {
      run_for(*sim, [&] { sim->loaded->game.step({ticks, Length::Unit::Ticks}, sim->stop); });
    });
  });
}

droves_status droves_poll(droves_sim* sim, int32_t* done) {
  return guarded(sim, Needs::Nothing,
                 [&] { *non_null(done, "done") = sim->worker.is_done() ? 1 : 0; });
}

droves_status droves_wait(droves_sim* sim) {
  return guarded(sim, Needs::Nothing, [&] { sim->worker.finish(); });
}

droves_status droves_stop(droves_sim* sim) {
  return guarded(sim, Needs::Nothing, [&] {
    sim->stop = true;
    sim->worker.finish();
  });
}
