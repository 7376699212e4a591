// Callers on several threads, and in forked children.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/capi/support.h"

namespace droves::test {
namespace {

/// Whether `check` is true in a forked child. One that hangs is ended.
template <class Check>
bool holds_in_a_child(Check check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(Callers, OneThatOverlapsAnotherIsBusyAndChangesNothing) {
  Sim sim = pasture();
  std::atomic<bool> was_refused = false;
  std::thread stepper([&] {
    while (!was_refused) {
      EXPECT_THAT(failure_of([&] { sim.step(20); }),
                  testing::AnyOf("(nothing was thrown)", HasSubstr("busy: another thread")));
    }
  });
  std::string failure;
  while (!failure.starts_with("busy")) {
    failure = failure_of([&] { sim.count("cow"); });
    std::this_thread::yield();
  }
  was_refused = true;
  stepper.join();
  EXPECT_THAT(failure, HasSubstr("another thread is in a call"));
  EXPECT_THAT(failure_of([&] { sim.count("yak"); }), HasSubstr("'yak'"));

  Sim plain = pasture();
  plain.step(sim.world().tick);
  EXPECT_EQ(sim.hash(), plain.hash());
}

TEST(Callers, AForkedChildStepsOnAWorkerOfItsOwn) {
  Sim plain = pasture();
  plain.step(8);
  Sim sim = pasture();
  sim.step_async(3);
  sim.wait();
  EXPECT_TRUE(holds_in_a_child([&] {
    sim.step_async(5);
    sim.wait();
    return sim.hash() == plain.hash();
  }));
  EXPECT_TRUE(holds_in_a_child([&] {
    const Sim destroyed = std::move(sim);
    return true;
  }));
}

TEST(Callers, AChildForkedDuringAStepIsToldToLoadAgain) {
  const uint64_t at_first = pasture().hash();
  Sim sim = pasture();
  sim.step_async(3);
  // The sanitizers' allocator does not survive a fork from under a thread that is using it.
  while (!sim.poll()) std::this_thread::yield();
  EXPECT_TRUE(holds_in_a_child([&] {
    const std::string failure = failure_of([&] { sim.wait(); });
    sim.load(data_file("pasture.toml").c_str());
    return failure.starts_with("not loaded: the process forked") && sim.hash() == at_first;
  }));
  sim.wait();
  EXPECT_EQ(sim.world().tick, 3);
}

}  // namespace
}  // namespace droves::test
