// Limits that the back ends rely on. The loader refuses a scenario that passes one.
#pragma once

#include <cstdint>

namespace droves::limits {

// Births are ordered by one 64-bit sort key, whose bits are shared between these four.
inline constexpr uint32_t kWorlds = 1U << 16U;
inline constexpr uint32_t kKinds = 255;
inline constexpr uint32_t kAgents = 1U << 28U;     ///< Of one kind, over all worlds.
inline constexpr uint32_t kBirthStatements = 512;  ///< `spawn` and `breed`, in one kind.

inline constexpr uint32_t kActions = 128;  ///< In one kind.
inline constexpr uint32_t kClaims = 512;   ///< In the scenario: a bid's sort key numbers its var.
inline constexpr uint32_t kKindsWithRadius = 32;  ///< A launch takes them all as its arguments.
inline constexpr uint32_t kDnaLetters = 1024;
inline constexpr uint32_t kGoods = 32;             ///< In one bag.
inline constexpr uint32_t kLinkHops = 4;           ///< That one read passes through.
inline constexpr uint32_t kCells = 1U << 24U;      ///< Of one grid: `index` must be exact.
inline constexpr uint32_t kTicks = 4'000'000'000;  ///< The clock is 32 bits.
/// Longer waits for a seat count as equal, since a bid's sort key has no more bits.
inline constexpr uint32_t kLongestWait = (1U << 24U) - 1;
/// An agent counts no more ticks between two turns, so that `dt` is exact as a float32.
inline constexpr uint32_t kMostSkipped = (1U << 24U) - 1;

// Of one kind's planner. Facts, steps and goals are each a bit of one word.
inline constexpr uint32_t kFacts = 32;
inline constexpr uint32_t kPlanSteps = 32;
inline constexpr uint32_t kGoals = 32;
inline constexpr uint32_t kPlanDepth = 32;
/// The partial plans that one search looks at. It decides results, so it can never change.
inline constexpr uint32_t kPlanTries = 4096;

// Squared distances must neither overflow nor vanish in float32.
inline constexpr float kSmallestSide = 1e-3F;
inline constexpr float kLargestSide = 1e7F;
/// False for NaN.
constexpr bool allows_side(float side) { return side >= kSmallestSide && side <= kLargestSide; }

// Of one expression, with derived values and curves written out: the reference walks that tree.
inline constexpr uint32_t kExprNodes = 100'000;
inline constexpr uint32_t kExprDepth = 400;

}  // namespace droves::limits
