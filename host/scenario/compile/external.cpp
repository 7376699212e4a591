#include "host/scenario/compile/external.h"

#include <algorithm>
#include <map>
#include <utility>

namespace droves::loader {
namespace {

/// Null unless one of the kind's actions is external.
const Value* first_external_flag(const Value& kind) {
  const Value* actions = is_table(&kind) ? find(kind, "actions") : nullptr;
  if (!is_table(actions)) return nullptr;
  for (const Value& action : actions->items) {
    const Value* flag = is_table(&action) ? find(action, "external") : nullptr;
    if (flag != nullptr && flag->number != 0) return flag;
  }
  return nullptr;
}

uint32_t emit_index(Model& model, const std::string& name) {
  const auto index =
      static_cast<uint32_t>(std::ranges::find(model.emits, name) - model.emits.begin());
  if (index == model.emits.size()) model.emits.push_back(name);
  return index;
}

/// Adds a link for each of these kinds. As with a link to a trait, each column has its kind's name
/// if there are several.
std::map<KindId, uint32_t> add_exposed_links(Context& context, KindId id, const std::string& name,
                                             const std::set<KindId>& kinds) {
  std::vector<Link>& links = context.model.kinds[id].links;
  std::map<KindId, uint32_t> added;
  for (const KindId of : kinds) {
    if (of == kUnknownKind) continue;
    const std::string full = name + "." + context.symbols.kinds[of].name;
    added[of] = static_cast<uint32_t>(links.size());
    links.push_back({.name = "self.exposed." + full,
                     .of = of,
                     .is_hidden = true,
                     .exposed_as = kinds.size() == 1 ? name : full});
  }
  return added;
}

void expose_targets(Context& context, KindId id) {
  Kind& kind = context.model.kinds[id];
  std::set<KindId> kinds;
  for (const Action& action : kind.actions) {
    for (const Sense& aim : target_senses(kind, action)) kinds.insert(aim.of);
  }
  const std::map<KindId, uint32_t> links = add_exposed_links(context, id, "target", kinds);
  for (Action& action : kind.actions) {
    const std::span<const Sense> aims = target_senses(kind, action);
    Statement set = {.type = Statement::Type::SetLink};
    for (const auto& [of, link] : links) {
      const bool may_be = std::ranges::count(aims, of, &Sense::of) != 0;
      set.links.push_back({link, may_be ? Linked{Subject{Who::Target, of}} : Linked{}});
    }
    action.on_turn.push_back(std::move(set));
  }
}

void expose_sense(Context& context, KindId id, uint32_t sense, Statement& set) {
  const KindSymbols& symbols = context.symbols.kinds[id];
  const auto& [first, kinds] = symbols.sensed[sense];
  const Value& entry = symbols.senses.entries()[sense];
  context.read.insert(&entry);
  context.picking_senses.emplace(id, first);
  const std::map<KindId, uint32_t> links =
      add_exposed_links(context, id, entry.key, {kinds.begin(), kinds.end()});
  for (uint32_t part = 0; part < kinds.size(); ++part)
    set.links.push_back({links.at(kinds[part]), Linked{Subject{Who::Find, first + part}}});
}

}  // namespace

void declare_external_results(Expansion& expansion, Diagnostics& diagnostics) {
  Value* kinds = find(expansion.document, "kinds");
  if (!is_table(kinds)) return;
  for (Value& kind : kinds->items) {
    const Value* flag = first_external_flag(kind);
    if (flag == nullptr) continue;
    const auto add_table = [at = flag->key_at](Value& parent, const std::string& key) {
      insert(parent, {.at = at, .key = key, .key_at = at, .path = parent.path + "." + key});
    };
    if (find(kind, "vars") == nullptr) add_table(kind, "vars");
    Value& vars = *find(kind, "vars");
    if (!is_table(&vars)) continue;
    if (const Value* taken = find(vars, kExternalResult)) {
      diagnostics.error(locate(taken->key_at),
                        "a kind with an external action needs the name '{}' for itself",
                        kExternalResult);
    } else {
      add_table(vars, std::string(kExternalResult));
    }
  }
}

void make_external(const Section& section, Action& action) {
  if (!section.table().flag("external", false)) return;
  Context& context = section.context();
  const KindId id = section.scope().kind.value();
  const VarSymbol* result = find_var(context.symbols.kinds[id].variables, kExternalResult);
  if (result == nullptr) return;
  context.read.insert(result->entry);
  action.is_external = true;
  context.model.kinds[id].external_result = result->first;
  const auto number = [&](ExternalResult value) {
    return constant(context, static_cast<double>(value));
  };
  const ExprId reported = agent_node(context, Form::Slot, {}, result->first);
  action.until =
      operation(context, Op::Or, action.until,
                operation(context, Op::Equal, reported, number(ExternalResult::Finished)));
  action.keep =
      operation(context, Op::And, action.keep,
                operation(context, Op::NotEqual, reported, number(ExternalResult::Failed)));
  action.lasts = section.formula("lasts", maths::infinity());

  Statement announce = {.type = Statement::Type::Emit,
                        .index = emit_index(context.model, action.name),
                        .value = {constant(context, 0)}};
  for (const Sense& aim : target_senses(context.model.kinds[id], action))
    announce.others.push_back({Who::Target, aim.of});
  action.begin.push_back(std::move(announce));
  const auto set_result = [&](ExprId value) -> Statement {
    return {.type = Statement::Type::Assign,
            .index = result->first,
            .value = {value, section.implied_site("external", "true")}};
  };
  action.begin.push_back(set_result(number(ExternalResult::Pending)));
  action.on_turn.push_back(set_result(operation(
      context, Op::If, operation(context, Op::Equal, reported, number(ExternalResult::Finishing)),
      number(ExternalResult::Finished), reported)));
}

void compile_exposed(const Section& kind, KindId id) {
  Context& context = kind.context();
  const Table& senses = context.symbols.kinds[id].senses;
  Statement set = {.type = Statement::Type::SetLink};
  std::set<std::string_view> seen;
  for (const Value& name : one_or_many(kind.table().find("expose"))) {
    if (!expect(name, Value::Type::Text, context.diagnostics) || !seen.insert(name.text).second)
      continue;
    if (name.text == "target") {
      expose_targets(context, id);
    } else if (const std::optional<uint32_t> sense = senses.index_of(name.text)) {
      expose_sense(context, id, *sense, set);
    } else {
      context.diagnostics.error(
          locate(name, 0), "'expose' takes senses and \"target\", and '{}' has no sense '{}'{}",
          context.symbols.kinds[id].name, name.text, suggestion(name.text, senses.keys()));
    }
  }
  if (set.links.empty()) return;
  const ExprId one = constant(context, 1);
  context.model.kinds[id].rules.push_back({.name = {},
                                           .every = {one, kind.implied_site("expose", "1")},
                                           .when = one,
                                           .claim = {},
                                           .body = {set}});
}

}  // namespace droves::loader
