// Detects mpirun from its environment variables, and loads the MPI module.
#include <dlfcn.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "host/lab/communicator.h"
#include "kernels/engines.h"
#include "model/errors.h"

namespace droves::lab {
namespace {

namespace fs = std::filesystem;

size_t number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtoul(text, nullptr, 10);
}

void* load_module() {
  std::error_code no_proc;
  const fs::path folder = fs::read_symlink("/proc/self/exe", no_proc).parent_path();
  const fs::path installed = folder / "../lib/droves/libdroves-mpi.so";
  const fs::path module = fs::exists(installed) ? installed : folder / installed.filename();
  if (!fs::exists(module)) {
    throw MachineError("this build cannot share runs between ranks: there is no " +
                       module.string() +
                       ". Install Open MPI (libopenmpi-dev), then configure and build again");
  }
  // Open MPI's own plug-ins look for its symbols in the global scope.
  void* handle = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = handle == nullptr ? nullptr : dlsym(handle, "droves_open_mpi");
  if (entry == nullptr) throw MachineError(std::string("cannot load MPI: ") + dlerror());
  return entry;
}

}  // namespace

size_t unjoined_copies() {
  if (number_in("OMPI_COMM_WORLD_SIZE") != 0) return 0;
  return std::max(number_in("PMI_SIZE"), number_in("SLURM_STEP_NUM_TASKS"));
}

std::unique_ptr<Communicator> join_ranks() {
  if (number_in("OMPI_COMM_WORLD_SIZE") < 2) return nullptr;
  kernels::prefer_gpu(static_cast<uint32_t>(number_in("OMPI_COMM_WORLD_LOCAL_RANK")));
  const auto open = reinterpret_cast<decltype(&droves_open_mpi)>(load_module());
  cpu_set_t cores = {};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::unique_ptr<Communicator>(
      open(reinterpret_cast<unsigned char*>(&cores), sizeof cores));
}

}  // namespace droves::lab
