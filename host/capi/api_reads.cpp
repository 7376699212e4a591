// The functions of droves.h that read the scenario, the world and its agents.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "cpu_ref/edits.h"
#include "host/capi/handle.h"
#include "host/inspect/explain.h"
#include "host/sim/commands.h"
#include "host/sim/state_editor.h"

using namespace droves;
using namespace droves::capi;

namespace {

/// The fields that later versions add must be written only as far as the caller's `size` goes.
template <class Struct>
Struct& sized(Struct* to, const char* name) {
  if (non_null(to, name)->size < sizeof(Struct))
    refuse(fmt::format("set the size of '{}' to sizeof(droves_{}) first", name, name));
  return *to;
}

const Names& list_in(const Game& game, droves_list list, const char* kind) {
  const NameTable& names = game.names();
  switch (list) {
    case DROVES_LIST_KINDS: return names.kinds();
    case DROVES_LIST_PARAMS: return names.params();
    case DROVES_LIST_VARS: return names.vars();
    case DROVES_LIST_METRICS: return names.metrics();
    case DROVES_LIST_CAUSES: return names.causes();
    case DROVES_LIST_EMITS: return names.emits();
    case DROVES_LIST_COLUMNS: return names.columns(kind_in(game, kind));
    case DROVES_LIST_ACTIONS: return names.actions(kind_in(game, kind));
    default: refuse(fmt::format("there is no list {}", list));
  }
}

const Column& column_in(const Game& game, const char* kind, const char* name) {
  const KindId id = kind_in(game, kind);
  return game.names().column(id, non_null(name, "name"));
}

const char* type_text(droves_type type) {
  if (type == DROVES_FLOAT32) return "DROVES_FLOAT32";
  return type == DROVES_UINT32 ? "DROVES_UINT32" : "DROVES_UINT64";
}

void require_type(const Column& column, droves_type asked) {
  if (asked != column.type)
    refuse(fmt::format("the type of '{}' is {}", column.name, type_text(column.type)));
}

void require_capacity(const char* kind, size_t rows, size_t capacity) {
  if (rows <= capacity) return;
  throw CallError(DROVES_TOO_SMALL, fmt::format("there are {} of '{}', and the arrays hold {}",
                                                rows, kind, capacity));
}

bool is_alive(Game& game, KindId kind, uint64_t id) {
  return game.simulation().engine().is_alive(0, kind, id);
}

}  // namespace

droves_status droves_names(droves_sim* sim, droves_list list, const char* kind,
                           const char* const** names, size_t* count) {
  return with_scenario(sim, [&](const Loaded& loaded) {
    Result(names, "names", count).set(list_in(loaded.game, list, kind));
  });
}

droves_status droves_labels(droves_sim* sim, const char* kind, const char* name,
                            const char* const** labels, size_t* count) {
  return with_scenario(sim, [&](const Loaded& loaded) {
    const Model& model = loaded.game.model();
    const ListId list = kind != nullptr
                            ? column_in(loaded.game, kind, name).list
                            : model.world.vars[world_var_named(model, non_null(name, "name"))].list;
    Result(labels, "labels", count).set(loaded.game.names().labels(list));
  });
}

droves_status droves_shape(droves_sim* sim, const char* kind, int32_t* shape) {
  static_assert(static_cast<int>(Look::Shape::Diamond) == DROVES_SHAPE_DIAMOND);
  return with_scenario(sim, [&](const Loaded& loaded) {
    const Look& look = loaded.game.model().kinds[kind_in(loaded.game, kind)].look;
    *non_null(shape, "shape") = static_cast<int32_t>(look.shape);
  });
}

droves_status droves_get_world(droves_sim* sim, droves_world* world) {
  return with_game(sim, [&](Loaded& loaded) {
    droves_world& to = sized(world, "world");
    const Simulation& simulation = loaded.game.simulation();
    const Model& model = simulation.model();
    const Setup& setup = simulation.setup();
    const WorldState now = without_agents(model, setup, simulation.engine());
    const auto value = [&](ExprId expr) { return ref::world_value(model, now, expr); };
    to = {.size = to.size,
          .tick = now.clock.tick,
          .day = now.clock.day,
          .since_dawn = now.clock.since_dawn,
          .day_length = setup.day_length,
          .wraps = model.world.wraps ? 1 : 0,
          .width = setup.width,
          .height = setup.height,
          .seed = setup.seed,
          .light = maths::unit(value(model.world.light)),
          .rain = maths::unit(value(model.world.rain)),
          .ground = {value(model.world.ground[0]), value(model.world.ground[1]),
                     value(model.world.ground[2])},
          .backend = static_cast<int32_t>(info_of(simulation.backend()).c_number)};
  });
}

