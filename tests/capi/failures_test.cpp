// Every mistake is an error, and leaves the simulation as it was.
#include <atomic>
#include <cstdlib>
#include <new>

#include "tests/capi/support.h"

namespace {

constexpr int64_t kPlenty = INT64_MAX;
/// Once it runs out, every allocation fails, the library's too.
std::atomic<int64_t> allocations_left = kPlenty;

void* allocate(size_t size, size_t alignment) noexcept {
  if (allocations_left-- <= 0) return nullptr;
  return alignment == 0 ? std::malloc(std::max<size_t>(size, 1))
                        : std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

void* operator new(size_t size) { return or_throw(allocate(size, 0)); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return allocate(size, 0);
}
void* operator new(size_t size, std::align_val_t alignment) {
  return or_throw(allocate(size, static_cast<size_t>(alignment)));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

namespace droves::test {
namespace {

class Failures : public testing::Test {
 protected:
  /// Whatever a test has tried, the simulation goes on as one that was left alone.
  void TearDown() override {
    sim.step(12);
    control.step(12);
    EXPECT_EQ(sim.hash(), control.hash());
  }

  template <class Call>
  void expect_failure(const std::string& words, Call call) {
    EXPECT_THAT(failure_of(call), HasSubstr(words));
  }

  /// Calls it with no handle, an empty one, and then with each pointer null in turn. `Optional`
  /// are the places of those that may be.
  template <size_t... Optional, class... Parameters>
  void expect_nulls_refused(droves_status (*function)(droves_sim*, Parameters...),
                            std::type_identity_t<Parameters>... arguments) {
    EXPECT_EQ(function(nullptr, arguments...), DROVES_BAD_ARGUMENT);
    for (size_t nulled = 0; nulled < sizeof...(Parameters); ++nulled) {
      std::tuple<Parameters...> changed(arguments...);
      bool is_pointer = false;
      size_t place = 0;
      const auto visit = [&]<class Argument>(Argument& argument) {
        if (place++ != nulled) return;
        if constexpr (std::is_pointer_v<Argument>) {
          argument = nullptr;
          is_pointer = true;
        }
      };
      std::apply([&](auto&... each) { (visit(each), ...); }, changed);
      if (!is_pointer || ((nulled == Optional) || ...)) continue;
      EXPECT_EQ(std::apply(function, std::tuple_cat(std::tuple(sim.handle()), changed)),
                DROVES_BAD_ARGUMENT)
          << "argument " << nulled << " of call " << calls;
      EXPECT_THAT(droves_error(sim.handle()), HasSubstr("is null"));
    }
    ++calls;
  }

  Sim sim = pasture();
  Sim control = pasture();
  int calls = 0;
};

TEST_F(Failures, NullPointers) {
  const droves_value value = {"gain", 1};
  const char* text = "x";
  const char* const* names = nullptr;
  const void* bytes = nullptr;
  const double* numbers = nullptr;
  const uint64_t* ids = nullptr;
  const droves_event* events = nullptr;
  const droves_point* bends = nullptr;
  const uint8_t* tiles = nullptr;
  droves_point point = {};
  size_t size = 0;
  int32_t flag = 0;
  double number = 0;
  uint64_t id = 0;
  std::array<float, 4> x = {};
  const droves_column column = {"x", x.data(), DROVES_FLOAT32};
  droves_world world = sim.world();
  droves_terrain terrain = sim.terrain();

  expect_nulls_refused(droves_set_option, DROVES_OPTION_THREADS, 1);
  expect_nulls_refused(droves_load, "boids", 1, &value, 1);
  expect_nulls_refused<2>(droves_load_text, "x", 1, "file", 1, &value, 1);
  expect_nulls_refused(droves_save, &bytes, &size);
  expect_nulls_refused(droves_restore, "x", 1);
  for (const auto step : {droves_step, droves_step_days, droves_step_async})
    expect_nulls_refused(step, 1);
  expect_nulls_refused(droves_poll, &flag);
  expect_nulls_refused(droves_wait);
  expect_nulls_refused(droves_stop);
  expect_nulls_refused(droves_names, DROVES_LIST_ACTIONS, "cow", &names, &size);
  expect_nulls_refused<0>(droves_labels, "cow", "mood", &names, &size);
  expect_nulls_refused(droves_shape, "cow", &flag);
  expect_nulls_refused(droves_get_world, &world);
  expect_nulls_refused(droves_get_terrain, &terrain);
  expect_nulls_refused(droves_get_param, "gain", &number);
  expect_nulls_refused(droves_get_var, "gold", &number);
  expect_nulls_refused(droves_get_metrics, &numbers, &size);
  expect_nulls_refused(droves_hash, &id);
  expect_nulls_refused(droves_take_warnings, &text);
  expect_nulls_refused(droves_count, "cow", &size);
  expect_nulls_refused(droves_column_type, "cow", "x", &flag);
  expect_nulls_refused(droves_read, "cow", &column, 1, DROVES_BY_ID, 4, &size);
  expect_nulls_refused(droves_read_device, "cow", &text, 1, &bytes, &size);
  expect_nulls_refused(droves_get, "cow", 0, "x", &number);
  expect_nulls_refused(droves_is_alive, "cow", 0, &flag);
  expect_nulls_refused(droves_find_in_circle, "cow", 0, 0, 1, &ids, &size);
  expect_nulls_refused(droves_find_in_box, "cow", 0, 0, 1, 1, &ids, &size);
  expect_nulls_refused(droves_explain, "cow", 0, DROVES_TEXT, &text);
  expect_nulls_refused(droves_set_param, "gain", 2);
  expect_nulls_refused(droves_set_params, &value, 1);
  expect_nulls_refused(droves_set_var, "gold", 2);
  expect_nulls_refused(droves_reseed, 2);
  expect_nulls_refused(droves_set, "cow", 0, "milk", 2);
  expect_nulls_refused(droves_move, "cow", 0, 1, 2);
  expect_nulls_refused<0>(droves_find_path, "cow", 0, 1, 2, 3, 4, &bends, &size);
  expect_nulls_refused(droves_cast_ray, 1, 2, 3, 4, &flag, &point);
  expect_nulls_refused<0>(droves_is_blocked, "cow", 0, 1, 2, &flag);
  expect_nulls_refused<0>(droves_get_blocked, "cow", 0, &tiles, &size);
  expect_nulls_refused<4>(droves_slide, "cow", 0, 1, 2, &point);
  expect_nulls_refused(droves_order, "cow", 0, "bolt");
  expect_nulls_refused<3, 4>(droves_spawn, "cow", &value, 1, "ACGT", &id);
  expect_nulls_refused(droves_kill, "cow", &id, 1);
  expect_nulls_refused(droves_take_inputs, &bytes, &size);
  expect_nulls_refused(droves_play_inputs, "x", 1);
  expect_nulls_refused<0>(droves_watch, "cow", DROVES_BORN);
  expect_nulls_refused(droves_take_events, &events, &size);
  const droves_event_detail* details = nullptr;
  expect_nulls_refused(droves_event_details, &details, &size);
  expect_nulls_refused<3>(droves_update, "boids", &value, 1, &text);
  expect_nulls_refused<2, 5>(droves_update_text, "x", 1, "file", &value, 1, &text);
  expect_nulls_refused(droves_keep_frame, "cow", &column.name, 1);
  expect_nulls_refused(droves_set_many, "cow", &id, 1, &column, 1);

  for (const droves_column& bad : {droves_column{nullptr, x.data(), DROVES_FLOAT32},
                                   droves_column{"x", nullptr, DROVES_FLOAT32}}) {
    EXPECT_EQ(droves_read(sim.handle(), "cow", &bad, 1, DROVES_BY_ID, 4, &size),
              DROVES_BAD_ARGUMENT);
  }
  expect_failure("bad argument: 'name' is null", [&] { sim.spawn("cow", {{nullptr, 1}}); });
  EXPECT_EQ(droves_create(nullptr), DROVES_BAD_ARGUMENT);
  EXPECT_STREQ(droves_error(nullptr), "the simulation is null");
  EXPECT_STREQ(droves_status_text(-1), "unknown error");
  droves_destroy(nullptr);
}

TEST_F(Failures, StaleIds) {
  for (Sim* each : {&sim, &control}) {
    each->kill("cow", {1});
    each->kill("barn", {0});
    EXPECT_EQ(each->spawn("cow"), 4);
  }
  for (const uint64_t id : {uint64_t{1}, uint64_t{5}, uint64_t{1} << 32U, DROVES_NOBODY}) {
    const std::string words = "no such agent: cow " + std::to_string(id) + " is not alive";
    EXPECT_FALSE(sim.is_alive("cow", id));
    expect_failure(words, [&] { sim.get("cow", id, "x"); });
    expect_failure(words, [&] { sim.set("cow", id, "milk", 1); });
    expect_failure(words, [&] { sim.move("cow", id, 1, 1); });
    expect_failure(words, [&] { sim.slide("cow", id, 1, 1); });
    expect_failure(words, [&] { sim.order("cow", id, "bolt"); });
    expect_failure(words, [&] { sim.kill("cow", {0, id}); });
    expect_failure(words, [&] { sim.explain("cow", id); });
  }
  expect_failure("no such agent: barn 0", [&] { sim.set("cow", 0, "home", 0); });
  expect_failure("no such agent: barn 0", [&] { sim.spawn("cow", {{"home", 0}}); });
}

TEST_F(Failures, WrongNames) {
  expect_failure("unknown name: the scenario has no kind 'cows'; did you mean 'cow'?",
                 [&] { sim.count("cows"); });
  expect_failure("unknown name: the scenario has no param",
                 [&] { sim.set_params({{"gain", 2}, {"z", 1}}); });
  expect_failure("unknown name: the world has no var 'god'", [&] { sim.set_var("god", 1); });
  expect_failure("unknown name: 'cow' has no column 'mlik'", [&] { sim.get("cow", 0, "mlik"); });
  expect_failure("unknown name: 'feed' is worked out, not stored",
                 [&] { sim.set("cow", 0, "feed", 1); });
  expect_failure("unknown name: 'cow' has no var or gene",
                 [&] { sim.spawn("cow", {{"\xff", 1}}); });
  expect_failure("unknown name: 'cow' has no action ''", [&] { sim.order("cow", 0, ""); });
  expect_failure("unknown name: ", [&] { sim.watch("", DROVES_BORN); });
  expect_failure("bad input: there is no file or built-in scenario",
                 [&] { sim.load("frontiers"); });
}

TEST_F(Failures, BadValues) {
  expect_failure("bad argument: 'milk' cannot be nan", [&] { sim.set("cow", 0, "milk", NAN); });
  expect_failure("bad input: 'milk' cannot be 1e+300", [&] { sim.set("cow", 0, "milk", 1e300); });
  expect_failure("bad argument: 'y' cannot be inf", [&] { sim.move("cow", 0, 1, INFINITY); });
  expect_failure("above its max of 10", [&] { sim.set_params({{"brood", 1}, {"gain", 11}}); });
  expect_failure("'bulk' is a gene", [&] { sim.set("cow", 0, "bulk", 1); });
  expect_failure("it is limited", [&] { sim.set("cow", 0, "stall", 0); });
  expect_failure("takes an id or -1, not 0.5", [&] { sim.set("cow", 0, "home", 0.5); });
  expect_failure("only the letters", [&] { sim.spawn("cow", {}, "ACGU"); });
  expect_failure("the radius is negative", [&] { sim.find_in_circle("cow", 0, 0, -1); });
  expect_failure("left <= right", [&] { sim.find_in_box("cow", 1, 0, 0, 1); });
  expect_failure("there is no option 99", [&] { sim.set_option(99, 1); });
  expect_failure("from 0 to 4, not 5", [&] { sim.set_option(DROVES_OPTION_BACKEND, 5); });
  expect_failure("no type of event", [&] { sim.watch("cow", 32); });
  expect_failure("there is no list 0", [&] { sim.names(0); });
  expect_failure("the last that a world's clock can count", [&] { sim.step(UINT32_MAX); });
  expect_failure("bad input: <text>:2:", [&] { sim.load_text("\n[kinds"); });
  expect_failure("not loaded: ", [&] { Sim().step(); });
  std::vector<float> x(3);
  expect_failure("the type of 'id' is DROVES_UINT64",
                 [&] { sim.read("cow", DROVES_BY_ID, Into("id", x)); });

  const droves_column column = {"x", x.data(), DROVES_FLOAT32};
  size_t rows = 0;
  EXPECT_EQ(droves_read(sim.handle(), "cow", &column, 1, DROVES_BY_ID, 3, &rows), DROVES_TOO_SMALL);
  EXPECT_EQ(rows, 4);
  droves_world unsized = {};
  EXPECT_EQ(droves_get_world(sim.handle(), &unsized), DROVES_BAD_ARGUMENT);
  for (Sim* each : {&sim, &sim, &control, &control}) each->spawn("cow");
  expect_failure("7 of 'cow', whose limit is 6", [&] { sim.spawn("cow"); });
}

TEST_F(Failures, DamagedBytes) {
  const std::string snapshot = contents_of(data_file("history1.snap"));
  const std::string recording = contents_of(data_file("version1.inputs"));
  ASSERT_FALSE(recording.empty());
  for (size_t place = 1; place < recording.size(); ++place) {
    std::string altered = recording;
    altered[place] ^= 4;
    expect_failure("bad input: the recording is not valid", [&] { sim.play_inputs(altered); });
    expect_failure("bad input: the recording is not valid",
                   [&] { sim.play_inputs(recording.substr(0, place)); });
  }
  expect_failure("truncated", [&] { sim.restore(snapshot.substr(0, 100)); });
  expect_failure("truncated", [&] { sim.restore(""); });
  expect_failure("does not begin as a snapshot", [&] { sim.restore(recording); });
  expect_failure("does not begin as a recording", [&] { sim.play_inputs(snapshot); });
}

TEST_F(Failures, ARecordedInputThatIsRefusedStopsTheStep) {
  Sim other = pasture();
  other.set_option(DROVES_OPTION_RECORD_INPUTS, 1);
  other.step(3);
  other.move("cow", 1, 0, 0);
  for (Sim* each : {&sim, &control}) each->kill("cow", {1});
  sim.play_inputs(other.take_inputs());
  expect_failure("input for tick 3 is refused: cow 1 is not alive", [&] { sim.step(10); });
  control.step(3);
}

TEST_F(Failures, ATickThatPassesTheMemoryLimitIsUndone) {
  sim.set_option(DROVES_OPTION_MEMORY_LIMIT, 1'000'000);
  sim.set_option(DROVES_OPTION_CHECKPOINT_TICKS, 3);
  for (Sim* each : {&sim, &control}) {
    each->watch("cow", DROVES_ACTION_BEGAN);
    give_every_input(*each);
    each->set_param("brood", 50'000);
  }
  expect_failure("out of memory: not enough memory for 50005 agents of kind 'fly'",
                 [&] { sim.step(5); });
  expect_every_input_was_taken(sim);
  sim.step_async();
  expect_failure("out of memory: ", [&] { sim.wait(); });
  EXPECT_EQ(sim.hash(), control.hash());
  expect_failure("out of memory: ", [&] { sim.load("bench", 1, {{"n", 1e6}}); });

  sim.set_option(DROVES_OPTION_MEMORY_LIMIT, 0);
  for (Sim* each : {&sim, &control}) {
    each->step(2);
    each->set_param("brood", 0);
  }
  EXPECT_EQ(sim.take_events().size(), control.take_events().size());
}

TEST_F(Failures, EventsThatNobodyTakesStopAtTheMemoryLimitAndNoneIsLost) {
  constexpr size_t kLimit = 2'000'000;
  constexpr size_t kEachTick = 1000;
  constexpr size_t kBytesEach = sizeof(droves_event) + sizeof(droves_event_detail);
  constexpr size_t kTicks = kLimit / 2 / (kEachTick * kBytesEach) + 1;
  sim.set_option(DROVES_OPTION_MEMORY_LIMIT, kLimit);
  for (Sim* each : {&sim, &control})
    each->load_text("kinds.dot = { start = 1000, actions.blink = {} }");
  sim.watch("dot", DROVES_ACTION_BEGAN);
  for (int round = 0; round < 2; ++round) {
    expect_failure("out of memory: " + std::to_string(kTicks * kEachTick) + " events have not been",
                   [&] { sim.step(1000); });
    control.step(kTicks);
    EXPECT_EQ(sim.hash(), control.hash());
    EXPECT_EQ(sim.take_events().size(), kTicks * kEachTick);
  }
}

TEST_F(Failures, AnyAllocationMayFail) {
  const std::string text = contents_of(data_file("pasture.toml"));
  const std::string snapshot = contents_of(data_file("history1.snap"));
  Sim peer;
  peer.load_text(text, 3);
  const std::string same = peer.save();
  const uint64_t doomed = 0;
  const void* bytes = nullptr;
  const char* words = nullptr;
  size_t size = 0;
  std::array<float, 8> feed = {};
  const droves_column column = {"feed", feed.data(), DROVES_FLOAT32};
  const std::vector<std::function<droves_status(droves_sim*)>> steps = {
      [&](auto* each) { return droves_restore(each, snapshot.data(), snapshot.size()); },
      [&](auto* each) {
        return droves_load_text(each, text.data(), text.size(), nullptr, 2, nullptr, 0);
      },
      // This one is of the scenario that is loaded, so it takes over the game's engine.
      [&](auto* each) { return droves_restore(each, same.data(), same.size()); },
      [&](auto* each) { return droves_watch(each, nullptr, DROVES_BORN | DROVES_DIED); },
      [&](auto* each) { return droves_set_param(each, "brood", 30); },
      [&](auto* each) { return droves_step(each, 1); },
      [&](auto* each) { return droves_set_param(each, "side", 35); },
      [&](auto* each) { return droves_order(each, "cow", 1, "bolt"); },
      [&](auto* each) { return droves_spawn(each, "cow", nullptr, 0, nullptr, nullptr); },
      [&](auto* each) { return droves_kill(each, "cow", &doomed, 1); },
      [&](auto* each) { return droves_read(each, "cow", &column, 1, DROVES_BY_ID, 8, &size); },
      [&](auto* each) { return droves_explain(each, "cow", 1, DROVES_JSON, &words); },
      [&](auto* each) { return droves_save(each, &bytes, &size); },
  };
  for (size_t i = 0; i < steps.size(); ++i) {
    // Each of the first thousand as a file is parsed, and otherwise ever fewer.
    const auto after = [&](int64_t n) { return n + 1 + (i == 1 && n < 1000 ? 0 : n / 12); };
    const uint64_t before = sim.hash();
    droves_status status = DROVES_OUT_OF_MEMORY;
    for (int64_t allowed = 0; status == DROVES_OUT_OF_MEMORY; allowed = after(allowed)) {
      ASSERT_EQ(sim.hash(), before) << "call " << i << ", before " << allowed << " allocations";
      allocations_left = allowed;
      status = steps[i](sim.handle());
      allocations_left = kPlenty;
      ASSERT_TRUE(allowed > 0 || status == DROVES_OUT_OF_MEMORY);
    }
    ASSERT_EQ(status, DROVES_OK) << "call " << i << ": " << droves_error(sim.handle());
    ASSERT_EQ(steps[i](control.handle()), DROVES_OK);
    EXPECT_EQ(sim.take_events().size(), control.take_events().size()) << "call " << i;
  }
}

}  // namespace
}  // namespace droves::test
