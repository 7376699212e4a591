// Which card a simulation takes, and that it stays there.
#include <cuda.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <thread>

#include "kernels/engines.h"
#include "tests/capi/support.h"
#include "tests/gpu/emulator.h"

namespace droves::test {
namespace {

#define DROVES_DRIVER(name) in_emulator<decltype(name)>(#name)

class TwoCards : public testing::Test {
 protected:
  void SetUp() override { setenv("DROVES_EMULATOR_CARDS", "2", 1); }
  void TearDown() override {
    DROVES_DRIVER(cuCtxSetCurrent)(nullptr);
    kernels::prefer_gpu(0);
    unsetenv("DROVES_EMULATOR_CARDS");
  }

  /// As cudaSetDevice does.
  static CUcontext choose_card(int card) {
    CUcontext context = nullptr;
    EXPECT_EQ(DROVES_DRIVER(cuInit)(0), CUDA_SUCCESS);
    EXPECT_EQ(DROVES_DRIVER(cuDevicePrimaryCtxRetain)(&context, card), CUDA_SUCCESS);
    EXPECT_EQ(DROVES_DRIVER(cuCtxSetCurrent)(context), CUDA_SUCCESS);
    return context;
  }

  static CUcontext current() {
    CUcontext context = nullptr;
    EXPECT_EQ(DROVES_DRIVER(cuCtxGetCurrent)(&context), CUDA_SUCCESS);
    return context;
  }
};

TEST_F(TwoCards, AHostThatHasChosenCard1StaysOnIt) {
  const emulator::Counters first = counters_of(0);
  const uint64_t kernels_before = counters_of(1).kernels;
  CUcontext chosen = choose_card(1);
  Sim sim = pasture(DROVES_BACKEND_CUDA);
  Sim plain = pasture();
  for (Sim* each : {&sim, &plain}) {
    each->step_async(6);
    each->wait();
    // An order makes the engine begin afresh, here on a thread that has no current device.
    std::thread([&] { give_every_input(*each); }).join();
  }
  EXPECT_EQ(sim.hash(), plain.hash());
  EXPECT_EQ(current(), chosen);
  EXPECT_GT(counters_of(1).kernels, kernels_before);
  EXPECT_EQ(counters_of(0).kernels, first.kernels);
  EXPECT_EQ(counters_of(0).allocations, first.allocations);
}

TEST_F(TwoCards, ASimulationLeavesTheHostsOwnCardCurrent) {
  choose_card(1);
  Sim sim = pasture(DROVES_BACKEND_CUDA);
  CUcontext other = choose_card(0);
  const uint64_t kernels_before = counters_of(0).kernels;
  sim.step(5);
  EXPECT_EQ(current(), other);
  EXPECT_EQ(counters_of(0).kernels, kernels_before);
}

TEST_F(TwoCards, RanksTakeTheCardsInTurn) {
  for (uint32_t rank = 0; rank < 5; ++rank) {
    kernels::prefer_gpu(rank);
    EXPECT_EQ(kernels::probe_gpu().description, "Emulated GPU " + std::to_string(rank % 2));
  }
}

}  // namespace
}  // namespace droves::test
