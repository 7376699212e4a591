// The processors and the memory that the operating system lets this process have.
#pragma once

#include <cstdint>
#include <optional>

namespace droves {

/// How many processors this process may run on, and has the quota to keep busy.
int usable_cores();

/// The least of the process's own limits on its memory, in bytes, if it has any.
std::optional<uint64_t> address_space_limit();

/// The bytes that are free, on a system that does not tell them in /proc.
std::optional<uint64_t> reported_free_memory();

}  // namespace droves
