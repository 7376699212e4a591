/* Droves in a game: the C interface. docs/library.md is the manual.
 *
 * Errors    A call returns DROVES_OK or an error, which `droves_error` puts in words. Unless it
 *           says otherwise, a call that fails has changed nothing, and the simulation stays usable.
 * Text      UTF-8, ending in a zero byte.
 * Pointers  None may be null unless its call says so, or it is an array whose count is 0. Nothing
 *           that is passed in is kept, but for a callback and its `user`.
 * Results   What comes back by pointer belongs to the simulation. Names last until the next load,
 *           restore or update; anything else until then, or the next call of the same function.
 * Threads   Any thread may use a simulation, but only one at a time: a call that overlaps
 *           another gives DROVES_BUSY. Simulations share nothing.
 * Agents    An agent is its kind and its id. Each kind counts its ids from 0, and never reuses one.
 * Versions  Later versions only add: functions, constants, and fields at the end of the structs
 *           that begin with a `size`. Treat an unknown status as an error.
 */
#ifndef DROVES_H
#define DROVES_H

#include <stddef.h>
#include <stdint.h>

#if defined(DROVES_STATIC)
#define DROVES_API
#elif defined(_WIN32) && defined(DROVES_EXPORTS)
#define DROVES_API __declspec(dllexport)
#elif defined(_WIN32)
#define DROVES_API __declspec(dllimport)
#else
#define DROVES_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Rises whenever something is added here. */
#define DROVES_API_VERSION 3

DROVES_API uint32_t droves_api_version(void);
/* Such as "0.1.0". */
DROVES_API const char* droves_version(void);
/* The revision of the simulation's rules. Libraries that have the same one give the same bits, so
 * peers in lockstep compare it before they start. */
DROVES_API uint32_t droves_rules_revision(void);

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef int32_t droves_status;
enum {
  DROVES_OK = 0,
  DROVES_BAD_ARGUMENT = 1,  /* A null pointer, an unknown constant, a number that is not finite. */
  DROVES_UNKNOWN_NAME = 2,  /* The scenario has no such kind, value, param or action. */
  DROVES_NO_SUCH_AGENT = 3, /* It has died, or is not born yet. */
  DROVES_BAD_INPUT = 4, /* A bad scenario, snapshot or recording, or an input that is refused. */
  DROVES_OUT_OF_MEMORY = 5,
  DROVES_MACHINE_ERROR = 6, /* No GPU, or it failed, or a thread could not be started. */
  DROVES_NOT_LOADED = 7,
  DROVES_BUSY = 8,      /* Another thread is in a call, or `droves_step_async` awaits its wait. */
  DROVES_TOO_SMALL = 9, /* The caller's arrays are. */
  DROVES_INTERNAL_ERROR = 10
};

typedef struct droves_sim droves_sim;

/* Such as "no such agent". Never null. */
DROVES_API const char* droves_status_text(droves_status status);
/* Why the last call that failed did so. It lasts until the next fails. Never null. */
DROVES_API const char* droves_error(const droves_sim* sim);

/* ---- Making and loading ---------------------------------------------------------------------- */

/* An empty simulation, to be loaded or restored. */
DROVES_API droves_status droves_create(droves_sim** sim);
/* Stops its threads. Null is ignored. */
DROVES_API void droves_destroy(droves_sim* sim);

/* No option changes a result. The first two hold from the next load or restore, the rest at once.
 */
typedef int32_t droves_option;
enum {
  DROVES_OPTION_BACKEND = 1,       /* A DROVES_BACKEND_ constant. Default: CPU. */
  DROVES_OPTION_THREADS = 2,       /* 0 for one on each core. Default: 1. */
  DROVES_OPTION_MEMORY_LIMIT = 3,  /* In bytes. Default: 0, for most of what is free. */
  DROVES_OPTION_RECORD_INPUTS = 4, /* 1 keeps inputs for `droves_take_inputs`. Default: 0. */
  DROVES_OPTION_KEEP_HISTORY = 5,  /* 1 keeps them in snapshots, for `droves replay`. Default: 0. */
  /* How often a copy of the world is kept, from which a failed tick is undone. Default: 1000. */
  DROVES_OPTION_CHECKPOINT_TICKS = 6
};
enum {
  DROVES_BACKEND_AUTO = 0,
  DROVES_BACKEND_CPU = 1,
  DROVES_BACKEND_CUDA = 2,
  DROVES_BACKEND_REF = 3,
  DROVES_BACKEND_CUDA_ON_HOST = 4
};
DROVES_API droves_status droves_set_option(droves_sim* sim, droves_option option, uint64_t value);

