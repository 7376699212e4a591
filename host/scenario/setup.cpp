#include "host/scenario/setup.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "host/format/text.h"
#include "host/scenario/topological_sort.h"
#include "host/terrain/ground.h"
#include "model/float_mode.h"
#include "model/limits.h"

namespace droves {
namespace loader {
namespace {

void check_names(const Model& model, const Overrides& overrides, Diagnostics& diagnostics) {
  const Words known = names_of(model.params);
  for (const auto& [name, value] : overrides) {
    if (contains(known, name)) continue;
    diagnostics.error({}, "cannot set unknown param '{}'{}", name,
                      known.empty() ? "; the scenario has no params" : suggestion(name, known));
  }
}

void check_bounds(const Model& model, size_t index, bool is_set, std::span<const double> values,
                  Diagnostics& diagnostics) {
  const Param& param = model.params[index];
  const double value = to_double(from_double(values[index]));
  const double low = model.exprs.evaluate(param.min, values);
  const double high = model.exprs.evaluate(param.max, values);
  if (value >= low && value <= high) return;
  const std::string cause = value < low    ? fmt::format("below its min of {}", exact_text(low))
                            : value > high ? fmt::format("above its max of {}", exact_text(high))
                                           : "but its min or max is not a number";
  diagnostics.error(param.location, "param '{}' is {}{}, {}", param.name, is_set ? "set to " : "",
                    exact_text(value), cause);
}

float evaluate_side(const Model& model, ExprId side, std::string_view name,
                    std::span<const double> params, Diagnostics& diagnostics) {
  if (side == kNoExpr) return 0;
  const auto value = static_cast<float>(model.exprs.evaluate(side, params));
  if (limits::allows_side(value)) return value;
  diagnostics.error(model.sites[model.world.size_site].location,
                    "the world's {} is {}; its size must be positive, from {} to {}", name, value,
                    limits::kSmallestSide, limits::kLargestSide);
  return 0;
}

uint32_t evaluate_day(const Model& model, std::span<const double> params,
                      Diagnostics& diagnostics) {
  if (model.world.day_length == kNoExpr) return 0;
  const double value = model.exprs.evaluate(model.world.day_length, params);
  const uint32_t ticks = to_count(value);
  if (ticks >= 1 && ticks <= limits::kTicks) return ticks;
  diagnostics.error(model.sites[model.world.day_site].location,
                    "a day is {} ticks long; it must be from 1 to {}", exact_text(value),
                    limits::kTicks);
  return 0;
}

void check_terrain_params(const Model& model, std::span<const double> params,
                          Diagnostics& diagnostics) {
  if (!model.terrain) return;
  for (const auto& [index, value] : model.terrain->params) {
    if (params[index] == value) continue;
    const Param& param = model.params[index];
    diagnostics.error(
        param.location,
        "param '{}' shapes the terrain, which was made with {}; {} takes a fresh start", param.name,
        exact_text(value), exact_text(params[index]));
  }
}

void check_dna_lengths(const Model& model, std::span<const double> params,
                       Diagnostics& diagnostics) {
  for (const Kind& kind : model.kinds) {
    if (kind.dna.start.empty()) continue;
    const double length = model.exprs.evaluate(kind.dna.length.expr, params);
    if (to_count(length) == kind.dna.start.size()) continue;
    diagnostics.error(model.sites[kind.dna.length.site].location,
                      "these params make the DNA of '{}' {} letters long, but the scenario "
                      "was loaded with {}; that takes a fresh start",
                      kind.name, exact_text(length), kind.dna.start.size());
  }
}

}  // namespace

void check_grids(const Model& model, std::span<const double> params, Diagnostics& diagnostics) {
  for (const Kind& kind : model.kinds) {
    if (!kind.grid || kind.grid->columns == kNoExpr || kind.grid->rows == kNoExpr) continue;
    const uint64_t cells = cells_of(model, *kind.grid, params);
    if (cells >= 1 && cells <= limits::kCells) continue;
    const Location& where = model.sites[kind.slots[kX].start.site].location;
    const double side = model.exprs.evaluate(kind.grid->side, params);
    if (side > 0) {
      diagnostics.error(where, "cells of side {} make a grid of {}; it must have from 1 to {}",
                        exact_text(side), cells, limits::kCells);
    } else {
      diagnostics.error(where, "the side of a grid's cells must be above 0, but is {}",
                        exact_text(side));
    }
  }
}

std::optional<std::vector<double>> evaluate_params(const Model& model, const Overrides& overrides,
                                                   Diagnostics& diagnostics) {
  check_names(model, overrides, diagnostics);
  std::vector<DependencyNode> list;
  bool whole = true;
  for (const Param& param : model.params) {
    list.push_back(
        {param.name, param.location, indices_read(model.exprs, {param.value}, Form::Param)});
    whole = whole && param.value != kNoExpr && param.min != kNoExpr && param.max != kNoExpr;
  }
  const std::vector<uint32_t> order = dependency_order(list, "params", diagnostics);
  if (!whole || order.size() != list.size()) return std::nullopt;

  std::vector<double> values(list.size());
  for (const uint32_t index : order) {
    const Param& param = model.params[index];
    const auto set = overrides.find(param.name);
    const bool is_set = set != overrides.end();
    // Adding zero turns -0 into 0, so that equal settings hash alike.
    values[index] =
        as_given(is_set ? set->second : model.exprs.evaluate(param.value, values)) + 0.0;
    if (std::isnan(values[index])) {
      diagnostics.error(param.location, "param '{}' {} NaN, which is not a number", param.name,
                        is_set ? "is set to" : "works out as");
      return std::nullopt;
    }
  }
  for (size_t index = 0; index < values.size(); ++index) {
    check_bounds(model, index, overrides.contains(model.params[index].name), values, diagnostics);
  }
  return values;
}

Setup evaluate_world(const Model& model, std::vector<double> params, Diagnostics& diagnostics) {
  Setup setup;
  setup.width = evaluate_side(model, model.world.width, "width", params, diagnostics);
  setup.height = evaluate_side(model, model.world.height, "height", params, diagnostics);
  setup.day_length = evaluate_day(model, params, diagnostics);
  setup.params = std::move(params);
  return setup;
}

}  // namespace loader

Setup bare_setup(const Model& model, uint64_t seed, const Overrides& overrides) {
  const FloatMode mode;
  loader::Diagnostics diagnostics;
  Setup setup;
  if (auto params = loader::evaluate_params(model, overrides, diagnostics)) {
    loader::check_dna_lengths(model, *params, diagnostics);
    loader::check_terrain_params(model, *params, diagnostics);
    loader::check_grids(model, *params, diagnostics);
    setup = loader::evaluate_world(model, std::move(*params), diagnostics);
  }
  diagnostics.throw_if_failed();
  setup.seed = seed;
  return setup;
}

}  // namespace droves
