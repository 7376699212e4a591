// Open MPI does not run on Windows, so a process there always works alone.
#include <cstdlib>

#include "host/lab/communicator.h"

namespace droves::lab {

size_t unjoined_copies() {
  const char* size = std::getenv("PMI_SIZE");  // Microsoft's mpiexec sets it.
  return size == nullptr ? 0 : std::strtoul(size, nullptr, 10);
}

std::unique_ptr<Communicator> join_ranks() { return nullptr; }

}  // namespace droves::lab
