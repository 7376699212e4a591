// The reference back end, which the fast ones are checked against. It is single-threaded and slow,
// and is written to be obviously right. tick/phases.h lists its phases.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "model/engine.h"

namespace droves::ref {

/// How often the reference has run each part of the language, and met each of the rare cases.
struct CoverageCounts {
  std::array<uint64_t, std::size(kOps)> ops = {};
  std::array<uint64_t, kFormCount> forms = {};
  std::array<uint64_t, kReducerCount> reducers = {};
  std::array<uint64_t, Statement::kTypeCount> statements = {};
  uint64_t births = 0;  ///< After the start.
  uint64_t contested_kills = 0;
  uint64_t contested_writes = 0;
  uint64_t contested_births = 0;
  uint64_t contested_seats = 0;  ///< Refused only because others came first, as with claims.
  uint64_t contested_claims = 0;
  uint64_t contested_bags = 0;   ///< Claims to add to a bag that lost.
  uint64_t contested_lists = 0;  ///< Joint claims that lost, though each write could fit alone.
  uint64_t undos = 0;
  uint64_t contested_pairs = 0;  ///< Mutual claims that lost.
  uint64_t contested_homes = 0;  ///< Limited links of newborns that lost.
  uint64_t rival_finds = 0;      ///< Hits by several parts of one sense.
  uint64_t two_parents = 0;
  uint64_t death_rules = 0;
  uint64_t orders = 0;
  uint64_t later_steps = 0;  ///< Choices made past a sequence's first child.
  uint64_t long_plans = 0;   ///< Plans of several steps.
  uint64_t seam_crossings = 0;
  uint64_t detours = 0;   ///< Steps towards a goal that a wall hid.
  uint64_t pursuits = 0;  ///< Targets kept through a detour, in place of what the sense found.
  uint64_t map_changes = 0;
  uint64_t stopped_steps = 0;   ///< Steps made by a statement that met a wall.
  uint64_t walks_compared = 0;  ///< By a sense that picks the nearest on foot.
  uint64_t bent_steps = 0;      ///< Steps changed by collision avoidance.
  uint64_t wakings = 0;         ///< Turns that a write brought forward.
  uint64_t second_steps = 0;    ///< Taken by chasers.
  uint64_t low_parts = 0;       ///< Results of operations that a float32 could not have held.
  uint64_t skipped_writes = 0;  ///< Writes of NaN or infinity.
  uint64_t held_back = 0;       ///< Actions that were unavailable because of an earlier refusal.
  uint64_t seats_by_turn = 0;   ///< Seats won by agents that had waited.
};

std::unique_ptr<Engine> make_engine(std::shared_ptr<const Model> model,
                                    const EngineOptions& options);
/// The same, but the caller can read what the engine counts.
std::unique_ptr<Engine> make_counting_engine(std::shared_ptr<const Model> model,
                                             const EngineOptions& options,
                                             std::shared_ptr<CoverageCounts> coverage);

}  // namespace droves::ref
