// The functions of droves.h that load, save, restore and update a simulation.
#include <algorithm>
#include <memory>
#include <utility>

#include "host/capi/handle.h"
#include "host/platform/file_source.h"
#include "host/save/envelope.h"
#include "host/sim/renames.h"
#include "host/sim/update.h"

using namespace droves;
using namespace droves::capi;

namespace {

/// Null unless the game supplies the files.
std::unique_ptr<FileSource> files_of(const droves_sim& sim) {
  if (sim.file_reader == nullptr) return nullptr;
  return std::make_unique<FileSource>(
      [&sim](const std::string& path) -> std::optional<std::string_view> {
        const void* bytes = nullptr;
        size_t size = 0;
        if (sim.file_reader(sim.file_reader_user, path.c_str(), &bytes, &size) == 0)
          return std::nullopt;
        return byte_view(bytes, size, "bytes");
      });
}

Scenario scenario_from(const char* text, size_t size, const char* file,
                       const Overrides& overrides) {
  return parse_scenario(byte_view(text, size, "text"), file != nullptr ? file : "<text>",
                        overrides);
}

/// Watches the same events, and keeps the same frames, as far as the next game has them. `named`
/// has the earlier game's kinds and columns, under the names that the next one uses.
void keep_choices(const Loaded& earlier, const NameTable& named, Loaded& next) {
  const Model& model = next.game.model();
  const EventMask& watched = earlier.game.watched();
  EventMask watch = {.world = watched.world};
  for (KindId kind = 0; kind < watched.types.size(); ++kind) {
    const std::optional<KindId> same = index_named(model.kinds, named.kinds()[kind]);
    if (!same) continue;
    watch.types.resize(model.kinds.size());
    watch.types[*same] = watched.types[kind];
  }
  next.game.watch(watch);
  for (const auto& [kind, columns] : earlier.frames.choices()) {
    const std::optional<KindId> same = index_named(model.kinds, named.kinds()[kind]);
    if (!same) continue;
    const std::span before = earlier.game.names().columns(kind);
    std::vector<const Column*> kept;
    for (const Column* column : columns) {
      const auto place = std::ranges::find(before, column->name) - before.begin();
      const std::string name = named.columns(kind)[static_cast<size_t>(place)];
      if (std::ranges::count(next.game.names().columns(*same), name) != 0)
        kept.push_back(&next.game.names().column(*same, name));
    }
    next.frames.keep(*same, kept);
  }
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

/// Without a history, the log keeps only the seed and the latest scenario, which holds the params.
void forget_earlier_scenarios(Inputs& inputs) {
  const LoggedCommand change = std::move(inputs.log.back());
  inputs.log.pop_back();
  std::vector<LoggedCommand> log;
  skip_in_log(log, inputs.log.empty() ? change.tick : inputs.log.front().tick, Gap{});
  for (const LoggedCommand& entry : inputs.log) {
    if (std::holds_alternative<Reseed>(entry.command)) skip_in_log(log, entry.tick, entry.command);
  }
  log.push_back(change);
  inputs.log = std::move(log);
}

droves_status update(droves_sim* sim, const droves_value* params, size_t param_count,
                     const char** report, const ScenarioLoader& load) {
  return with_game(sim, [&](Loaded& loaded) {
    const std::unique_ptr<FileSource> files = files_of(*sim);
    const uint64_t budget = loaded.game.memory_budget();
    EditResult edited = update_world(loaded.game.simulation().here(), load,
                                     overrides_of(params, param_count), budget);
    std::string lines;
    for (const std::string& line : edited.resets) lines += line + "\n";
    if (edited.initial.scenario.model != loaded.game.scenario().model) {
      if (!sim->options.keeps_history) forget_earlier_scenarios(edited.initial.inputs);
      auto next = std::make_unique<Loaded>(std::move(edited.initial), sim->options, budget);
      const NameTable named(
          std::make_shared<Model>(with_later_names(loaded.game.model(), next->game.model())));
      keep_choices(loaded, named, *next);
      next->game.take_inputs_of(loaded.game);
      sim->loaded = std::move(next);
    }
    sim->loaded->update_report = std::move(lines);
    if (report != nullptr) *report = sim->loaded->update_report.c_str();
  });
}

}  // namespace

droves_status droves_set_file_reader(droves_sim* sim, droves_file_reader reader, void* user) {
  return guarded(sim, Needs::Nothing, [&] {
    sim->file_reader = reader;
    sim->file_reader_user = user;
  });
}

droves_status droves_load(droves_sim* sim, const char* path_or_name, uint64_t seed,
                          const droves_value* params, size_t param_count) {
  return guarded(sim, Needs::Idle, [&] {
    const std::string source = non_null(path_or_name, "path_or_name");
    const std::unique_ptr<FileSource> files = files_of(*sim);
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
    const std::unique_ptr<FileSource> files = files_of(*sim);
    const Overrides overrides = overrides_of(params, param_count);
    Scenario scenario = scenario_from(text, size, file, overrides);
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
    if (sim->loaded) keep_choices(*sim->loaded, sim->loaded->game.names(), *next);
    sim->loaded = std::move(next);
  });
}

droves_status droves_update(droves_sim* sim, const char* path_or_name, const droves_value* params,
                            size_t param_count, const char** report) {
  return update(sim, params, param_count, report, [&](const Overrides& overrides) {
    return load_scenario(non_null(path_or_name, "path_or_name"), overrides);
  });
}

droves_status droves_update_text(droves_sim* sim, const char* text, size_t size, const char* file,
                                 const droves_value* params, size_t param_count,
                                 const char** report) {
  return update(sim, params, param_count, report, [&](const Overrides& overrides) {
    return scenario_from(text, size, file, overrides);
  });
}

droves_status droves_other_revision(droves_sim* sim, uint32_t* revision) {
  return with_game(
      sim, [&](Loaded& loaded) { *non_null(revision, "revision") = loaded.game.other_rules(); });
}
