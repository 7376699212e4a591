// The emulated driver, as a test that runs on it sees it.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

#include "tests/cuda_emulator/counters.h"

namespace droves::test {

template <class Function>
Function* in_emulator(const char* name) {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr)
    throw std::runtime_error(std::string(name) +
                             " is missing. Is cuda-emulator/ in LD_LIBRARY_PATH?");
  return reinterpret_cast<Function*>(function);
}

inline emulator::Counters counters_of(int card = 0) {
  emulator::Counters counters;
  in_emulator<decltype(droves_emulator_counters)>("droves_emulator_counters")(card, &counters);
  return counters;
}

}  // namespace droves::test
