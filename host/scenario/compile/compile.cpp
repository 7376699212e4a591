#include "host/scenario/compile/compile.h"

#include "host/scenario/compile/brains.h"
#include "host/scenario/compile/editor_maps.h"
#include "host/scenario/compile/external.h"
#include "host/scenario/compile/former_names.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/roster.h"
#include "host/scenario/compile/statements.h"
#include "host/scenario/compile/terrain.h"
#include "host/scenario/compile/turns.h"
#include "host/scenario/keys.h"
#include "host/scenario/setup.h"
#include "host/scenario/text/document.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

constexpr float kDefaultSide = 100;
constexpr float kDefaultDay = 100;
constexpr uint32_t kDefaultGround = 0x208020;

void compile_params(Context& context, const Overrides& overrides) {
  const Section params(context, context.symbols.params,
                       {.description = "a param", .running = false}, "", "");
  for (const Value& entry : params.table().entries()) {
    const Section section = params.child(entry.key);
    section.table().allow(keys::kParam);
    const bool has_value = section.table().has("value");
    if (!has_value) section.error("value", "param '{}' needs a 'value'", entry.key);
    context.model.params.push_back({.name = entry.key,
                                    .help = section.table().text("help"),
                                    .location = locate(entry.key_at),
                                    .value = has_value ? section.expr("value", 0) : kNoExpr,
                                    .min = section.expr("min", -maths::infinity()),
                                    .max = section.expr("max", maths::infinity())});
  }
  context.param_values = evaluate_params(context.model, overrides, context.diagnostics);
}

void compile_size(const Section& section, World& world) {
  const Value* size = section.table().find("size");
  if (size == nullptr || size->type != Value::Type::Array) {
    const Formula side = section.formula("size", kDefaultSide);
    world.width = world.height = side.expr;
    world.size_site = side.site;
    return;
  }
  const std::vector<Formula> sides = section.tuple("size", 2, "[width, height]");
  world.width = sides[0].expr;
  world.height = sides[1].expr;
  world.size_site = site_of(section.context(), *size);
}

void compile_world_shape(Context& context) {
  const Section section(context, context.symbols.world,
                        {.description = "the world's size, day or ground", .running = false}, "",
                        "");
  section.table().allow(keys::kWorld);
  World& world = context.model.world;
  compile_size(section, world);
  const Formula day = section.formula("day", kDefaultDay);
  world.day_length = day.expr;
  world.day_site = day.site;
  world.wraps = section.table().choice("edges", keys::kEdges) == 1U;
  world.ground = section.color("ground", kDefaultGround);
  if (context.param_values)
    evaluate_world(context.model, *context.param_values, context.diagnostics);
}

void compile_world_vars(Context& context) {
  World& world = context.model.world;
  compile_vars(context, std::nullopt, world.vars);
  for (const uint32_t var : start_order(context, world.vars, Form::WorldVar)) {
    world.start.push_back(
        {.type = Statement::Type::Assign, .index = var, .value = world.vars[var].start});
  }
}

void compile_world_look(Context& context) {
  const Section section = birth_section(context, std::nullopt)
                              .child("look")
                              .in({.description = "the world's look", .bare_world_vars = true});
  section.table().allow(keys::kWorldLook);
  context.model.world.light = section.expr("light", 1);
  context.model.world.rain = section.expr("rain", 0);
}

void compile_metrics(Context& context) {
  const Section section(context, context.symbols.metrics,
                        {.description = "a metric", .aggregates = true}, "", "metrics.");
  for (const Value& entry : section.table().entries()) {
    context.model.metrics.push_back({entry.key, section.formula(entry.key, 0)});
  }
}

template <class Owner>
void check_birth_statements(const Owner& owner, const Table& table, Diagnostics& diagnostics) {
  size_t count = 0;
  const auto look = [&](const Statement& statement) {
    if (statement.type == Statement::Type::Spawn || statement.type == Statement::Type::Breed)
      ++count;
  };
  for_each_statement(owner, look);
  if constexpr (std::is_same_v<Owner, Kind>) {
    // An `undo` can run at three points in a tick, and so counts twice more.
    for (const Action& action : owner.actions) {
      for (int more = 0; more < 2; ++more) for_each_statement(action.undo, look);
    }
  }
  if (count <= limits::kBirthStatements) return;
  diagnostics.error(table.location(), "'{}' has {} spawn and breed statements; the limit is {}",
                    table.path(), count, limits::kBirthStatements);
}

bool assigns_heading(const Kind& kind) {
  bool does = false;
  const auto look = [&](const Statement& statement) {
    does = does || (statement.type == Statement::Type::Assign && statement.index == kHeading);
  };
  for (const Rule& rule : kind.rules) {
    if (rule.on != Moment::Birth) for_each_statement(rule.body, look);
  }
  for (const Action& action : kind.actions) {
    for (const Statements* list : {&action.begin, &action.during, &action.finish, &action.undo})
      for_each_statement(*list, look);
  }
  return does;
}

