// Compiles an action's `undo`. By the time that it runs the action has ended, so `target` in it is
// a hidden link, which the action sets as it begins.
#include "host/scenario/compile/brains.h"
#include "host/scenario/compile/statements.h"

namespace droves::loader {
namespace {

std::string kept_target_name(const Context& context, KindId of) {
  return "self.began_on." + context.symbols.kinds[of].name;
}

}  // namespace

uint32_t kept_target_link(Context& context, KindId kind, KindId of) {
  std::vector<Link>& links = context.model.kinds[kind].links;
  const std::string name = kept_target_name(context, of);
  if (const std::optional<uint32_t> known = index_named(links, name)) return *known;
  links.push_back({.name = name, .of = of, .is_hidden = true});
  return static_cast<uint32_t>(links.size() - 1);
}

void add_undo(const Section& section, Action& action) {
  if (!section.table().has("undo")) return;
  const Context& context = section.context();
  Scope scope = section.scope();
  scope.description = "an 'undo'";
  scope.senses = false;
  scope.target_is_kept = true;
  Statements undo = compile_statements(section.in(scope), "undo", StatementList::Undo);
  // Such an action gets its claim only if it finishes, which leaves nothing to undo.
  const bool is_atomic = !one_or_many(section.table().find("claim")).empty() &&
                         action.begin.empty() && action.lasts.expr != kNoExpr &&
                         !can_last(context.model, action);
  if (is_atomic || undo.empty()) return;
  action.undo = std::move(undo);

  Statement keep_target = {.type = Statement::Type::SetLink};
  const Kind& kind = context.model.kinds[scope.kind.value()];
  for (const Sense& aim : target_senses(kind, action)) {
    if (const auto link = index_named(kind.links, kept_target_name(context, aim.of)))
      keep_target.links.push_back({*link, Linked{Subject{Who::Target, aim.of}}});
  }
  if (!keep_target.links.empty()) action.begin.insert(action.begin.begin(), keep_target);
}

}  // namespace droves::loader