/* Supplies a file: sets `bytes` and `size`, and returns 1, or returns 0 if there is no such file.
 * The bytes must last until its next call, or the end of the load. `path` has forward slashes. */
typedef int32_t (*droves_file_reader)(void* user, const char* path, const void** bytes,
                                      size_t* size);
/* From now on, loads and updates take every file from `reader`, on the caller's thread, and none
 * from the disk. Built-in scenarios are still found. Null goes back to the disk. */
DROVES_API droves_status droves_set_file_reader(droves_sim* sim, droves_file_reader reader,
                                                void* user);

/* Calls `job(context, i)` once for each `i` below `count`, and returns when all are done. They may
 * run in any order, on any threads or on one. It is called on the thread that steps. */
typedef void (*droves_job_runner)(void* user, void (*job)(void* context, uint32_t index),
                                  void* context, uint32_t count);
/* From the next load, restore or update, the cpu back end splits its work into `jobs` jobs for the
 * game's job system, and starts no pool of its own. `jobs` is DROVES_OPTION_THREADS. Null goes back
 * to a pool of that many threads. */
DROVES_API droves_status droves_set_job_system(droves_sim* sim, droves_job_runner runner,
                                               void* user, uint32_t jobs);

/* A label is its place in its list. A link is its agent's id, or -1 for nobody. */
typedef struct droves_value {
  const char* name;
  double value;
} droves_value;

/* Loads a scenario file, a built-in scenario by its name, or a snapshot file. A snapshot keeps its
 * own seed. On failure, whatever was loaded before stays. */
DROVES_API droves_status droves_load(droves_sim* sim, const char* path_or_name, uint64_t seed,
                                     const droves_value* params, size_t param_count);
/* The same from the bytes of a scenario file. Messages call it `file`, and the files that it names
 * are relative to that. `file` may be null. */
DROVES_API droves_status droves_load_text(droves_sim* sim, const char* text, size_t size,
                                          const char* file, uint64_t seed,
                                          const droves_value* params, size_t param_count);

/* A snapshot, as `droves run --save` writes. It holds the scenario too. */
DROVES_API droves_status droves_save(droves_sim* sim, const void** bytes, size_t* size);
DROVES_API droves_status droves_restore(droves_sim* sim, const void* bytes, size_t size);

/* Carries the world over to another version of its scenario: after a restore, to patch an old save,
 * or at any time, as a hot reload. Params that were set stay so, unless they are among `params`.
 * `report` may be null, or gets a line for each thing that was dropped or started afresh. If the
 * scenario and its params are as they were, nothing happens. Otherwise events that have not been
 * taken are dropped. It is no input: peers in lockstep must each make it, on the same tick. */
DROVES_API droves_status droves_update(droves_sim* sim, const char* path_or_name,
                                       const droves_value* params, size_t param_count,
                                       const char** report);
/* The same from the bytes of a scenario file, as with `droves_load_text`. */
DROVES_API droves_status droves_update_text(droves_sim* sim, const char* text, size_t size,
                                            const char* file, const droves_value* params,
                                            size_t param_count, const char** report);

/* Snapshots and recordings from another revision of the rules are accepted with a warning, and run
 * under this library's. Sets `revision` to that other one, or to 0 if the last load or restore and
 * the recordings played since had none. Unless it is 0, the sender's hash may rightly differ. */
DROVES_API droves_status droves_other_revision(droves_sim* sim, uint32_t* revision);

/* ---- Stepping -------------------------------------------------------------------------------- */

/* If a tick fails, it is undone, and those before it stand. */
DROVES_API droves_status droves_step(droves_sim* sim, uint32_t ticks);
/* A day that is under way counts as the first. */
DROVES_API droves_status droves_step_days(droves_sim* sim, uint32_t days);

/* Steps on a worker thread, and returns at once. Until `droves_wait` or `droves_stop`, inputs are
 * queued, and kept frames and the scenario's names can be read. Other calls give DROVES_BUSY. */
