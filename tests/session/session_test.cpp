// Time, edits and generations.
#include <future>
#include <thread>

#include "render/session/metric_history.h"
#include "tests/session/support.h"

namespace droves::test {
namespace {

using testing::Pair;

uint64_t hash_after(InitialState initial, int ticks) {
  Simulation plain(std::move(initial));
  step(plain, ticks);
  return plain.hash();
}

/// Reads views, as a window does, until one will do.
View await(Session& session, const std::function<bool(const View&)>& will_do) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const std::shared_ptr<const View> view = session.view();
    if (will_do(*view)) return *view;
  }
}

TEST(Session, WatchingChangesNothing) {
  const InitialState initial = open_initial_state("natural_selection", 3);
  for (const Backend backend : kHostBackends) {
    Session session(initial, {.simulation = {backend}, .paused = true});
    uint32_t ticks = 0;
    for (const Tint& tint : {Tint{}, Tint{Tint::By::Action}, Tint{Tint::By::Value, "age"}}) {
      session.watch({true, tint, AgentId{"blob", 2}, {{"blob", "pace"}, {"elf", "pace"}}});
      for (int i = 0; i < 8; ++i, ticks += 5) {
        session.post(&SessionController::step, 5);
        session.wait();
      }
      EXPECT_EQ(session.view()->selected.value().clock.tick, ticks);
      EXPECT_EQ(session.view()->histograms.size(), 1);
    }
    session.seek(7);
    session.post(&SessionController::step, 203);
    uint64_t hash = 0;
    session.post([&](SessionController& it) { hash = it.simulation().hash(); });
    session.wait();
    EXPECT_EQ(hash, hash_after(initial, 210));
  }
}

TEST(Session, PlaysUntilItIsPausedAndAnOldViewStaysAsItWas) {
  TestSession viewer;
  const std::shared_ptr<const View> first = viewer.session.view();
  viewer.session.set_speed(std::nullopt);
  viewer.session.post(&SessionController::resume);
  await(viewer.session, [](const View& view) { return view.now.clock.tick > 100; });
  viewer.session.pause();
  const View last = viewer.settled();
  EXPECT_TRUE(last.paused);
  EXPECT_EQ(viewer.hash(),
            hash_after(initial_state_of(kAnts), static_cast<int>(last.now.clock.tick)));
  EXPECT_EQ(viewer.settled().scene, last.scene);
  EXPECT_THAT(first->scene->kinds[0].color[1], Each(0));
}