droves_status droves_get_terrain(droves_sim* sim, droves_terrain* terrain) {
  static_assert(sizeof(Rgb) == 3 && sizeof(Biome) == 1);
  return with_game(sim, [&](Loaded& loaded) {
    droves_terrain& to = sized(terrain, "terrain");
    const std::shared_ptr<const Ground>& ground = loaded.game.simulation().setup().ground;
    loaded.terrain = ground ? ground->terrain : std::make_shared<const Terrain>();
    const Terrain& tiles = *loaded.terrain;
    to = {.size = to.size,
          .columns = tiles.columns,
          .rows = tiles.rows,
          .start_count = static_cast<uint32_t>(tiles.starts.size()),
          .heights = tiles.heights.data(),
          .biomes = reinterpret_cast<const uint8_t*>(tiles.biomes.data()),
          .colors = reinterpret_cast<const uint8_t*>(tiles.colors.data()),
          .starts = tiles.starts.data()};
  });
}

droves_status droves_get_param(droves_sim* sim, const char* name, double* value) {
  return with_game(sim, [&](Loaded& loaded) {
    const uint32_t param = loaded.game.names().param(non_null(name, "name"));
    *non_null(value, "value") = loaded.game.simulation().setup().params[param];
  });
}

droves_status droves_get_var(droves_sim* sim, const char* name, double* value) {
  return with_game(sim, [&](Loaded& loaded) {
    const uint32_t var = world_var_named(loaded.game.model(), non_null(name, "name"));
    *non_null(value, "value") = loaded.game.simulation().engine().vars(0)[var];
  });
}

droves_status droves_get_metrics(droves_sim* sim, const double** values, size_t* count) {
  return with_game(sim, [&](Loaded& loaded) {
    const Result result(values, "values", count);
    const MetricRow row = loaded.game.simulation().row();
    loaded.metrics.clear();
    for (const std::optional<double>& metric : row.metrics)
      loaded.metrics.push_back(metric.value_or(std::numeric_limits<double>::quiet_NaN()));
    result.set(loaded.metrics);
  });
}

droves_status droves_hash(droves_sim* sim, uint64_t* hash) {
  return with_game(
      sim, [&](Loaded& loaded) { *non_null(hash, "hash") = loaded.game.simulation().hash(); });
}

droves_status droves_take_warnings(droves_sim* sim, const char** text) {
  return with_game(sim, [&](Loaded& loaded) {
    non_null(text, "text");
    loaded.warnings = std::exchange(loaded.game.warnings(), {});
    *text = loaded.warnings.c_str();
  });
}

droves_status droves_count(droves_sim* sim, const char* kind, size_t* count) {
  return with_game(sim, [&](Loaded& loaded) {
    *non_null(count, "count") =
        loaded.game.simulation().engine().count(0, kind_in(loaded.game, kind));
  });
}

droves_status droves_column_type(droves_sim* sim, const char* kind, const char* name,
                                 droves_type* type) {
  return with_scenario(sim, [&](const Loaded& loaded) {
    *non_null(type, "type") = column_in(loaded.game, kind, name).type;
  });
}

droves_status droves_read(droves_sim* sim, const char* kind, const droves_column* columns,
                          size_t column_count, droves_rows order, size_t capacity, size_t* rows) {
  return with_game(sim, [&](Loaded& loaded) {
    const KindId id = kind_in(loaded.game, kind);
    if (order != DROVES_ANY_ORDER && order != DROVES_BY_ID)
      refuse(fmt::format("there is no order {}", order));
    std::vector<AgentQuery::Request> requests;
    for (const droves_column& asked : non_null(columns, column_count, "columns")) {
      const Column& column = loaded.game.names().column(id, non_null(asked.name, "name"));
      const bool widens = asked.type == DROVES_FLOAT64 && column.type == DROVES_FLOAT32;
      if (!widens) require_type(column, asked.type);
      requests.push_back({&column, capacity != 0 ? non_null(asked.data, "data") : nullptr, widens});
    }
    *non_null(rows, "rows") = loaded.game.simulation().engine().count(0, id);
    require_capacity(kind, *rows, capacity);
    loaded.query.read(id, requests, order == DROVES_BY_ID);
  });
}

droves_status droves_read_device(droves_sim* sim, const char* kind, const char* const* names,
                                 size_t column_count, const void** pointers, size_t* rows) {
  return with_game(sim, [&](Loaded& loaded) {
    const KindId id = kind_in(loaded.game, kind);
    const std::span to = non_null(pointers, column_count, "pointers");
    non_null(rows, "rows");
    std::vector<Reading> readings;
    for (const char* name : non_null(names, column_count, "names")) {
      const Column& column = loaded.game.names().column(id, non_null(name, "name"));
      if (column.is_link())
        refuse(fmt::format("'{}' is a link, which only droves_read gives", name));
      readings.push_back(column.reading);
    }
    Engine& engine = loaded.game.simulation().engine();
    if (!info_of(loaded.game.simulation().backend()).has_gpu_pipeline)
      refuse("only the cuda back end has device pointers");
    std::ranges::copy(engine.locate(id, readings).value(), to.begin());
    *rows = engine.count(0, id);
  });
}

