/* Embeds `frontier`, raids a camp in its third year, and prints who dies. */
#include <droves.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(droves_sim* sim, droves_status status) {
  if (status == DROVES_OK) return;
  fprintf(stderr, "%s: %s\n", droves_status_text(status), droves_error(sim));
  exit(1);
}

int main(void) {
  droves_sim* sim = NULL;
  check(NULL, droves_create(&sim));
  check(sim, droves_load(sim, "frontier", 1, NULL, 0));
  check(sim, droves_step_days(sim, 40));

  /* The oldest camp on the map. */
  droves_world world = {.size = sizeof world};
  const uint64_t* camps;
  size_t count;
  check(sim, droves_get_world(sim, &world));
  check(sim, droves_find_in_box(sim, "camp", 0, 0, world.width, world.height, &camps, &count));
  if (count == 0) return 1;
  printf("raiding camp %" PRIu64 " on tick %" PRIu32 "\n", camps[0], world.tick);

  check(sim, droves_watch(sim, "settler", DROVES_DIED));
  check(sim, droves_set(sim, "camp", camps[0], "raid", 0.5));
  check(sim, droves_step_days(sim, 1));

  const droves_event* deaths;
  check(sim, droves_take_events(sim, &deaths, &count));
  for (const droves_event* death = deaths; death != deaths + count; ++death) {
    printf("tick %" PRIu32 ": %s %" PRIu64 " died at (%.1f, %.1f): %s\n", death->tick, death->kind,
           death->id, death->x, death->y, death->name);
  }
  droves_destroy(sim);
  return 0;
}
