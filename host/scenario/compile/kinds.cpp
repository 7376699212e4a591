#include "host/scenario/compile/kinds.h"

#include "host/scenario/compile/brains.h"
#include "host/scenario/compile/editor_maps.h"
#include "host/scenario/compile/external.h"
#include "host/scenario/compile/looks.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/roster.h"
#include "host/scenario/compile/statements.h"
#include "host/scenario/compile/turns.h"
#include "host/scenario/keys.h"

namespace droves::loader {
namespace {

void compile_numbers(const Section& kind, KindId id) {
  Context& context = kind.context();
  const Section section = kind.in({.description = "a kind's 'start' or 'limit'"});
  const auto refuse_negative = [&](std::string_view key, const std::optional<Formula>& count) {
    const float value = count ? constant_value(context, count->expr).value_or(0) : 0;
    if (value < 0) section.error(key, "'{}' counts agents, and cannot be {}", key, value);
    return count;
  };
  context.model.kinds[id].limit =
      refuse_negative("limit", section.unless("limit", maths::infinity()));
  if (start_from_map(section, id)) return;
  Statements& founding = context.model.world.founding;
  if (const Value* table = section.table().find("start");
      table != nullptr && table->type == Value::Type::Table) {
    const Roster& roster = context.model.kinds[id].roster =
        read_roster(section.table().child("start"), context, id);
    const Formula rows = {constant(context, static_cast<float>(roster.rows)),
                          site_of(context, *table)};
    founding.push_back(
        {.type = Statement::Type::Spawn, .index = id, .value = rows, .from_roster = true});
  } else if (table != nullptr && table->type == Value::Type::Text &&
             table->text.ends_with(".csv")) {
    section.error("start", "to start from a table, write start = {{ file = \"{}\" }}", table->text);
  } else if (const auto start = refuse_negative("start", section.unless("start", 0))) {
    founding.push_back({.type = Statement::Type::Spawn, .index = id, .value = *start});
  } else if (context.spots.contains(id) && table == nullptr) {
    founding.push_back({.type = Statement::Type::Spawn, .index = id, .value = context.spots[id]});
  }
}

}  // namespace

void declare_kinds(Context& context) {
  context.model.kinds.resize(context.symbols.kinds.size());
  context.derived.resize(context.symbols.kinds.size());
  for (KindId id = 0; id < context.model.kinds.size(); ++id) {
    Kind& kind = context.model.kinds[id];
    kind.name = context.symbols.kinds[id].name;
    for (const SenseParts& sense : context.symbols.kinds[id].sensed)
      kind.senses.resize(sense.first + std::max<size_t>(sense.kinds.size(), 1));
    kind.dna = compile_dna_shape(birth_section(context, id));
    analyse_derived(context, id);
  }
  declare_links(context);
  declare_grids(context);
}

void compile_kind(Context& context, KindId id) {
  const Section section = birth_section(context, id);
  section.table().allow(keys::kKind);
  Kind& kind = context.model.kinds[id];
  kind.derived = compile_derived(context, id);
  kind.slots = compile_slots(section);
  kind.birth_order = start_order(context, kind.slots, Form::Slot);
  kind.grid ? spawn_cells(section) : compile_numbers(section, id);
  compile_links(context, id);
  kind.dna.mutation = section.child("dna").formula("mutation", 0);
  kind.turn = section.in({.description = "a kind's turn", .kind = id, .senses = true})
                  .formula("turn", 0.3F);
  kind.seats = section.in({.description = "a kind's seats", .kind = id}).formula("seats", 1);
  compile_every(section, id);
  compile_senses(section, id);
  kind.actions = compile_actions(section, id);
  kind.brain = compile_brain(section, id);
  compile_advert_senses(section);
  compile_walking(section, id);
  compile_sight(section, id);
  compile_occupancy(section, id);
  kind.rules = compile_rules(context, section.table(), id);
  compile_exposed(section, id);
  section.table().flag("external", false);  // Only the lints use it.
  kind.look = compile_look(section, id);
}

}  // namespace droves::loader
