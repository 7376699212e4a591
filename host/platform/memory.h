// How much memory a run may take, so that it stops with a message before the system kills it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace droves {

inline constexpr uint64_t kMegabyte = 1'000'000;

/// The bytes that are free in the machine and in every control group that holds this process, by
/// the `proc` and `sys` folders under `root`. Empty if they do not say.
std::optional<uint64_t> free_memory(const std::filesystem::path& root = "/");

/// What is free and within the process's own limits, less headroom for all but the engine.
uint64_t default_memory_budget();

}  // namespace droves
