#include <process.h>

#include "model/process.h"

namespace droves {

int64_t process_id() { return _getpid(); }

}  // namespace droves
