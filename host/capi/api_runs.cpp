// The functions of droves.h that create, set up and step a simulation.
#include <fmt/format.h>

#include <array>
#include <new>

#include "host/capi/handle.h"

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

void step_and_capture(droves_sim& sim, Length length) {
  sim.loaded->game.step(length, sim.stop);
  sim.loaded->frames.capture();
}

droves_status step(droves_sim* sim, Length length) {
  return with_game(sim, [&](Loaded& loaded) {
    sim->stop = false;
    step_and_capture(*sim, length);
    loaded.frames.publish();
  });
}

void finish_and_report(droves_sim& sim) {
  finish_step(sim);
  if (sim.unreported) std::rethrow_exception(std::exchange(sim.unreported, nullptr));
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

droves_status droves_set_job_system(droves_sim* sim, droves_job_runner runner, void* user,
                                    uint32_t jobs) {
  return guarded(sim, Needs::Idle, [&] {
    sim->options = with_option(sim->options, DROVES_OPTION_THREADS, jobs);
    sim->options.jobs = {runner, user};
  });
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
      run_for(*sim, [&] { step_and_capture(*sim, {ticks, Length::Unit::Ticks}); });
    });
  });
}

droves_status droves_poll(droves_sim* sim, int32_t* done) {
  return guarded(sim, Needs::Nothing,
                 [&] { *non_null(done, "done") = sim->worker.is_done() ? 1 : 0; });
}

droves_status droves_wait(droves_sim* sim) {
  return guarded(sim, Needs::Nothing, [&] { finish_and_report(*sim); });
}

droves_status droves_stop(droves_sim* sim) {
  return guarded(sim, Needs::Nothing, [&] {
    sim->stop = true;
    finish_and_report(*sim);
  });
}
