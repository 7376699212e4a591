#include "host/scenario/compile/former_names.h"

#include <map>
#include <span>
#include <utility>

#include "host/scenario/limits.h"

namespace droves::loader {
namespace {

/// The former names of things that may not share one, such as a kind's actions.
class NameClaims {
 public:
  explicit NameClaims(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  /// An advert is named "KIND.ADVERT", and so were its earlier selves.
  FormerNames of(const Value& entry) {
    const Table table(entry, diagnostics_);
    FormerNames names = former_names(table, diagnostics_);
    for (std::string& name : names) {
      name.insert(0, entry.key.substr(0, entry.key.find('.') + 1));
      const std::string& heir = heirs_.try_emplace(name, entry.key).first->second;
      if (heir == entry.key) continue;
      diagnostics_.error(table.location_of("was"), "'{}' and '{}' cannot both have been '{}'", heir,
                         entry.key, name);
    }
    return names;
  }

 private:
  Diagnostics& diagnostics_;
  std::map<std::string, std::string> heirs_;
};

void note_former_slots(Context& context, std::optional<KindId> owner, std::vector<Slot>& slots) {
  NameClaims claims(context.diagnostics);
  for (const VarSymbol& var : context.symbols.variables_of(owner)) {
    if (var.entry == nullptr) continue;
    const FormerNames names = claims.of(*var.entry);
    for (const std::string& name : names) {
      if (!owner || !contains({"x", "y", "heading"}, name)) continue;
      context.diagnostics.error(locate(find(*var.entry, "was")->at),
                                "'{}' is kept by the engine, so nothing else can have been it",
                                name);
    }
    for (Slot& slot : std::span(slots).subspan(var.first, var.slots)) {
      slot.per.assign(var.per.begin(), var.per.end());
      slot.was = names;
    }
  }
}

void note_former_parts(Context& context, KindId id) {
  Kind& kind = context.model.kinds[id];
  const KindSymbols& symbols = context.symbols.kinds[id];
  note_former_slots(context, id, kind.slots);
  NameClaims actions(context.diagnostics);
  for (Action& action : kind.actions) action.was = actions.of(*symbols.actions.find(action.name));
  NameClaims links(context.diagnostics);
  for (Link& link : kind.links) {
    if (const Value* entry = symbols.links.find(link.declared_name())) link.was = links.of(*entry);
  }
}

}  // namespace

FormerNames former_names(const Table& table, Diagnostics& diagnostics) {
  FormerNames names;
  for (const Value& name : one_or_many(table.find("was"))) {
    if (names.size() == limits::kFormerNames) {
      diagnostics.error(locate(name.at), "'was' takes at most {} names", limits::kFormerNames);
      break;
    }
    if (expect(name, Value::Type::Text, diagnostics)) names.push_back(name.text);
  }
  return names;
}

void compile_former_names(Context& context) {
  Model& model = context.model;
  NameClaims params(context.diagnostics);
  for (Param& param : model.params) param.was = params.of(*context.symbols.params.find(param.name));
  note_former_slots(context, std::nullopt, model.world.vars);
  NameClaims events(context.diagnostics);
  for (const Event& event : model.events) {
    for (const std::string& name : events.of(*context.symbols.events.find(event.name)))
      model.world.vars[event.var].was.push_back("events." + name);
  }
  NameClaims kinds(context.diagnostics);
  for (KindId id = 0; id < model.kinds.size(); ++id) {
    model.kinds[id].was = kinds.of(context.symbols.kind_names.entries()[id]);
    note_former_parts(context, id);
  }
}

}  // namespace droves::loader
