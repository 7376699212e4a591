// Compiles the `[events]` table, whose scripted events each fire once.
#include <fmt/format.h>

#include "host/scenario/compile/compile.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/statements.h"
#include "host/scenario/keys.h"

namespace droves::loader {
namespace {

Event::Call compile_call(const Section& event, const std::string& name, KindId id) {
  Context& context = event.context();
  const KindSymbols& kind = context.symbols.kinds[id];
  const Section section(context, event.table(),
                        {.description = "an event", .kind = id, .cause = name}, kind.name,
                        fmt::format("events.{}.", name));
  Event::Call call = {id, section.expr("where", 1),
                      compile_statements(section, "do", StatementList::Ordinary)};
  const Value* order = section.table().find("order", Value::Type::Text);
  if (order == nullptr) return call;
  call.order = kind.actions.index_of(order->text);
  context.ordered.emplace(kind.name, order->text);
  if (!call.order) {
    section.error("order", "kind '{}' has no action '{}'{}", kind.name, order->text,
                  suggestion(order->text, kind.actions.keys()));
  }
  return call;
}

Event compile_event(const Section& section, const std::string& name) {
  Context& context = section.context();
  const Table& table = section.table();
  table.allow(keys::kEvent);
  if (!table.has("at")) section.error("at", "event '{}' needs 'at': when it fires", name);
  if (!table.has("do") && !table.has("order"))
    section.error("do", "event '{}' needs a 'do' or an 'order'", name);

  Event event;
  event.name = name;
  event.var = static_cast<uint32_t>(context.model.world.vars.size());
  const Formula fired = {constant(context, 1), section.implied_site("fired", "1")};
  context.model.world.vars.push_back(unbounded_slot(context, "events." + name, Slot::Role::Var,
                                                    {constant(context, 0), fired.site}));
  const ExprId waits = operation(
      context, Op::Not, context.model.exprs.add({.form = Form::WorldVar, .index = event.var}));
  event.at = operation(context, Op::And, waits, section.expr("at", 0));
  if (const Value* at = table.find("at"); at != nullptr && at->type == Value::Type::Number) {
    context.diagnostics.warn(table.location_of("at"),
                             "'at' is a condition, not a time; write one like \"day == 3\"");
  }

  if (!table.has("for")) {
    event.body = compile_statements(section, "do", StatementList::Ordinary);
    for (const std::string_view key : {"where", "count", "order"}) {
      if (table.has(key))
        section.error(key, "'{}' needs a 'for': the kind that the event is for", key);
    }
  } else {
    event.count = section.unless("count", maths::infinity());
    for (const KindId kind :
         kinds_under(context.symbols, table, "for", {}, {}, context.diagnostics)) {
      event.calls.push_back(compile_call(section, name, kind));
    }
  }
  event.body.push_back({.type = Statement::Type::Assign, .index = event.var, .value = fired});
  return event;
}

}  // namespace

void compile_events(Context& context) {
  const Section all(context, context.symbols.events,
                    {.description = "an event", .aggregates = true, .bare_world_vars = true}, "",
                    "events.");
  for (const Value& entry : all.table().entries()) {
    context.model.events.push_back(compile_event(all.child(entry.key), entry.key));
  }
}

}  // namespace droves::loader