droves_status droves_keep_frame(droves_sim* sim, const char* kind, const char* const* names,
                                size_t count) {
  return with_game(sim, [&](Loaded& loaded) {
    std::vector<const Column*> columns;
    for (const char* name : non_null(names, count, "names"))
      columns.push_back(&column_in(loaded.game, kind, name));
    loaded.frames.keep(kind_in(loaded.game, kind), columns);
  });
}

droves_status droves_read_frame(droves_sim* sim, const char* kind, const droves_column* columns,
                                size_t column_count, float blend, size_t capacity, size_t* rows) {
  return with_scenario(sim, [&](const Loaded& loaded) {
    const KindId id = kind_in(loaded.game, kind);
    if (finite_number(blend, "blend") < 0 || blend > 1)
      refuse(fmt::format("'blend' runs from 0 to 1, and cannot be {}", blend));
    if (!loaded.frames.keeps(id))
      refuse(fmt::format("no frame of '{}' is kept: call droves_keep_frame first", kind));
    const std::span all = non_null(columns, column_count, "columns");
    for (const droves_column& asked : all) {
      const Column& column = column_in(loaded.game, kind, asked.name);
      require_type(column, asked.type);
      if (capacity != 0) non_null(asked.data, "data");
      if (!loaded.frames.keeps(id, column))
        refuse(fmt::format("'{}' was not given to droves_keep_frame", column.name));
    }
    *non_null(rows, "rows") = loaded.frames.rows(id);
    require_capacity(kind, *rows, capacity);
    for (const droves_column& asked : all)
      loaded.frames.read(id, column_in(loaded.game, kind, asked.name), blend, asked.data);
  });
}

droves_status droves_get(droves_sim* sim, const char* kind, uint64_t id, const char* name,
                         double* value) {
  return with_game(sim, [&](Loaded& loaded) {
    const Column& column = column_in(loaded.game, kind, name);
    *non_null(value, "value") = loaded.query.value(kind_in(loaded.game, kind), id, column);
  });
}

droves_status droves_is_alive(droves_sim* sim, const char* kind, uint64_t id, int32_t* alive) {
  return with_game(sim, [&](Loaded& loaded) {
    *non_null(alive, "alive") = is_alive(loaded.game, kind_in(loaded.game, kind), id) ? 1 : 0;
  });
}

droves_status droves_find_in_circle(droves_sim* sim, const char* kind, float x, float y,
                                    float radius, const uint64_t** ids, size_t* count) {
  return with_game(sim, [&](Loaded& loaded) {
    const Result result(ids, "ids", count);
    finite_number(x, "x");
    finite_number(y, "y");
    if (finite_number(radius, "radius") < 0) refuse("the radius is negative");
    loaded.query.find(kind_in(loaded.game, kind), Circle{x, y, radius}, loaded.in_circle);
    result.set(loaded.in_circle);
  });
}

droves_status droves_find_in_box(droves_sim* sim, const char* kind, float left, float top,
                                 float right, float bottom, const uint64_t** ids, size_t* count) {
  return with_game(sim, [&](Loaded& loaded) {
    const Result result(ids, "ids", count);
    if (finite_number(left, "left") > finite_number(right, "right") ||
        finite_number(top, "top") > finite_number(bottom, "bottom")) {
      refuse("a box needs left <= right and top <= bottom");
    }
    loaded.query.find(kind_in(loaded.game, kind), Box{left, top, right, bottom}, loaded.in_box);
    result.set(loaded.in_box);
  });
}

droves_status droves_explain(droves_sim* sim, const char* kind, uint64_t id, droves_format format,
                             const char** text) {
  return with_game(sim, [&](Loaded& loaded) {
    non_null(text, "text");
    if (format != DROVES_TEXT && format != DROVES_JSON)
      refuse(fmt::format("there is no format {}", format));
    Game& game = loaded.game;
    const KindId of = kind_in(game, kind);
    if (!is_alive(game, of, id)) throw NoSuchAgent(game.model().kinds[of], id);
    const std::optional<Explanation> explanation =
        explain(game.scenario(), game.simulation().state(), {kind, id});
    if (!explanation) {
      throw CallError(
          DROVES_NO_SUCH_AGENT,
          fmt::format("{} {} dies as the next tick begins, before it decides", kind, id));
    }
    loaded.explanation =
        format == DROVES_JSON ? explanation_json(*explanation) : explanation_text(*explanation);
    *text = loaded.explanation.c_str();
  });
}
