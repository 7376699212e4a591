// What the engine needs from the operating system.
#pragma once

#include <cstddef>
#include <cstdint>

namespace droves {

/// By this an owner of threads detects that it is in a forked child, where those threads do not
/// exist.
int64_t process_id();

/// A hint for memory that has not been touched yet.
void prefer_huge_pages(void* memory, size_t bytes);

}  // namespace droves
