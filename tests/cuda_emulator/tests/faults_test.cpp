// Each check on a kernel catches a planted fault, and passes its correct twin.
#include "tests/cuda_emulator/tests/fixture.h"

namespace droves::emulator {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using Faults = CardTest;

TEST_F(Faults, AMissingAtomicIsAStickyRace) {
  const CUdeviceptr total = zeros(4);
  EXPECT_EQ(run("count_threads", {3, 70}, total, 0), "");
  EXPECT_EQ(download(total, 1)[0], 210);
  const std::string fault = run("count_threads", {3, 70}, total, 1);
  EXPECT_THAT(fault, ContainsRegex("kernel count_threads, PTX line [0-9]+, block .: race: thread"));
  EXPECT_EQ(failure(cuMemFree(total)), fault);
}

TEST_F(Faults, ARaceIsFoundWhicheverThreadRunsFirst) {
  EXPECT_EQ(run("read_and_write", {2, 64}, zeros(8), 5, 5), "");
  for (const int other : {1, 40, 100}) {
    restart();
    EXPECT_THAT(run("read_and_write", {2, 64}, zeros(8), 0, other), HasSubstr("race"));
    restart();
    EXPECT_THAT(run("read_and_write", {2, 64}, zeros(8), other, 0), HasSubstr("race"));
  }
}

TEST_F(Faults, AnOverrunIsFoundToTheByte) {
  EXPECT_EQ(run("increment", {1, 32}, zeros(40), 10), "");
  EXPECT_THAT(run("increment", {1, 32}, zeros(39), 10),
              HasSubstr("thread 9 reads 4 bytes out of bounds, at byte 36 of an allocation of 39"));
  restart();
  EXPECT_THAT(run("increment", {}, zeros(4) - 4, 1), HasSubstr("at byte -4"));
}

TEST_F(Faults, AMisalignedAccess) {
  EXPECT_THAT(run("increment", {}, zeros(8) + 2, 1), HasSubstr("misaligned"));
}

TEST_F(Faults, AHostAddress) {
  int value = 0;
  EXPECT_THAT(run("increment", {}, &value, 1), HasSubstr("not a device address"));
}

TEST_F(Faults, AMissingBarrier) {
  const CUdeviceptr values = zeros(800);
  EXPECT_EQ(run("reverse_block", {2, 100, 400}, values, 0), "");
  EXPECT_EQ(download(values, 200)[101], 198);
  EXPECT_THAT(run("reverse_block", {2, 100, 400}, values, 1), ContainsRegex("race.*shared"));
}

TEST_F(Faults, ALockOrdersOnlyThoseWhoShareIt) {
  const CUdeviceptr values = zeros(12);
  EXPECT_EQ(run("count_under_lock", {2, 100}, values, 1), "");
  EXPECT_EQ(download(values, 1)[0], 200);
  EXPECT_THAT(run("count_under_lock", {2, 100}, values, 2), HasSubstr("race"));
}

TEST_F(Faults, SharedAndLocalMemoryHaveBounds) {
  EXPECT_THAT(run("reverse_block", {1, 100, 396}, zeros(400), 0), HasSubstr("dynamic shared"));
  restart();
  EXPECT_EQ(run("index_local", {}, zeros(4), 7), "");
  EXPECT_THAT(run("index_local", {}, zeros(4), 8), HasSubstr("local memory"));
}

TEST_F(Faults, AWarpBarrierOrdersOnlyItsMembers) {
  const CUdeviceptr values = zeros(128);
  EXPECT_EQ(run("swap_lanes", {1, 32}, values, 3, 1), "");
  EXPECT_EQ(download(values, 32)[6], 7);
  EXPECT_THAT(run("swap_lanes", {1, 32}, values, 3, 2), HasSubstr("race"));
  restart();
  EXPECT_THAT(run("swap_lanes", {1, 32}, zeros(128), 1, 1), HasSubstr("not in its own mask"));
}

TEST_F(Faults, ABarrierThatCannotComplete) {
  EXPECT_THAT(run("split_barrier", {1, 32}, zeros(4)), HasSubstr("never all arrive"));
}

TEST_F(Faults, ANonCoherentLoadOfAWrittenWord) {
  EXPECT_EQ(run("cached_read", {}, zeros(8), 1), "");
  EXPECT_THAT(run("cached_read", {}, zeros(8), 0), HasSubstr("ld.global.nc"));
}

TEST_F(Faults, ATrap) {
  EXPECT_EQ(run("trap_at", {2, 32}, 64), "");
  EXPECT_THAT(run("trap_at", {2, 32}, 35), HasSubstr("block 1: thread 3 reaches a trap"));
}

TEST_F(Faults, ALaunchOfABadShape) {
  for (const Shape shape : {Shape{0, 32}, Shape{1, 129}, Shape{1, 1, 48 * 1024 + 1}}) {
    restart();
    EXPECT_THAT(run("increment", shape, zeros(4), 1), HasSubstr("kernel increment is given"));
  }
}

}  // namespace
}  // namespace droves::emulator
