/* One fixed piece of work through the C library, for bench/breadth.py. driver.py and Driver.cs do
 * the same. It prints the processor time of each task in seconds, and then the world's hash.
 *
 *   driver SCENARIO PARAM VALUE TICKS KIND [VAR]   without a var, it only loads and steps */
#include <droves.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { kRounds = 10, kCalls = 100 };

static droves_sim* sim;
static const char* kind;
static const char* var;
static uint64_t* ids;
static float* xs;
static float* ys;
static size_t rows;
static const void* bytes;
static size_t size;

static void check(droves_status status) {
  if (status == DROVES_OK) return;
  fprintf(stderr, "%s\n", droves_error(sim));
  exit(1);
}

static double now(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void read_frame(void) {
  check(droves_count(sim, kind, &rows));
  ids = realloc(ids, (rows + 1) * sizeof *ids);
  xs = realloc(xs, (rows + 1) * sizeof *xs);
  ys = realloc(ys, (rows + 1) * sizeof *ys);
  const droves_column columns[] = {
      {"id", ids, DROVES_UINT64}, {"x", xs, DROVES_FLOAT32}, {"y", ys, DROVES_FLOAT32}};
  check(droves_read(sim, kind, columns, 3, DROVES_BY_ID, rows, &rows));
}

static void find(void) {
  const uint64_t* found;
  for (int i = 0; i < kCalls; ++i)
    check(droves_find_in_circle(sim, kind, (float)i, (float)i, 10, &found, &size));
}

static void metrics(void) {
  const double* values;
  check(droves_get_metrics(sim, &values, &size));
}

static void explain(void) {
  const char* text;
  check(droves_explain(sim, kind, ids[0], DROVES_TEXT, &text));
}

static void hash(void) {
  uint64_t value;
  check(droves_hash(sim, &value));
}

static void save(void) { check(droves_save(sim, &bytes, &size)); }

static void restore(void) { check(droves_restore(sim, bytes, size)); }

static void set(void) {
  for (size_t i = 0; i < kCalls; ++i) check(droves_set(sim, kind, ids[i % rows], var, 50));
}

static void spawn(void) {
  for (int i = 0; i < kCalls; ++i) check(droves_spawn(sim, kind, NULL, 0, NULL, NULL));
}

static void step(void) { check(droves_step(sim, 1)); }

static void step_with_events(void) {
  const droves_event* events;
  step();
  check(droves_take_events(sim, &events, &size));
}

/* Each round is after a tick. `before` is not timed, and may be null. */
static void time_task(const char* name, void (*task)(void), void (*before)(void)) {
  double seconds = 0;
  for (int round = 0; round < kRounds; ++round) {
    step();
    if (before != NULL) before();
    const double start = now();
    task();
    seconds += now() - start;
  }
  printf("%s %.9f\n", name, seconds / kRounds);
}

static void time_tasks(void) {
  time_task("read", read_frame, NULL);
  time_task("find", find, NULL);
  time_task("metrics", metrics, NULL);
  time_task("explain", explain, read_frame);
  time_task("hash", hash, NULL);
  time_task("save", save, NULL);
  time_task("restore", restore, save);
  time_task("set", set, read_frame);
  time_task("spawn", spawn, NULL);
  time_task("tick", step, step);
  check(droves_watch(sim, kind, DROVES_ACTION_BEGAN | DROVES_ACTION_ENDED));
  time_task("events", step_with_events, step_with_events);
}

int main(int count, char** words) {
  if (count < 6) return 2;
  const droves_value param = {words[2], strtod(words[3], NULL)};
  kind = words[5];
  var = words[6];
  const double begun = now();
  check(droves_create(&sim));
  check(droves_load(sim, words[1], 1, &param, 1));
  const double loaded = now();
  size_t agent_ticks = 0;
  for (long tick = strtol(words[4], NULL, 10); tick > 0; --tick) {
    check(droves_count(sim, kind, &rows));
    agent_ticks += rows;
    step();
  }
  const double stepping = now() - loaded;
  printf("load %.9f\nstep %.9f\nagent_tick %.6g\n", loaded - begun, stepping,
         stepping / (double)agent_ticks);
  if (var != NULL) time_tasks();
  uint64_t value = 0;
  check(droves_hash(sim, &value));
  printf("%016" PRIx64 "\n", value);
  droves_destroy(sim);
  return 0;
}
