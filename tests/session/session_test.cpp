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
  Studio studio;
  const std::shared_ptr<const View> first = studio.session.view();
  studio.session.set_speed(std::nullopt);
  studio.session.post(&SessionController::resume);
  await(studio.session, [](const View& view) { return view.now.clock.tick > 100; });
  studio.session.pause();
  const View last = studio.settled();
  EXPECT_TRUE(last.paused);
  EXPECT_EQ(studio.hash(), hash_after(origin_of(kAnts), static_cast<int>(last.now.clock.tick)));
  EXPECT_EQ(studio.settled().scene, last.scene);
  EXPECT_THAT(first->scene->kinds[0].color[1], Each(0));
}

TEST(Session, AnswersWhileItsWorkerIsHeldUpAndAPauseEndsAStep) {
  Studio studio;
  std::promise<void> held;
  std::promise<void> release;
  const std::future<void> is_held = held.get_future();
  const std::future<void> released = release.get_future();
  studio.session.post([&](SessionController&) {
    held.set_value();
    released.wait();
  });
  is_held.wait();
  studio.session.post(&SessionController::step, 3'000'000'000);
  for (const float gain : {3.0F, 4.0F, 5.0F}) studio.session.set_param("gain", gain);
  studio.session.pause();
  EXPECT_EQ(studio.session.view()->now.clock.tick, 0);
  release.set_value();
  EXPECT_THAT(studio.here().inputs.log, ElementsAre(LoggedCommand{0, SetParam{"gain", 5}}));
}

TEST(Session, ADragWhilePausedLeavesOneCommandAndNoTraceOfItsWay) {
  Studio studio(replaced(kAnts, "size = [20, 10]", "size = [20, 'gain + 4']"));
  for (const float gain : {1.0F, 0.0F, 8.0F}) {
    studio.session.set_param("gain", gain);
    studio.session.wait();
  }
  EXPECT_THAT(studio.values("y"), Each(5));
  EXPECT_THAT(studio.here().inputs.log, ElementsAre(LoggedCommand{0, SetParam{"gain", 8}}));
  studio.session.post(&SessionController::step, 1);
  studio.session.set_param("gain", 0);
  EXPECT_THAT(studio.values("y"), Each(4));
  EXPECT_THAT(studio.values("total"), Each(4));
}

TEST(Session, AnEditOfOneAgentOrParamDoesNotLoadTheWorldAgain) {
  Studio studio(kAnts, {.simulation = {Backend::CudaOnHost}});
  const auto device_ops = [&] {
    uint64_t count = 0;  // Since the last load.
    studio.session.post(
        [&](SessionController& it) { count = it.simulation().engine().statistics().device_ops; });
    studio.session.wait();
    return count;
  };
  studio.session.post(&SessionController::step, 100);
  const uint64_t before = device_ops();
  studio.session.set_param("gain", 4);
  studio.session.post(&SessionController::edit, DropAgent{kQueen, 3, 4});
  EXPECT_GT(device_ops(), before);
  EXPECT_THAT(studio.values("x"), ElementsAre(1, 2, 3));
}

/// Every sort of edit, over 300 ticks.
void meddle(Studio& studio) {
  Session& session = studio.session;
  session.post(&SessionController::step, 3);
  session.set_param("gain", 4);
  session.post(&SessionController::step, 61);
  session.post(&SessionController::edit, DropAgent{kQueen, 3, 4});
  session.post(&SessionController::edit, RemoveAgent{"ant", 0});
  session.post(&SessionController::step, 6);
  session.set_curve("ramp", {{0, 0}, {0.5F, 0.25F}, {1, 1}});
  session.post(&SessionController::step, 80);
  studio.save(replaced(kAnts, "dawns = 0", "dawns = 0, fresh = 'random()'"));
  session.post(&SessionController::step, 21);
  session.post(&SessionController::populate, kQueen, 3);
  session.post(&SessionController::step, 20);
  session.post(&SessionController::start_over, 9);
  session.post(&SessionController::step, 129);
}

TEST(Session, ASavedRunReplaysWithItsEditsOnEveryBackEnd) {
  for (const Backend first : kHostBackends) {
    Studio studio(kAnts, {.simulation = {first}});
    meddle(studio);
    const std::string path = (studio.folder.path() / "a.snap").string();
    studio.session.post(&SessionController::save_snapshot, path);
    EXPECT_THAT(studio.errors(), IsEmpty());
    EXPECT_THAT(studio.settled().timeline.edits, ElementsAre(3, 64, 70, 150, 171));
    EXPECT_THAT(studio.values("total"), ElementsAre(129, 129, 129));
    for (const Backend second : kHostBackends) {
      EXPECT_EQ(replayed_hash(open_initial_state(path), second), studio.hash());
    }
  }
}

TEST(Timeline, ScrubsExactlyHoweverLittleMemoryItHas) {
  for (const uint64_t budget : {0U, 4000U, 1'000'000U}) {
    Studio studio(kAnts, {.timeline_bytes = budget});
    meddle(studio);
    const InitialState end = studio.here();
    uint64_t bytes = 0;
    studio.session.post([&](SessionController& it) { bytes = it.rewinder().keyframe_bytes(); });
    studio.session.wait();
    EXPECT_LE(bytes, budget);
    EXPECT_EQ(bytes > 0, budget > 0);
    for (const uint32_t tick : {64U, 0U, 299U, 63U, 171U, 170U, 70U, 200U, 3U}) {
      Simulation straight(first_initial_state(end, "end"));
      run_log(straight, end.inputs.log, tick);
      studio.session.seek(tick);
      EXPECT_EQ(studio.hash(), straight.hash()) << tick;
      EXPECT_EQ(studio.here().inputs, straight.inputs()) << tick;
    }
    studio.session.seek(1000);
    EXPECT_EQ(studio.hash(), hash_of(end));
  }
}

TEST(Timeline, AnEditInThePastDropsTheFuture) {
  Studio studio;
  meddle(studio);
  studio.session.seek(10);
  EXPECT_EQ(studio.settled().history->ticks.back(), 299);
  studio.session.set_param("gain", 6);
  const View view = studio.settled();
  EXPECT_EQ(view.timeline.last_tick, 10);
  EXPECT_THAT(view.timeline.edits, ElementsAre(3, 10));
  EXPECT_THAT(view.history->ticks, ElementsAre(0, 4, 8));
  EXPECT_THAT(view.history->series[1].values, ElementsAre(0, 2 * (3 + 2), 2 * (3 + 5 * 2)));
  studio.session.post(&SessionController::step, 200);
  studio.session.seek(130);
  EXPECT_THAT(studio.values("total"), Each(3 + 7 * 2 + 120 * 3));
}

TEST(History, ThinsOutALongRun) {
  Studio studio(replaced(kAnts, "day = 4", "day = 1"));
  studio.session.post(&SessionController::step, 2 * MetricHistory::kMostRows + 4);
  const std::vector<uint32_t> days = studio.settled().history->days;
  ASSERT_EQ(days.size(), MetricHistory::kMostRows / 2 + 2);
  for (size_t i = 0; i < days.size(); ++i) ASSERT_EQ(days[i], 4 * i);
}

TEST(History, TakesRowsWithinALongDay) {
  Studio studio(replaced(kAnts, "day = 4", "day = 1200"));
  studio.session.post(&SessionController::step, 1800);
  const View view = studio.settled();
  EXPECT_THAT(view.history->ticks, ElementsAre(0, 500, 1000, 1200, 1700));
  EXPECT_THAT(view.history->series[1].values, ElementsAre(0, 1000, 2000, 2400, 3400));
}

TEST(Session, ARefusedRequestLeavesANoticeAndNothingElse) {
  Studio studio;
  studio.session.post(&SessionController::step, 10);
  studio.session.seek(5);
  studio.session.set_param("gain", 11);
  studio.session.set_curve("ramp", {{1, 0}, {0, 1}});
  studio.session.set_curve("slope", {});
  studio.session.post(&SessionController::edit, RemoveAgent{"ant", 9});
  studio.session.post(&SessionController::set_generations, 0, true);
  studio.session.post(&SessionController::save_snapshot, studio.path);
  EXPECT_THAT(studio.errors(), ElementsAre(HasSubstr("above its max"), HasSubstr("left to right"),
                                           HasSubstr("no curve 'slope'"), HasSubstr("not alive"),
                                           HasSubstr("one day"), HasSubstr("may not replace")));
  EXPECT_EQ(studio.settled().timeline.last_tick, 10);
  EXPECT_EQ(studio.hash(), hash_after(origin_of(kAnts), 5));
}

TEST(Session, PausesOnTheLastGoodTickWhenMemoryRunsOut) {
  const std::string boom = "[kinds.germ]\nstart = 1\nrules = [{ do = 'breed()' }]";
  Studio studio(boom, {.simulation = {.memory_budget = 20'000'000}});
  studio.session.post(&SessionController::step, 100);
  EXPECT_THAT(studio.errors(), ElementsAre(HasSubstr("germ")));
  const View view = studio.settled();
  EXPECT_TRUE(view.paused);
  EXPECT_GT(view.now.clock.tick, 8);
  EXPECT_THAT(view.now.counts, ElementsAre(1U << view.now.clock.tick));
  studio.session.seek(3);
  EXPECT_THAT(studio.settled().now.counts, ElementsAre(8));
}

TEST(Session, RestartsWithTheParamsAsTheyAre) {
  Studio studio;
  studio.session.post(&SessionController::step, 9);
  studio.session.set_param("gain", 6);
  studio.session.post(&SessionController::restart, 4);
  studio.session.post(&SessionController::run_for, {2, Length::Unit::Days});
  EXPECT_EQ(studio.hash(), hash_after(open_initial_state(studio.path, 4, {{"gain", 6}}), 8));
  EXPECT_THAT(studio.settled().timeline.edits, IsEmpty());
}

std::pair<uint32_t, bool> generation_of(Studio& studio) {
  const GenerationView generation = studio.settled().generation;
  return {generation.number, generation.ended};
}

TEST(Generations, StopAtEachEndAndStartOverWithNewLuck) {
  Studio studio(kAnts, {.generation_days = 2, .stop_at_generations = true});
  studio.session.post(&SessionController::step, 100);
  EXPECT_EQ(studio.tick(), 8);
  EXPECT_THAT(generation_of(studio), Pair(1, true));
  const std::vector<float> at_start = studio.values("drawn");
  studio.session.post(&SessionController::step, 3);
  EXPECT_THAT(generation_of(studio), Pair(2, false));
  studio.session.set_param("gain", 4);
  studio.session.post(&SessionController::step, 100);
  EXPECT_THAT(generation_of(studio), Pair(2, true));
  const std::vector<float> at_end = studio.values("drawn");

  studio.session.post(&SessionController::start_over, std::nullopt);
  EXPECT_EQ(studio.tick(), 8);
  EXPECT_THAT(generation_of(studio), Pair(2, false));
  EXPECT_EQ(studio.values("drawn"), at_start);
  studio.session.post(&SessionController::step, 100);
  EXPECT_THAT(studio.values("total"), Each(8 * 1 + 8 * 2));
  EXPECT_NE(studio.values("drawn"), at_end);
}

TEST(Generations, CountTheirDaysFromANewPopulation) {
  Studio studio(kAnts, {.generation_days = 2, .stop_at_generations = true});
  studio.session.post(&SessionController::step, 5);
  studio.session.post(&SessionController::populate, kQueen, 10);
  studio.session.post(&SessionController::step, 100);
  EXPECT_EQ(studio.tick(), 5 + 8);
  EXPECT_THAT(generation_of(studio), Pair(2, true));
  EXPECT_EQ(studio.values("flair"), std::vector(10, 4.5F));
}

TEST(Generations, AreSavedReplayedAndContinuedFrom) {
  Studio studio(kAnts, {.speed = std::nullopt, .generation_days = 2});
  studio.session.post(&SessionController::step, 11);
  studio.session.post(&SessionController::edit, DropAgent{kQueen, 1, 1});
  studio.session.post(&SessionController::step, 5);
  studio.session.post(&SessionController::save_generation, "");
  const uint64_t at_end = studio.hash();
  studio.session.post(&SessionController::step, 30);
  const uint64_t later = studio.hash();
  studio.session.post(&SessionController::restart, 5);
  const Generation saved = studio.session.library().load_generation("Ants, generation 2");
  EXPECT_EQ(saved.start.clock().tick, 8);

  studio.session.post(&SessionController::replay, saved);
  studio.session.wait();
  const View view = await(studio.session, [](const View& next) { return next.paused; });
  EXPECT_EQ(std::pair(view.timeline.first_tick, view.timeline.last_tick), std::pair(8U, 16U));
  EXPECT_EQ(studio.hash(), at_end);
  studio.session.post(&SessionController::continue_from, saved);
  studio.session.post(&SessionController::step, 30);
  EXPECT_EQ(studio.hash(), later);
  EXPECT_EQ(replayed_hash(studio.here()), later);
}

}  // namespace
}  // namespace droves::test
