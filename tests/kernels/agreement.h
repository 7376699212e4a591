// Checks that back ends agree with each other.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "host/save/hash.h"
#include "host/verify/compare.h"
#include "host/verify/random_scenario.h"
#include "kernels/engines.h"

namespace droves::test {

inline constexpr uint64_t kAnyMemory = ~uint64_t{0};
inline constexpr EngineSpec kRef = {Backend::Ref};
inline constexpr EngineSpec kCpu = {Backend::Cpu};
inline constexpr EngineSpec kCudaOnHost = {Backend::CudaOnHost};

inline InitialState from_text(std::string_view text, const Overrides& overrides = {},
                              uint64_t seed = 1) {
  return {parse_scenario(text, "test.toml", overrides), {seed, overrides}};
}

inline InitialState random_initial_state(uint64_t seed) {
  return from_text(random_scenario(seed), {}, seed);
}

/// Its small steps use its threads too.
inline std::unique_ptr<Engine> engine_for(const InitialState& initial, EngineSpec entry) {
  return std::move(make_contenders(initial.scenario.model, {&entry, 1}, kAnyMemory).front().engine);
}

inline void tick(Engine& engine, uint32_t ticks) {
  for (uint32_t i = 0; i < ticks; ++i) engine.tick();
}

inline uint64_t hash_after(const InitialState& initial, EngineSpec entry, uint32_t ticks) {
  const std::unique_ptr<Engine> engine = engine_for(initial, entry);
  initial.begin(*engine);
  tick(*engine, ticks);
  return hash_state(initial.model(), engine->state(0));
}

/// With the GPU too, if there is one.
inline std::vector<EngineSpec> and_gpu(std::vector<EngineSpec> entries) {
  if (kernels::probe_gpu().usable) entries.push_back({Backend::Cuda});
  return entries;
}

/// Compares after every phase, with the GPU too if there is one.
inline Comparison expect_same(const InitialState& initial, std::vector<EngineSpec> entries,
                              uint32_t ticks) {
  Comparison comparison = compare(
      initial, make_contenders(initial.scenario.model, and_gpu(std::move(entries)), kAnyMemory),
      {ticks, Length::Unit::Ticks});
  EXPECT_EQ(comparison.divergence ? describe(*comparison.divergence) : "", "");
  return comparison;
}

/// Threads run apart from the rest, since OpenMP starts new ones whenever a team changes its size.
inline Comparison expect_same_everywhere(const InitialState& initial, uint32_t ticks) {
  Comparison comparison = expect_same(initial, {kRef, kCpu, kCudaOnHost}, ticks);
  for (const int threads : {2, 7}) {
    EXPECT_EQ(hash_after(initial, {Backend::Cpu, threads}, ticks), comparison.results.front().hash)
        << threads << " threads";
  }
  return comparison;
}

}  // namespace droves::test
