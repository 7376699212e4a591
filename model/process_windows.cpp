#include <process.h>

#include "model/process.h"

namespace droves {

int64_t process_id() { return _getpid(); }

// Windows gives large pages only to a process with a privilege for them.
void prefer_huge_pages(void* /*memory*/, size_t /*bytes*/) {}

}  // namespace droves