DROVES_API droves_status droves_step_async(droves_sim* sim, uint32_t ticks);
/* Sets `done` to 1 if `droves_wait` would not block, else to 0. */
DROVES_API droves_status droves_poll(droves_sim* sim, int32_t* done);
/* Then applies the queued inputs. Returns what `droves_step` would have, or else the error of the
 * first input that was refused. It is DROVES_OK if no step was under way. */
DROVES_API droves_status droves_wait(droves_sim* sim);
/* The same, but no further tick is begun. */
DROVES_API droves_status droves_stop(droves_sim* sim);

/* ---- The scenario and the world -------------------------------------------------------------- */

typedef int32_t droves_list;
enum {
  DROVES_LIST_KINDS = 1,
  DROVES_LIST_PARAMS = 2,
  DROVES_LIST_VARS = 3, /* The world's. */
  DROVES_LIST_METRICS = 4,
  DROVES_LIST_CAUSES = 5,  /* Of death. The last is "killed", for `droves_kill`. */
  DROVES_LIST_COLUMNS = 6, /* Of one kind, as is the next. */
  DROVES_LIST_ACTIONS = 7,
  DROVES_LIST_EMITS = 8 /* The names that the scenario gives to `emit`. */
};
/* `kind` is ignored, and may be null, unless the list is of one kind. */
DROVES_API droves_status droves_names(droves_sim* sim, droves_list list, const char* kind,
                                      const char* const** names, size_t* count);
/* Of a kind's column or, if `kind` is null, of a world var. None if it is a plain number. */
DROVES_API droves_status droves_labels(droves_sim* sim, const char* kind, const char* name,
                                       const char* const** labels, size_t* count);

enum {
  DROVES_SHAPE_DISC = 0,
  DROVES_SHAPE_SQUARE = 1,
  DROVES_SHAPE_TRIANGLE = 2,
  DROVES_SHAPE_DIAMOND = 3
};
/* The kind's `look.shape`. */
DROVES_API droves_status droves_shape(droves_sim* sim, const char* kind, int32_t* shape);

typedef struct droves_world {
  uint32_t size; /* The caller sets this to sizeof(droves_world). */
  uint32_t tick; /* How many are complete, as with `day`. */
  uint32_t day;
  uint32_t since_dawn; /* In ticks, as is `day_length`. */
  uint32_t day_length;
  int32_t wraps; /* 1 for a torus. */
  float width;
  float height;
  uint64_t seed;
  float light; /* 0..1, as is `rain`. */
  float rain;
  float ground[3]; /* Its colour, 0..255, where there is no terrain. */
  int32_t backend; /* The one at work: never AUTO. */
} droves_world;
DROVES_API droves_status droves_get_world(droves_sim* sim, droves_world* world);

/* Tiles cover the world exactly, row by row from (0, 0). With no terrain there are none. */
typedef struct droves_terrain {
  uint32_t size; /* The caller sets this to sizeof(droves_terrain). */
  uint32_t columns;
  uint32_t rows;
  uint32_t start_count;
  const uint16_t* heights; /* 65535 is a `ground.height` of 1. */
  const uint8_t* biomes;   /* As `ground.biome`. */
  const uint8_t* colors;   /* Red, green and blue for each tile. */
  const uint32_t* starts;  /* A tile for each player. */
} droves_terrain;
DROVES_API droves_status droves_get_terrain(droves_sim* sim, droves_terrain* terrain);

DROVES_API droves_status droves_get_param(droves_sim* sim, const char* name, double* value);
DROVES_API droves_status droves_get_var(droves_sim* sim, const char* name, double* value);
/* In the order of DROVES_LIST_METRICS. A mean of nobody, and the like, is NaN. */
DROVES_API droves_status droves_get_metrics(droves_sim* sim, const double** values, size_t* count);
/* What `droves run` prints as sixteen hexadecimal digits. It reads the whole world. */
DROVES_API droves_status droves_hash(droves_sim* sim, uint64_t* hash);
/* The scenario's and the run's warnings that have not been taken yet, each with a line feed. */
DROVES_API droves_status droves_take_warnings(droves_sim* sim, const char** text);

