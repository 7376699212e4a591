// The process id, by which an owner of threads detects that it is in a forked child, where those
// threads do not exist.
#pragma once

#include <cstdint>

namespace droves {

int64_t process_id();

}  // namespace droves