/// Whoever watches a run may ask for a frame of any of these, though the scenario never reads it.
void add_frame_expressions(Model& model) {
  for (const Kind& kind : model.kinds) {
    for (uint32_t slot = 0; slot < kind.slots.size(); ++slot) {
      model.exprs.add({.form = Form::Slot, .index = slot});
    }
  }
  model.exprs.add({.form = Form::Age});
  model.exprs.add({.form = Form::Generation});
}

KindSource source_of(const KindSymbols& kind, const std::set<std::string>& adverts) {
  const auto condition = [](const Value& table, std::string_view key) {
    const Value* value = find(table, key);
    return value != nullptr ? std::optional(write_inline(*value)) : std::nullopt;
  };
  KindSource source;
  for (const Value& sense : kind.senses.entries()) {
    source.senses[sense.key] = {find(sense, "of")->text, condition(sense, "when"),
                                find(sense, "where") != nullptr};
  }
  for (const Value& action : kind.actions.entries()) {
    source.actions[action.key] = {condition(action, "when"), condition(action, "keep"),
                                  adverts.contains(action.key)};
  }
  return source;
}

/// The scenario must be free of errors.
SourceInfo source_of(const Context& context) {
  const SymbolTable& symbols = context.symbols;
  SourceInfo source;
  for (const Value& param : symbols.params.entries()) {
    if (find(param, "value")->type == Value::Type::Boolean) source.boolean_params.insert(param.key);
  }
  for (const Value& entry : symbols.curves.entries()) {
    const Curve& curve = context.curves[source.curves.size()];
    const std::string toml = write_inline(entry);
    const std::string& formula = entry.type == Value::Type::Text ? entry.text : toml;
    source.curves.push_back(
        {entry.key, toml, curve.formula ? formula : "", curve.points, curve.output});
  }
  for (const KindSymbols& kind : symbols.kinds)
    source.kinds.push_back(source_of(kind, symbols.expansion.adverts.at(kind.name)));
  return source;
}

}  // namespace

Scenario compile(const Value& document, Attachments& attachments, const Overrides& overrides) {
  Diagnostics diagnostics;
  Expansion expansion = expand(document, diagnostics);
  declare_directors(expansion, diagnostics);
  declare_external_results(expansion, diagnostics);
  Context context{diagnostics, attachments, collect_symbols(expansion, diagnostics)};
  const SymbolTable& symbols = context.symbols;
  Model& model = context.model;
  symbols.top.allow(keys::kScenario);
  model.name = symbols.top.text("name");
  model.about = symbols.top.text("about");
  model.lists = symbols.lists;

  compile_curves(context);
  compile_params(context, overrides);
  check_curve_points(context);
  compile_world_shape(context);
  compile_terrain(context);
  declare_kinds(context);
  compile_walls(context);
  compile_world_vars(context);
  compile_world_look(context);
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    compile_kind(context, kind);
    check_birth_statements(model.kinds[kind], symbols.kinds[kind].table, diagnostics);
  }
  link_rosters(context);
  model.world.rules = compile_rules(context, symbols.world, std::nullopt);
  check_birth_statements(model.world, symbols.world, diagnostics);
  compile_events(context);
  Scenario scenario;
  scenario.directors = compile_directors(context);
  if (context.param_values) check_grids(model, *context.param_values, diagnostics);
  add_frame_expressions(model);
  compile_metrics(context);

  const size_t metrics = model.metrics.size();
  const size_t aggregates = model.aggregates.size();
  scenario.expectations.list = compile_expectations(context);
  diagnostics.throw_if_failed();
  compile_former_names(context);
  diagnostics.throw_if_failed();
  finish_editor_map(context);
  scenario.source = std::make_shared<const SourceInfo>(source_of(context));
  lint_scenario(context);
  lint_brains(context);
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    model.kinds[kind].steers = assigns_heading(model.kinds[kind]);
    find_picking_senses(context, kind);
  }
  write_refusal_tests(context);
  scale_steps_by_dt(context);
  infer_number_types(model);
  finish_maps(context);
  // An expectation may add a field, and both models must have the same.
  if (!scenario.expectations.list.empty())
    scenario.expectations.model = std::make_shared<const Model>(model);
  model.metrics.resize(metrics);
  model.aggregates.resize(aggregates);
  scenario.model = std::make_shared<const Model>(std::move(model));
  if (!scenario.expectations.model) scenario.expectations.model = scenario.model;
  scenario.warnings = diagnostics.warnings();
  return scenario;
}

}  // namespace droves::loader