TEST(Session, AnswersWhileItsWorkerIsHeldUpAndAPauseEndsAStep) {
  TestSession viewer;
  std::promise<void> held;
  std::promise<void> release;
  const std::future<void> is_held = held.get_future();
  const std::future<void> released = release.get_future();
  viewer.session.post([&](SessionController&) {
    held.set_value();
    released.wait();
  });
  is_held.wait();
  viewer.session.post(&SessionController::step, 3'000'000'000);
  for (const float gain : {3.0F, 4.0F, 5.0F}) viewer.session.set_param("gain", gain);
  viewer.session.pause();
  EXPECT_EQ(viewer.session.view()->now.clock.tick, 0);
  release.set_value();
  EXPECT_THAT(viewer.here().inputs.log, ElementsAre(LoggedCommand{0, SetParam{"gain", 5}}));
}

TEST(Session, ADragWhilePausedLeavesOneCommandAndNoTraceOfItsWay) {
  TestSession viewer(replaced(kAnts, "size = [20, 10]", "size = [20, 'gain + 4']"));
  for (const float gain : {1.0F, 0.0F, 8.0F}) {
    viewer.session.set_param("gain", gain);
    viewer.session.wait();
  }
  EXPECT_THAT(viewer.values("y"), Each(5));
  EXPECT_THAT(viewer.here().inputs.log, ElementsAre(LoggedCommand{0, SetParam{"gain", 8}}));
  viewer.session.post(&SessionController::step, 1);
  viewer.session.set_param("gain", 0);
  EXPECT_THAT(viewer.values("y"), Each(4));
  EXPECT_THAT(viewer.values("total"), Each(4));
}

TEST(Session, AnEditOfOneAgentOrParamDoesNotLoadTheWorldAgain) {
  TestSession viewer(kAnts, {.simulation = {Backend::CudaOnHost}});
  const auto device_ops = [&] {
    uint64_t count = 0;  // Since the last load.
    viewer.session.post(
        [&](SessionController& it) { count = it.simulation().engine().statistics().device_ops; });
    viewer.session.wait();
    return count;
  };
  viewer.session.post(&SessionController::step, 100);
  const uint64_t before = device_ops();
  viewer.session.set_param("gain", 4);
  viewer.session.post(&SessionController::edit, DropAgent{kQueen, 3, 4});
  EXPECT_GT(device_ops(), before);
  EXPECT_THAT(viewer.values("x"), ElementsAre(1, 2, 3));
}

/// Every sort of edit, over 300 ticks.
void make_edits(TestSession& viewer) {
  Session& session = viewer.session;
  session.post(&SessionController::step, 3);
  session.set_param("gain", 4);
  session.post(&SessionController::step, 61);
  session.post(&SessionController::edit, DropAgent{kQueen, 3, 4});
  session.post(&SessionController::edit, RemoveAgent{"ant", 0});
  session.post(&SessionController::step, 6);
  session.set_curve("ramp", {{0, 0}, {0.5F, 0.25F}, {1, 1}});
  session.post(&SessionController::step, 80);
  viewer.save(replaced(kAnts, "dawns = 0", "dawns = 0, fresh = 'random()'"));
  session.post(&SessionController::step, 21);
  session.post(&SessionController::populate, kQueen, 3);
  session.post(&SessionController::step, 20);
  session.post(&SessionController::start_over, 9);
  session.post(&SessionController::step, 129);
}

TEST(Session, ASavedRunReplaysWithItsEditsOnEveryBackEnd) {
  for (const Backend first : kHostBackends) {
    TestSession viewer(kAnts, {.simulation = {first}});
    make_edits(viewer);
    const std::string path = (viewer.folder.path() / "a.snap").string();
    viewer.session.post(&SessionController::save_snapshot, path);
    EXPECT_THAT(viewer.errors(), IsEmpty());
    EXPECT_THAT(viewer.settled().timeline.edits, ElementsAre(3, 64, 70, 150, 171));
    EXPECT_THAT(viewer.values("total"), ElementsAre(129, 129, 129));
    for (const Backend second : kHostBackends) {
      EXPECT_EQ(replayed_hash(open_initial_state(path), second), viewer.hash());
    }
  }
}

TEST(Timeline, ScrubsExactlyHoweverLittleMemoryItHas) {
  for (const uint64_t budget : {0U, 4000U, 1'000'000U}) {
    TestSession viewer(kAnts, {.timeline_bytes = budget});
    make_edits(viewer);
    const InitialState end = viewer.here();
    uint64_t bytes = 0;
    viewer.session.post([&](SessionController& it) { bytes = it.rewinder().keyframe_bytes(); });
    viewer.session.wait();
    EXPECT_LE(bytes, budget);
    EXPECT_EQ(bytes > 0, budget > 0);
    for (const uint32_t tick : {64U, 0U, 299U, 63U, 171U, 170U, 70U, 200U, 3U}) {
      Simulation straight(first_initial_state(end, "end"));
      run_log(straight, end.inputs.log, tick);
      viewer.session.seek(tick);
      EXPECT_EQ(viewer.hash(), straight.hash()) << tick;
      EXPECT_EQ(viewer.here().inputs, straight.inputs()) << tick;
    }
    viewer.session.seek(1000);
    EXPECT_EQ(viewer.hash(), hash_of(end));
  }
}

TEST(Timeline, AnEditInThePastDropsTheFuture) {
  TestSession viewer;
  make_edits(viewer);
  viewer.session.seek(10);
  EXPECT_EQ(viewer.settled().history->ticks.back(), 299);
  viewer.session.set_param("gain", 6);
  const View view = viewer.settled();
  EXPECT_EQ(view.timeline.last_tick, 10);
  EXPECT_THAT(view.timeline.edits, ElementsAre(3, 10));
  EXPECT_THAT(view.history->ticks, ElementsAre(0, 4, 8));
  EXPECT_THAT(view.history->series[1].values, ElementsAre(0, 2 * (3 + 2), 2 * (3 + 5 * 2)));
  viewer.session.post(&SessionController::step, 200);
  viewer.session.seek(130);
  EXPECT_THAT(viewer.values("total"), Each(3 + 7 * 2 + 120 * 3));
}

TEST(History, ThinsOutALongRun) {
  TestSession viewer(replaced(kAnts, "day = 4", "day = 1"));
  viewer.session.post(&SessionController::step, 2 * MetricHistory::kMostRows + 4);
  const std::vector<uint32_t> days = viewer.settled().history->days;
  ASSERT_EQ(days.size(), MetricHistory::kMostRows / 2 + 2);
  for (size_t i = 0; i < days.size(); ++i) ASSERT_EQ(days[i], 4 * i);
}

TEST(History, TakesRowsWithinALongDay) {
  TestSession viewer(replaced(kAnts, "day = 4", "day = 1200"));
  viewer.session.post(&SessionController::step, 1800);
  const View view = viewer.settled();
  EXPECT_THAT(view.history->ticks, ElementsAre(0, 500, 1000, 1200, 1700));
  EXPECT_THAT(view.history->series[1].values, ElementsAre(0, 1000, 2000, 2400, 3400));
}

TEST(Session, ARefusedRequestLeavesANoticeAndNothingElse) {
  TestSession viewer;
  viewer.session.post(&SessionController::step, 10);
  viewer.session.seek(5);
  viewer.session.set_param("gain", 11);
  viewer.session.set_curve("ramp", {{1, 0}, {0, 1}});
  viewer.session.set_curve("slope", {});
  viewer.session.post(&SessionController::edit, RemoveAgent{"ant", 9});
  viewer.session.post(&SessionController::set_generations, 0, true);
  viewer.session.post(&SessionController::save_snapshot, viewer.path);
  EXPECT_THAT(viewer.errors(), ElementsAre(HasSubstr("above its max"), HasSubstr("left to right"),
                                           HasSubstr("no curve 'slope'"), HasSubstr("not alive"),
                                           HasSubstr("one day"), HasSubstr("may not replace")));
  EXPECT_EQ(viewer.settled().timeline.last_tick, 10);
  EXPECT_EQ(viewer.hash(), hash_after(initial_state_of(kAnts), 5));
}

TEST(Session, PausesOnTheLastGoodTickWhenMemoryRunsOut) {
  const std::string boom = "[kinds.germ]\nstart = 1\nrules = [{ do = 'breed()' }]";
  TestSession viewer(boom, {.simulation = {.memory_budget = 20'000'000}});
  viewer.session.post(&SessionController::step, 100);
  EXPECT_THAT(viewer.errors(), ElementsAre(HasSubstr("germ")));
  const View view = viewer.settled();
  EXPECT_TRUE(view.paused);
  EXPECT_GT(view.now.clock.tick, 8);
  EXPECT_THAT(view.now.counts, ElementsAre(1U << view.now.clock.tick));
  viewer.session.seek(3);
  EXPECT_THAT(viewer.settled().now.counts, ElementsAre(8));
}

TEST(Session, RestartsWithTheParamsAsTheyAre) {
  TestSession viewer;
  viewer.session.post(&SessionController::step, 9);
  viewer.session.set_param("gain", 6);
  viewer.session.post(&SessionController::restart, 4);
  viewer.session.post(&SessionController::run_for, {2, Length::Unit::Days});
  EXPECT_EQ(viewer.hash(), hash_after(open_initial_state(viewer.path, 4, {{"gain", 6}}), 8));
  EXPECT_THAT(viewer.settled().timeline.edits, IsEmpty());
}

std::pair<uint32_t, bool> generation_of(TestSession& viewer) {
  const GenerationView generation = viewer.settled().generation;
  return {generation.number, generation.ended};
}

TEST(Generations, StopAtEachEndAndStartOverWithNewLuck) {
  TestSession viewer(kAnts, {.generation_days = 2, .stop_at_generations = true});
  viewer.session.post(&SessionController::step, 100);
  EXPECT_EQ(viewer.tick(), 8);
  EXPECT_THAT(generation_of(viewer), Pair(1, true));
  const std::vector<float> at_start = viewer.values("drawn");
  viewer.session.post(&SessionController::step, 3);
  EXPECT_THAT(generation_of(viewer), Pair(2, false));
  viewer.session.set_param("gain", 4);
  viewer.session.post(&SessionController::step, 100);
  EXPECT_THAT(generation_of(viewer), Pair(2, true));
  const std::vector<float> at_end = viewer.values("drawn");

  viewer.session.post(&SessionController::start_over, std::nullopt);
  EXPECT_EQ(viewer.tick(), 8);
  EXPECT_THAT(generation_of(viewer), Pair(2, false));
  EXPECT_EQ(viewer.values("drawn"), at_start);
  viewer.session.post(&SessionController::step, 100);
  EXPECT_THAT(viewer.values("total"), Each(8 * 1 + 8 * 2));
  EXPECT_NE(viewer.values("drawn"), at_end);
}

TEST(Generations, CountTheirDaysFromANewPopulation) {
  TestSession viewer(kAnts, {.generation_days = 2, .stop_at_generations = true});
  viewer.session.post(&SessionController::step, 5);
  viewer.session.post(&SessionController::populate, kQueen, 10);
  viewer.session.post(&SessionController::step, 100);
  EXPECT_EQ(viewer.tick(), 5 + 8);
  EXPECT_THAT(generation_of(viewer), Pair(2, true));
  EXPECT_EQ(viewer.values("flair"), std::vector(10, 4.5F));
}

TEST(Generations, AreSavedReplayedAndContinuedFrom) {
  TestSession viewer(kAnts, {.speed = std::nullopt, .generation_days = 2});
  viewer.session.post(&SessionController::step, 11);
  viewer.session.post(&SessionController::edit, DropAgent{kQueen, 1, 1});
  viewer.session.post(&SessionController::step, 5);
  viewer.session.post(&SessionController::save_generation, "");
  const uint64_t at_end = viewer.hash();
  viewer.session.post(&SessionController::step, 30);
  const uint64_t later = viewer.hash();
  viewer.session.post(&SessionController::restart, 5);
  const Generation saved = viewer.session.library().load_generation("Ants, generation 2");
  EXPECT_EQ(saved.start.clock().tick, 8);

  viewer.session.post(&SessionController::replay, saved);
  viewer.session.wait();
  const View view = await(viewer.session, [](const View& next) { return next.paused; });
  EXPECT_EQ(std::pair(view.timeline.first_tick, view.timeline.last_tick), std::pair(8U, 16U));
  EXPECT_EQ(viewer.hash(), at_end);
  viewer.session.post(&SessionController::continue_from, saved);
  viewer.session.post(&SessionController::step, 30);
  EXPECT_EQ(viewer.hash(), later);
  EXPECT_EQ(replayed_hash(viewer.here()), later);
}

}  // namespace
}  // namespace droves::test