/* ---- Reading agents -------------------------------------------------------------------------- */

DROVES_API droves_status droves_count(droves_sim* sim, const char* kind, size_t* count);

/* The columns of a kind:
 *   FLOAT32  x, y, heading, each gene and var, each derived value that needs no sense or target,
 *            look.size, look.red, look.green, look.blue
 *   UINT32   age, generation; action (running, or the last one chosen: its place in
 *            DROVES_LIST_ACTIONS plus 1, or 0); action.status (0 idle, 1 on its way,
 *            2 performing); dna.0, dna.1, ... (sixteen letters of two bits, the first lowest)
 *   UINT64   id; each link (its agent's id, or DROVES_NOBODY), or "LINK.KIND" if it is to a trait;
 *            in the same way each sense, and `target`, that the kind's `expose` lists
 * A FLOAT32 column can also be read as FLOAT64, which keeps every digit of a large number. */
typedef int32_t droves_type;
enum { DROVES_FLOAT32 = 1, DROVES_UINT32 = 2, DROVES_UINT64 = 3, DROVES_FLOAT64 = 4 };
#define DROVES_NOBODY UINT64_MAX

DROVES_API droves_status droves_column_type(droves_sim* sim, const char* kind, const char* name,
                                            droves_type* type);

typedef struct droves_column {
  const char* name;
  void* data;       /* The caller's array. */
  droves_type type; /* The column's, or FLOAT64 for a FLOAT32. */
} droves_column;

typedef int32_t droves_rows;
enum {
  /* The fastest. The order changes from tick to tick, and differs between machines. */
  DROVES_ANY_ORDER = 0,
  DROVES_BY_ID = 1
};

/* Copies a frame: these columns of all of a kind, into arrays that have room for `capacity` values.
 * Sets `rows` to the number of agents, also when the result is DROVES_TOO_SMALL. */
DROVES_API droves_status droves_read(droves_sim* sim, const char* kind,
                                     const droves_column* columns, size_t column_count,
                                     droves_rows order, size_t capacity, size_t* rows);
/* On the cuda back end: sets `pointers` to the columns in the card's memory, with no copy. They are
 * in any order, hold 32 bits a row, and last until the next step, input, watch, load or restore.
 * `id` gives its low 32 bits. Links are refused. */
DROVES_API droves_status droves_read_device(droves_sim* sim, const char* kind,
                                            const char* const* names, size_t column_count,
                                            const void** pointers, size_t* rows);

/* From now on, every step ends by keeping a frame of this kind, for drawing: id, x, y, heading and
 * these columns. A restore or an update keeps the choice, and a load ends it. */
DROVES_API droves_status droves_keep_frame(droves_sim* sim, const char* kind,
                                           const char* const* names, size_t count);
/* As `droves_read` by id, but from the frame of the last step that has been waited for, so it works
 * while the next is under way. x, y and heading are interpolated: a `blend` of 0 gives those of the
 * frame before, and 1 this one's own. FLOAT64 is refused. */
DROVES_API droves_status droves_read_frame(droves_sim* sim, const char* kind,
                                           const droves_column* columns, size_t column_count,
                                           float blend, size_t capacity, size_t* rows);

/* One column of one agent, as in `droves_value`. */
DROVES_API droves_status droves_get(droves_sim* sim, const char* kind, uint64_t id,
                                    const char* name, double* value);
/* Sets `alive` to 1 or 0. */
DROVES_API droves_status droves_is_alive(droves_sim* sim, const char* kind, uint64_t id,
                                         int32_t* alive);

/* The ids of a kind's agents in an area, edges included, ascending. Areas wrap round a torus. */
DROVES_API droves_status droves_find_in_circle(droves_sim* sim, const char* kind, float x, float y,
                                               float radius, const uint64_t** ids, size_t* count);
DROVES_API droves_status droves_find_in_box(droves_sim* sim, const char* kind, float left,
                                            float top, float right, float bottom,
                                            const uint64_t** ids, size_t* count);

typedef int32_t droves_format;
enum { DROVES_TEXT = 0, DROVES_JSON = 1 };
/* What `droves explain` prints for the tick that comes next. It reads the whole world. */
DROVES_API droves_status droves_explain(droves_sim* sim, const char* kind, uint64_t id,
                                        droves_format format, const char** text);

