// Runs launches. Blocks, and the warps within a block, go in a shuffled but repeatable order.
#pragma once

#include <memory>
#include <random>
#include <vector>

#include "tests/cuda_emulator/card/warp.h"
#include "tests/cuda_emulator/counters.h"

namespace droves::emulator {

class Executor {
 public:
  explicit Executor(Memory& memory) : block_(memory) {}

  void run(const Launch& launch, const Origin& origin, std::uint32_t seed, Counters& counters);

 private:
  void run_block();
  void pass_barrier(const std::vector<Warp*>& waiting);

  BlockState block_;
  std::minstd_rand random_;
  /// A warp that exits leaves its place to the next, so a kernel with no barrier uses only one.
  std::vector<std::unique_ptr<Warp>> warps_;
  std::vector<std::uint32_t> warp_order_;
};

}  // namespace droves::emulator
