#include "host/capi/handle.h"

#include <fmt/format.h>

#include <cmath>
#include <exception>
#include <new>
#include <system_error>
#include <tuple>

#include "host/platform/per_thread.h"
#include "host/sim/state_editor.h"
#include "model/float_mode.h"

namespace droves::capi {
namespace {

/// The handle that another thread had when this one last called. Its own error is that thread's.
const droves_sim*& found_in_use() { return per_thread<const droves_sim*>(); }

droves_status noted(droves_sim& sim, droves_status status, const char* words) noexcept {
  try {
    sim.error_text = words;
    sim.error = sim.error_text.c_str();
  } catch (const std::bad_alloc&) {
    sim.error = droves_status_text(status);
  }
  return status;
}

}  // namespace

CallGuard::CallGuard(droves_sim& sim) noexcept
    : sim_(sim.in_call.exchange(true, std::memory_order_acquire) ? nullptr : &sim) {
  found_in_use() = is_refused() ? &sim : nullptr;
}

CallGuard::~CallGuard() {
  if (!is_refused()) sim_->in_call.store(false, std::memory_order_release);
}

const char* error_of(const droves_sim& sim) noexcept {
  return found_in_use() == &sim ? "another thread is in a call on this simulation" : sim.error;
}

bool drop_game_torn_by_fork(droves_sim& sim) noexcept {
  if (!sim.worker.has_job()) return false;
  sim.worker.begin_afresh_if_forked();
  if (sim.worker.has_job()) return false;
  // It may be halfway through any change, so not even its destructor can run.
  std::ignore = sim.loaded.release();
  sim.queued.clear();
  return true;
}

void run_for(droves_sim& sim, void (*work)(const void*), const void* context) {
  const FloatMode mode;
  const ScopedGroundCache loan(sim.ground_cache);
  work(context);
}

droves_status note_failure(droves_sim& sim, bool may_have_harmed_game) noexcept {
  const auto fatal = [&](droves_status status, const char* words) {
    if (may_have_harmed_game && sim.loaded && !sim.worker.has_job()) sim.loaded->game.abandon();
    return noted(sim, status, words);
  };
  try {
    throw;
  } catch (const CallError& error) {
    return noted(sim, error.status, error.what());
  } catch (const UnknownName& error) {
    return noted(sim, DROVES_UNKNOWN_NAME, error.what());
  } catch (const NoSuchAgent& error) {
    return noted(sim, DROVES_NO_SUCH_AGENT, error.what());
  } catch (const InputError& error) {
    return noted(sim, DROVES_BAD_INPUT, error.what());
  } catch (const OutOfMemory& error) {
    return fatal(DROVES_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return fatal(DROVES_OUT_OF_MEMORY, "not enough memory");
  } catch (const std::length_error&) {
    return fatal(DROVES_OUT_OF_MEMORY, "not enough memory");
  } catch (const MachineError& error) {
    return fatal(DROVES_MACHINE_ERROR, error.what());
  } catch (const std::system_error& error) {
    return fatal(DROVES_MACHINE_ERROR, error.what());
  } catch (const std::exception& error) {
    return fatal(DROVES_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fatal(DROVES_INTERNAL_ERROR, droves_status_text(DROVES_INTERNAL_ERROR));
  }
}

void require(droves_sim& sim, Needs needs) {
  if (drop_game_torn_by_fork(sim) && needs != Needs::Idle)
    throw CallError(DROVES_NOT_LOADED, "the process forked during a step: load or restore again");
  if ((needs == Needs::Idle || needs == Needs::Game) && sim.worker.has_job())
    throw CallError(DROVES_BUSY, "a step is under way: call droves_wait first");
  if ((needs == Needs::Scenario || needs == Needs::Game) && !sim.loaded)
    throw CallError(DROVES_NOT_LOADED, "no scenario has been loaded");
}

void finish_step(droves_sim& sim) {
  if (!sim.worker.has_job()) return;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const NoSuchAgent&) {  // NOLINT(bugprone-empty-catch): it has died during the step.
    } catch (...) {
      if (!sim.unreported) sim.unreported = std::current_exception();
      note_failure(sim, true);
    }
  };
  attempt([&] { sim.worker.finish(); });
  sim.loaded->frames.publish();
  for (const Input& input : sim.queued) attempt([&] { input(*sim.loaded, Timing::Late); });
  sim.queued.clear();
}

void refuse(const std::string& message) { throw CallError(DROVES_BAD_ARGUMENT, message); }

std::string_view byte_view(const void* bytes, size_t size, const char* name) {
  return {non_null(static_cast<const char*>(bytes), size, name).data(), size};
}

double finite_number(double number, const char* name) {
  if (!std::isfinite(number)) refuse(fmt::format("'{}' cannot be {}", name, number));
  return number;
}

Overrides overrides_of(const droves_value* params, size_t count) {
  Overrides overrides;
  for (const droves_value& param : non_null(params, count, "params")) {
    const char* name = non_null(param.name, "name");
    if (std::isnan(param.value)) finite_number(param.value, name);
    overrides[name] = param.value;
  }
  return overrides;
}

KindId kind_in(const Game& game, const char* kind) {
  return game.names().kind(non_null(kind, "kind"));
}

}  // namespace droves::capi
