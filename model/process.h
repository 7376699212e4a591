// How an owner of threads learns that it is now in a forked child, which has none of them.
#pragma once

#include <cstdint>

namespace droves {

/// It differs in a child that was forked.
int64_t process_id();

}  // namespace droves