/* ---- Inputs ---------------------------------------------------------------------------------- *
 * Each takes effect between two ticks, in the order given: reads see it at once, and the next tick
 * starts from it. Values are held to their `min` and `max`, as a statement's are. The sums of
 * `from` links follow at the next commit.
 *
 * While `droves_step_async` is under way, an input is queued, and takes effect after that step's
 * last tick, however long it takes. What it asks of an agent that has died by then is skipped. A
 * spawn that wants its `id`, or a slide its `end`, first waits for the step, as `droves_wait` does.
 */

DROVES_API droves_status droves_set_param(droves_sim* sim, const char* name, double value);
/* Checked together. */
DROVES_API droves_status droves_set_params(droves_sim* sim, const droves_value* params,
                                           size_t count);
/* One of the world's. */
DROVES_API droves_status droves_set_var(droves_sim* sim, const char* name, double value);
/* Changes all later draws. */
DROVES_API droves_status droves_reseed(droves_sim* sim, uint64_t seed);

/* An agent's var, x, y or heading, or a link that is neither limited nor mutual. */
DROVES_API droves_status droves_set(droves_sim* sim, const char* kind, uint64_t id,
                                    const char* name, double value);
/* The same for many agents, all or none. Each column has a value for each id, in any of the types.
 * They are set in the order given, but x and y together and last. */
DROVES_API droves_status droves_set_many(droves_sim* sim, const char* kind, const uint64_t* ids,
                                         size_t count, const droves_column* columns,
                                         size_t column_count);
/* Puts an agent there: inside the world, and off ground that is blocked to it. */
DROVES_API droves_status droves_move(droves_sim* sim, const char* kind, uint64_t id, float x,
                                     float y);
/* It takes up the action at the next tick's Decide, if the action is available then. */
DROVES_API droves_status droves_order(droves_sim* sim, const char* kind, uint64_t id,
                                      const char* action);
/* The same, for an action whose `target` is a plain link, which it first points at this agent. */
DROVES_API droves_status droves_order_at(droves_sim* sim, const char* kind, uint64_t id,
                                         const char* action, const char* target_kind,
                                         uint64_t target_id);
/* Ends an `external` action on the next tick: it finishes, or fails if `has_finished` is 0. Nothing
 * happens unless the agent is still performing that action. */
DROVES_API droves_status droves_end_action(droves_sim* sim, const char* kind, uint64_t id,
                                           const char* action, int32_t has_finished);
/* Adds a newborn. `values` are what `droves_set` takes, and genes; the rest have their start
 * values. `dna` is letters of ACGT. It and `id` may be null. */
DROVES_API droves_status droves_spawn(droves_sim* sim, const char* kind, const droves_value* values,
                                      size_t count, const char* dna, uint64_t* id);
/* They die together, and their death rules run. Many in one call cost about as much as one. */
DROVES_API droves_status droves_kill(droves_sim* sim, const char* kind, const uint64_t* ids,
                                     size_t count);

/* The inputs since the last call, each with its tick, as bytes that every later version reads.
 * There are none unless DROVES_OPTION_RECORD_INPUTS is set. Played ones are left out. Recordings
 * may be joined end to end. */
DROVES_API droves_status droves_take_inputs(droves_sim* sim, const void** bytes, size_t* size);
/* Gives each recorded input again once the clock reaches its tick, which must not have passed. If
 * one is refused, it is dropped, and the call that reached it stops there with its error. */
DROVES_API droves_status droves_play_inputs(droves_sim* sim, const void* bytes, size_t size);

/* ---- The map ---------------------------------------------------------------------------------- *
 * A call that takes an agent answers for its own `blocked`, `pace` and `radius`. If `kind` is null,
 * `id` is ignored, and the answer is for a point on the terrain's own map. An agent whose kind
 * never walks has that map too. Positions are brought inside the world. */

typedef struct droves_point {
  float x;
  float y;
} droves_point;

/* The bends of the path that a walker would take, with both ends. There are none if there is no
 * path. On a torus they run on past the edges. */
DROVES_API droves_status droves_find_path(droves_sim* sim, const char* kind, uint64_t id,
                                          float from_x, float from_y, float to_x, float to_y,
                                          const droves_point** bends, size_t* count);
