// Defines the `droves_sim` handle, and the guard round every C call, which checks the handle and
// turns exceptions into status codes.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "droves.h"
#include "host/capi/agent_query.h"
#include "host/capi/game.h"
#include "host/capi/kept_frames.h"
#include "host/capi/worker_thread.h"
#include "host/terrain/ground.h"

namespace droves::capi {

/// All that a load, a restore or an update replaces.
struct Loaded {
  Loaded(InitialState initial, const Options& options, uint64_t memory_budget,
         std::unique_ptr<Engine> used = nullptr)
      : game(std::move(initial), options, memory_budget, std::move(used)) {}

  Game game;
  AgentQuery query{game};
  KeptFrames frames{game, query};

  // The buffers that the caller has been given pointers to.
  std::string snapshot;
  std::string recording;
  std::string explanation;
  std::string warnings;
  std::string update_report;
  std::vector<double> metrics;
  std::vector<uint64_t> in_circle;
  std::vector<uint64_t> in_box;
  std::vector<droves_event> events;
  std::vector<droves_event_detail> details;
  std::shared_ptr<const Terrain> terrain;
  std::vector<droves_point> path;
  std::vector<uint8_t> blocked;

  std::vector<uint32_t> search_pool;
};

/// One that was queued is late, and may find that its agents have died.
enum class Timing : uint8_t { AtOnce, Late };
using Input = std::function<void(Loaded&, Timing)>;

}  // namespace droves::capi

struct droves_sim {
  droves::capi::Options options;
  std::unique_ptr<droves::capi::Loaded> loaded;
  std::vector<droves::capi::Input> queued;
  std::exception_ptr unreported;  ///< For the next `droves_wait`.  ///< While a step is under way.
  droves_file_reader file_reader = nullptr;
  void* file_reader_user = nullptr;
  droves::GroundCache ground_cache;
  const char* error = "";
  std::string error_text;
  std::atomic<bool> stop = false;
  std::atomic<bool> in_call = false;
  droves::capi::WorkerThread worker;  ///< Last, so that it ends before all that it uses.
};

namespace droves::capi {

/// The caller's mistake, which has changed nothing.
class CallError : public std::runtime_error {
 public:
  CallError(droves_status code, const std::string& message)
      : std::runtime_error(message), status(code) {}
  droves_status status;
};

/// What a call needs of its handle. One that needs only `Idle` builds its result separately, so
/// that its failure cannot harm a game that is loaded. `Scenario` is a game that may be stepping,
/// of which only the model, the names and the kept frames may be read.
enum class Needs : uint8_t { Nothing, Idle, Scenario, Game };

/// Keeps other threads out of a handle for the length of one call.
class CallGuard {
 public:
  explicit CallGuard(droves_sim& sim) noexcept;
  CallGuard(const CallGuard&) = delete;
  CallGuard& operator=(const CallGuard&) = delete;
  ~CallGuard();

  /// If so, the handle must not be touched.
  bool is_refused() const { return sim_ == nullptr; }

 private:
  droves_sim* sim_;
};

/// Why the last call that failed did so.
const char* error_of(const droves_sim& sim) noexcept;
/// In a child that was forked while a step was under way, lets go of the game. True if it did.
bool drop_game_torn_by_fork(droves_sim& sim) noexcept;

/// Calls `work(context)` in the default floating-point mode, and with the handle's own cache.
void run_for(droves_sim& sim, void (*work)(const void*), const void* context);
/// From a handler: notes the exception that is in flight, and returns its code.
droves_status note_failure(droves_sim& sim, bool may_have_harmed_game) noexcept;
void require(droves_sim& sim, Needs needs);

template <class Work>
void run_for(droves_sim& sim, const Work& work) {
  run_for(sim, [](const void* context) { (*static_cast<const Work*>(context))(); }, &work);
}

template <class Work>
droves_status guarded(droves_sim* sim, Needs needs, const Work& work) noexcept {
  if (sim == nullptr) return DROVES_BAD_ARGUMENT;
  const CallGuard guard(*sim);
  if (guard.is_refused()) return DROVES_BUSY;
  try {
    require(*sim, needs);
    run_for(*sim, work);
    return DROVES_OK;
  } catch (...) {
    return note_failure(*sim, needs != Needs::Idle);
  }
}

/// For most calls: `work` is given what is loaded.
template <class Work>
droves_status with_game(droves_sim* sim, const Work& work) noexcept {
  return guarded(sim, Needs::Game, [&] { work(*sim->loaded); });
}

/// For a call that works during a step.
template <class Work>
droves_status with_scenario(droves_sim* sim, const Work& work) noexcept {
  return guarded(sim, Needs::Scenario, [&] { work(std::as_const(*sim->loaded)); });
}

/// Waits for any step that is under way, and applies the inputs that were queued meanwhile. The
/// first error is left in `unreported`.
void finish_step(droves_sim& sim);

/// `prepare` checks what it can from the game's model and names, and returns an `Input` that holds
/// its own copy of the arguments. That is applied now, or queued if a step is under way. A call
/// that `needs_answer` finishes the step instead.
template <class Prepare>
droves_status with_input(droves_sim* sim, const Prepare& prepare,
                         bool needs_answer = false) noexcept {
  return guarded(sim, Needs::Scenario, [&] {
    auto input = prepare(std::as_const(sim->loaded->game));
    if (needs_answer) finish_step(*sim);
    if (!sim->worker.has_job()) return input(*sim->loaded, Timing::AtOnce);
    sim->queued.emplace_back(std::move(input));
  });
}

[[noreturn]] void refuse(const std::string& message);

/// Each returns its argument, or throws a CallError that calls it `name`.
template <class Thing>
Thing* non_null(Thing* pointer, const char* name) {
  if (pointer == nullptr) refuse(std::string("'") + name + "' is null");
  return pointer;
}
template <class Item>
std::span<Item> non_null(Item* items, size_t count, const char* name) {
  return {count == 0 ? items : non_null(items, name), count};
}
std::string_view byte_view(const void* bytes, size_t size, const char* name);
double finite_number(double number, const char* name);

/// Where a call returns an array. Both pointers are checked before any work is done.
template <class Item>
struct Result {
  Result(const Item** to, const char* name, size_t* count_to, const char* count_name = "count")
      : items(non_null(to, name)), count(non_null(count_to, count_name)) {}

  void set(const auto& all) const {
    *items = all.data();
    *count = all.size();
  }

  const Item** items;
  size_t* count;
};

/// Params may be infinite.
Overrides overrides_of(const droves_value* params, size_t count);
KindId kind_in(const Game& game, const char* kind);

}  // namespace droves::capi
