// Compiles the rules of a kind or of the world.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "host/scenario/compile/fields.h"
#include "host/scenario/compile/statements.h"
#include "host/scenario/keys.h"

namespace droves::loader {
namespace {

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char letter) { return static_cast<unsigned char>(letter) <= ' '; });
  return text;
}

/// An `emit`, or a block of nothing else.
bool only_emits(const Value& item) {
  if (item.type != Value::Type::Table) return without_spaces(item.text).starts_with("emit(");
  const auto body = one_or_many(find(item, "do"));
  return !body.empty() && std::ranges::all_of(body, only_emits);
}

/// The same whether a lone statement is in a list or not, however it is spaced, and whatever it
/// emits.
std::string text_of(const Value* value) {
  std::string text;
  for (const Value& item : one_or_many(value)) {
    if (only_emits(item)) continue;
    if (item.type == Value::Type::Table) {
      text += fmt::format("{{{}:{}}}", text_of(find(item, "when")), text_of(find(item, "do")));
    } else {
      text += item.type == Value::Type::Text ? item.text : fmt::format("{}", item.number);
    }
    text += ';';
  }
  return without_spaces(std::move(text));
}

/// The key of a rule's random streams, so that no other rule can change its draws.
std::string identity_of(const Rule& rule, const Table& table) {
  if (!rule.name.empty()) return "name " + rule.name;
  return fmt::format("text {}|{}|{}", text_of(table.find("when")),
                     text_of(table.find("claim")) + text_of(table.find("do")),
                     static_cast<int>(rule.on));
}

Scope scope_for(std::optional<KindId> kind, Moment on) {
  if (!kind) return {.description = "a world rule", .aggregates = true, .bare_world_vars = true};
  switch (on) {
    case Moment::Dawn: return {.description = "a dawn rule", .kind = kind};
    case Moment::Dusk: return {.description = "a dusk rule", .kind = kind};
    case Moment::Birth: return {.description = "a birth rule", .kind = kind};
    case Moment::Death: return {.description = "a death rule", .kind = kind};
    case Moment::Tick: break;
  }
  return {.description = "a kind's rule", .kind = kind, .senses = true};
}

Moment moment_of(const Table& table, bool is_world) {
  const auto choice =
      is_world ? table.choice("on", keys::kWorldMoments) : table.choice("on", keys::kMoments);
  return choice ? static_cast<Moment>(*choice) : Moment::Tick;
}

void fill_rule(const Section& section, Rule& rule) {
  const bool claims = section.table().has("claim");
  if (!section.table().has("do") && !claims) section.error("do", "a rule needs a 'do'");
  if (claims && (!section.scope().kind || rule.on == Moment::Birth || rule.on == Moment::Death)) {
    section.error("claim", "{} cannot claim", section.scope().description);
  } else {
    rule.claim = compile_claim(section);
  }
  rule.every = section.formula("every", 1);
  rule.when = section.expr("when", 1);
  const StatementList list_type =
      rule.on == Moment::Death ? StatementList::Death : StatementList::Ordinary;
  rule.body = compile_statements(section, "do",
                                 rule.on == Moment::Birth ? StatementList::Birth : list_type);
}

}  // namespace

std::vector<Rule> compile_rules(Context& context, const Table& owner, std::optional<KindId> kind) {
  const Value* list = owner.find("rules");
  if (list == nullptr) return {};
  if (list->type != Value::Type::Array) {
    context.diagnostics.error(locate(list->at),
                              "'{0}' must be a list of tables: write [[{0}]], with two "
                              "brackets, above each rule",
                              list->path);
    return {};
  }
  const std::string_view owner_name =
      kind ? std::string_view(context.symbols.kinds[*kind].name) : "";
  std::map<std::string, uint32_t> seen;
  std::vector<Rule> rules;
  for (const Value& entry : list->items) {
    if (!expect(entry, Value::Type::Table, context.diagnostics)) continue;
    const Table table(entry, context.diagnostics);
    table.allow(keys::kRule);
    if (table.has("replaces")) {
      context.diagnostics.error(
          table.location_of("replaces"),
          "'replaces' stands in 'more_rules', and is the place of an earlier rule, "
          "counting from 0");
    }
    Rule& rule = rules.emplace_back();
    rule.name = table.text("name");
    rule.on = moment_of(table, !kind);

    const std::string identity = identity_of(rule, table);
    const uint32_t twins = seen[identity]++;
    if (twins != 0 && !rule.name.empty()) {
      context.diagnostics.error(table.location_of("name"), "two rules are named '{}'", rule.name);
    }
    const std::string prefix = fmt::format("rules.{:x}.", draws::stream_named("", identity, twins));
    Scope scope = scope_for(kind, rule.on);
    scope.is_timed_rule = rule.on != Moment::Birth && rule.on != Moment::Death;
    scope.cause = rule.name.empty() ? entry.path : rule.name;
    fill_rule({context, table, scope, owner_name, prefix}, rule);
  }
  if (kind) hoist_diffusion(context, *kind, rules);
  return rules;
}

}  // namespace droves::loader