/* Sets `hit` to 1 if the line meets an opaque tile other than the one that it starts in, and `end`
 * to where. Otherwise they are 0 and the far end. */
DROVES_API droves_status droves_cast_ray(droves_sim* sim, float from_x, float from_y, float to_x,
                                         float to_y, int32_t* hit, droves_point* end);
/* Sets `blocked` to 1 or 0. */
DROVES_API droves_status droves_is_blocked(droves_sim* sim, const char* kind, uint64_t id, float x,
                                           float y, int32_t* blocked);
/* 1 or 0 for each tile of `droves_get_terrain`. */
DROVES_API droves_status droves_get_blocked(droves_sim* sim, const char* kind, uint64_t id,
                                            const uint8_t** tiles, size_t* count);

/* These two are inputs. */

/* Builds or removes a wall. The terrain's `blocked` must be a cell's var, or have one as a term of
 * an `or`, and this sets that var to 1 or 0 in the cell at the position. */
DROVES_API droves_status droves_set_blocked(droves_sim* sim, float x, float y, int32_t blocked);
/* Moves an agent by an offset, and slides its body along any walls. `end` may be null. */
DROVES_API droves_status droves_slide(droves_sim* sim, const char* kind, uint64_t id, float by_x,
                                      float by_y, droves_point* end);

/* ---- Events ---------------------------------------------------------------------------------- */

enum {
  DROVES_BORN = 1,
  DROVES_DIED = 2, /* Its running action has no DROVES_ACTION_ENDED. */
  DROVES_ACTION_BEGAN = 4,
  DROVES_ACTION_ENDED = 8,
  DROVES_EMITTED = 16 /* By the scenario's `emit`, or as an external action first performs. */
};
/* In place of a kind's index: the world, or nobody. */
#define DROVES_NO_KIND UINT32_MAX
/* How an action ended. */
enum {
  DROVES_FINISHED = 1,
  DROVES_INTERRUPTED = 2,
  DROVES_NO_TARGET = 3,
  DROVES_WHEN_FAILED = 4,
  DROVES_KEEP_FAILED = 5,
  DROVES_NO_SEAT = 6,
  DROVES_LOST_CLAIM = 7,
  DROVES_LOST_KILL = 8,
  DROVES_OUT_OF_PATIENCE = 9
};

typedef struct droves_event {
  uint64_t id;
  uint32_t type;
  uint32_t tick; /* The one on which it happened, or before which its input was given. */
  float x;
  float y;
  uint32_t outcome;    /* 0 unless an action ended. */
  uint32_t kind_index; /* In DROVES_LIST_KINDS, or DROVES_NO_KIND if the world emitted it. */
  uint32_t name_index; /* In DROVES_LIST_CAUSES, DROVES_LIST_ACTIONS or DROVES_LIST_EMITS. */
  uint32_t reserved;
  const char* kind; /* Or "world". */
  const char* name; /* The cause of a death, the action, or the emitted name. Empty for a birth. */
} droves_event;

/* The rest of an event. The other agent is the killer of one who died, the target of an action that
 * began or finished, or whoever was given to `emit`. */
typedef struct droves_event_detail {
  uint64_t other_id; /* DROVES_NOBODY if there is no other agent. */
  float other_x;
  float other_y;
  float value;               /* As given to `emit`, or 0. */
  uint32_t other_kind_index; /* In DROVES_LIST_KINDS, or DROVES_NO_KIND if there is none. */
} droves_event_detail;

/* From now on, keeps these types of event, joined by `|`, for one kind or, if `kind` is null, for
 * all and the world. "world" is for the world alone. It costs as much as a few ticks. A restore
 * or an update keeps the choice, and a load ends it. */
DROVES_API droves_status droves_watch(droves_sim* sim, const char* kind, uint32_t types);
/* Those kept since the last call, oldest first. One tick's come by kind and id, and then come the
 * world's. */
DROVES_API droves_status droves_take_events(droves_sim* sim, const droves_event** events,
                                            size_t* count);
/* One for each event that the last `droves_take_events` gave. They last as long as those. */
DROVES_API droves_status droves_event_details(droves_sim* sim, const droves_event_detail** details,
                                              size_t* count);

#ifdef __cplusplus
}
#endif

#endif
