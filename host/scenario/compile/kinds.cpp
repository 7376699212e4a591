#include "host/scenario/compile/kinds.h"

#include <fmt/core.h>

#include "host/scenario/compile/derived.h"
#include "host/scenario/compile/minds.h"
#include "host/scenario/compile/rules.h"
#include "host/scenario/compile/slots.h"

namespace droves::loader {
namespace {

constexpr uint32_t kDefaultColor = 0xe0e0e0;

Section section_of(Context& context, KindId id) {
  const KindOutline& kind = context.outline.kinds[id];
  return {
      context, kind.table, {.place = "a value at birth, or its bounds", .kind = id}, kind.name, ""};
}

Look compile_look(const Section& kind, KindId id) {
  const Section section = kind.child("look").in({.place = "a look", .kind = id});
  section.table().allow({"shape", "size", "color"});
  const Words shapes = {"disc", "square", "triangle", "diamond"};  // As `Look::Shape` is ordered.
  return {static_cast<Look::Shape>(section.table().choice("shape", shapes).value_or(0)),
          section.expr("size", 1), section.color("color", kDefaultColor)};
}

void compile_numbers(const Section& kind, KindId id) {
  Context& context = kind.context();
  const Section section = kind.in({.place = "a kind's 'start' or 'limit'"});
  const auto refuse_negative = [&](std::string_view key, const std::optional<Formula>& count) {
    const float value = count ? constant_value(context, count->expr).value_or(0) : 0;
    if (value < 0)
      section.error(key, fmt::format("'{}' counts agents, and cannot be {}", key, value));
    return count;
  };
  context.model.kinds[id].limit =
      refuse_negative("limit", section.unless("limit", maths::infinity()));
  if (const auto start = refuse_negative("start", section.unless("start", 0))) {
    context.model.world.start.push_back(
        {.type = Statement::Type::Spawn, .index = id, .value = *start});
  }
}

}  // namespace

void declare_kinds(Context& context) {
  context.model.kinds.resize(context.outline.kinds.size());
  context.derived.resize(context.outline.kinds.size());
  for (KindId id = 0; id < context.model.kinds.size(); ++id) {
    Kind& kind = context.model.kinds[id];
    kind.name = context.outline.kinds[id].name;
    kind.senses.resize(context.outline.kinds[id].sensed.size());
    kind.dna = compile_dna_shape(section_of(context, id));
    survey_derived(context, id);
  }
}

void compile_kind(Context& context, KindId id) {
  const Section section = section_of(context, id);
  section.table().allow(
      {"start", "limit", "place", "speed", "turn", "look", "vars", "genes", "dna", "derived",
       "senses", "actions", "brain", "rules", "seats", "goals", "nodes"},
      {"is", "links", "adverts", "grid", "radius"});
  Kind& kind = context.model.kinds[id];
  compile_numbers(section, id);
  kind.derived = compile_derived(context, id);
  kind.slots = compile_slots(section);
  kind.birth_order = start_order(context, kind.slots, Form::Slot);
  kind.dna.mutation = section.child("dna").formula("mutation", 0);
  kind.turn =
      section.in({.place = "a kind's turn", .kind = id, .senses = true}).formula("turn", 0.3F);
  kind.seats = section.in({.place = "a kind's seats", .kind = id}).formula("seats", 1);
  compile_senses(section, id);
  kind.actions = compile_actions(section, id);
  kind.brain = compile_brain(section, id);
  kind.rules = compile_rules(context, section.table(), id);
  kind.look = compile_look(section, id);
}

}  // namespace droves::loader
