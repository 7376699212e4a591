#include <unistd.h>

#include "model/process.h"

namespace droves {

int64_t process_id() { return getpid(); }

}  // namespace droves
