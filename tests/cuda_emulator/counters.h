// What the emulated driver has counted. A test finds the function with dlsym.
#pragma once

#include <cstdint>

namespace droves::emulator {

/// Totals for one card since the library was loaded. Work is counted when it runs, which is when
/// something waits for it, and a graph's nodes are counted each time that they run.
struct Counters {
  std::uint64_t kernels = 0;
  std::uint64_t fills = 0;
  std::uint64_t copies = 0;  ///< From the card to itself.
  std::uint64_t uploads = 0;
  std::uint64_t downloads = 0;
  std::uint64_t waits = 0;  ///< Synchronisations, pageable downloads, frees and module unloads.
  std::uint64_t graph_launches = 0;
  std::uint64_t graphs_made = 0;  ///< Graphs that were instantiated.
  std::uint64_t ptx_modules = 0;  ///< Modules that were loaded from PTX text.
  std::uint64_t allocations = 0;
  std::uint64_t bytes_held = 0;    ///< What cuMemAlloc has given and has not had back.
  std::uint64_t ptx_kernels = 0;   ///< Launches of kernels from modules of PTX text.
  std::uint64_t instructions = 0;  ///< PTX instructions, counted once for each thread.
  /// For each launch, 4 for each global word that it reads before writing it, and 4 for each that
  /// it writes. Fills and copies add the bytes of the card's memory that they read and write.
  std::uint64_t bytes_touched = 0;
  /// The most on one global word in any one launch, since the counters were last read.
  std::uint64_t most_atomics_on_a_word = 0;
};

}  // namespace droves::emulator

extern "C" __attribute__((visibility("default"))) void droves_emulator_counters(
    int card, droves::emulator::Counters* counters);
