#include "tests/cuda_emulator/card/executor.h"

#include <algorithm>
#include <numeric>

#include "tests/cuda_emulator/error.h"

namespace droves::emulator {

void Executor::run(const Launch& launch, const Origin& origin, std::uint32_t seed,
                   Counters& counters) {
  if (block_.races.exhausted()) {
    block_.races = RaceDetector();
    block_.shared_shadow = Shadow(block_.shared.size());
    block_.memory.forget_accesses();
  }
  block_.launch = &launch;
  block_.origin = origin;
  block_.instructions = 0;
  block_.races.begin_launch();
  random_.seed(seed * 0x9e3779b9U);

  warp_order_.resize((launch.threads + kLanes - 1) / kLanes);
  std::iota(warp_order_.begin(), warp_order_.end(), 0);
  std::vector<std::uint32_t> block_order(launch.blocks);
  std::iota(block_order.begin(), block_order.end(), 0);
  std::ranges::shuffle(block_order, random_);
  for (const std::uint32_t index : block_order) {
    block_.index = index;
    run_block();
  }

  ++counters.kernels;
  counters.instructions += block_.instructions;
  counters.bytes_touched += 4 * block_.races.words_touched();
  counters.most_atomics_on_a_word =
      std::max<std::uint64_t>(counters.most_atomics_on_a_word, block_.races.most_atomics());
}

void Executor::run_block() {
  std::memset(block_.shared.data(), kPoison, block_.launch->kernel->shared_bytes);
  std::memset(&block_.shared[kDynamicShared], kPoison, block_.launch->shared_bytes);
  block_.races.begin_block();
  std::ranges::shuffle(warp_order_, random_);
  std::vector<Warp*> waiting;
  for (const std::uint32_t index : warp_order_) {
    if (warps_.size() == waiting.size()) warps_.push_back(std::make_unique<Warp>(block_));
    Warp& warp = *warps_[waiting.size()];
    warp.start(index, random_() % kLanes);
    warp.run();
    if (warp.live() != 0) waiting.push_back(&warp);
  }
  while (!waiting.empty()) {
    pass_barrier(waiting);
    std::ranges::shuffle(waiting, random_);
    for (Warp* warp : waiting) warp->run();
    std::erase_if(waiting, [](const Warp* warp) { return warp->live() == 0; });
  }
}

// Threads that have exited count as having arrived, as they do on a card.
void Executor::pass_barrier(const std::vector<Warp*>& waiting) {
  const Warp& leader = *waiting.front();
  const Instruction& barrier = *leader.barrier();
  std::uint64_t votes = 0, threads = 0;
  for (const Warp* warp : waiting) {
    if (warp->barrier() != &barrier) {
      violation(CUDA_ERROR_LAUNCH_FAILED,
                "kernel {}, PTX line {}, block {}: thread {} waits at this barrier, but thread {} "
                "at the one at line {}",
                leader.kernel().name, barrier.line, block_.index,
                leader.thread(first_lane(leader.live())), warp->thread(first_lane(warp->live())),
                warp->barrier()->line);
    }
    if (barrier.inner == nullptr) continue;
    votes += std::popcount(warp->predicate(barrier.operands[2]) & warp->live());
    threads += std::popcount(warp->live());
  }
  for (Warp* warp : waiting) {
    if (barrier.inner != nullptr) {
      warp->offered[0] = votes;
      warp->offered[1] = threads;
      barrier.inner(*warp, barrier, warp->live());
    }
    warp->leave_barrier();
  }
  block_.races.pass_barrier();
}

}  // namespace droves::emulator
