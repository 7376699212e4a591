#include "host/scenario/compile/former_names.h"

#include <map>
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

/// Each of `names`, with each name that this label has had in brackets after it.
FormerNames with_label(const FormerNames& names, const LabelList& list, uint32_t label) {
  FormerNames labels = {list.labels[label]};
  if (const auto earlier = list.was.find(labels[0]); earlier != list.was.end())
    labels.insert(labels.end(), earlier->second.begin(), earlier->second.end());
  FormerNames all;
  for (const std::string& name : names) {
    for (const std::string& each : labels) all.push_back(fmt::format("{}[{}]", name, each));
  }
  return all;
}

void note_former_slots(Context& context, std::optional<KindId> owner, std::vector<Slot>& slots) {
  NameClaims claims(context.diagnostics);
  for (const VarSymbol& var : context.symbols.variables_of(owner)) {
    if (var.entry == nullptr) continue;
    FormerNames own = claims.of(*var.entry);
    own.insert(own.begin(), var.entry->key);
    for (uint32_t element = 0; element < var.slots; ++element) {
      FormerNames names = own;
      uint32_t stride = var.slots;
      for (const uint32_t axis : var.per) {
        const LabelList& list = context.symbols.lists[axis];
        const auto length = static_cast<uint32_t>(list.labels.size());
        stride /= length;
        names = with_label(names, list, element / stride % length);
      }
      slots[var.first + element].was.assign(names.begin() + 1, names.end());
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
  NameClaims kinds(context.diagnostics);
  for (KindId id = 0; id < model.kinds.size(); ++id) {
    model.kinds[id].was = kinds.of(context.symbols.kind_names.entries()[id]);
    note_former_parts(context, id);
  }
}

}  // namespace droves::loader
