// The processors and the memory that the operating system lets this process have. A run keeps to a
// memory budget, so that it stops with a message before the system kills it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace droves {

/// How many processors this process may run on, and has the quota to keep busy.
int usable_cores();

inline constexpr uint64_t kMegabyte = 1'000'000;

/// The bytes that are free in the machine and in every control group that holds this process, by
/// the `proc` and `sys` folders under `root`. Empty if they do not say.
std::optional<uint64_t> free_memory(const std::filesystem::path& root = "/");

/// What is free and within the process's own limits, less headroom for all but the engine.
uint64_t default_memory_budget();

/// The least of the process's own limits on its memory, in bytes, if it has any.
std::optional<uint64_t> address_space_limit();

/// The bytes that are free, on a system that does not tell them in /proc.
std::optional<uint64_t> reported_free_memory();

/// A hint for memory that has not been touched yet, and will all be used.
void prefer_huge_pages(void* memory, size_t bytes);

}  // namespace droves
