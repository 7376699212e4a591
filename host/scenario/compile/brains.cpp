#include "host/scenario/compile/brains.h"

#include <fmt/format.h>

#include <algorithm>

#include <ranges>
#include "host/scenario/compile/external.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/statements.h"
#include "host/scenario/keys.h"

namespace droves::loader {
namespace {

/// A link that is a target is found as a sense would be. Empty if the text names none.
std::optional<uint32_t> target_link(const Section& action, const Value& target) {
  Context& context = action.context();
  std::vector<Word> words;
  for (const auto word : std::views::split(std::string_view(target.text), '.'))
    words.push_back({{word.begin(), word.end()}});
  RandomStreams none;
  const Scope scope = {.description = "a target", .kind = action.scope().kind};
  const AgentRefs agents = agents_if_named({context, target, scope, none}, words);
  if (agents.empty() || agents[0].subject.hops() == 0) return std::nullopt;
  std::vector<Sense>& senses = context.model.kinds[scope.kind.value()].senses;
  if (const auto known = index_named(senses, target.text)) return known;
  std::set<KindId> kinds;
  for (const AgentRef& agent : agents) kinds.insert(agent.kind);
  const auto first = static_cast<uint32_t>(senses.size());
  for (const KindId kind : kinds) {
    senses.push_back({.name = target.text,
                      .of = kind,
                      .within = {},
                      .best = {},
                      .parts = 0,
                      .link = subjects_of(agents, kind)});
  }
  senses[first].parts = static_cast<uint32_t>(kinds.size());
  return first;
}

std::optional<uint32_t> target_sense(const Section& action, const KindSymbols& kind) {
  Context& context = action.context();
  const Value* target = action.table().find("target", Value::Type::Text);
  if (target == nullptr) return std::nullopt;
  if (const auto sense = kind.senses.index_of(target->text)) {
    context.read.insert(kind.senses.find(target->text));
    return kind.sensed[*sense].kinds.empty() ? std::nullopt
                                             : std::optional(kind.sensed[*sense].first);
  }
  if (const auto link = target_link(action, *target)) return link;
  Words known = kind.senses.keys();
  for (const Value& link : kind.links.entries()) known.emplace_back(link.key);
  std::string advice = suggestion(target->text, known);
  if (const auto meant = context.symbols.kind_names.index_of(target->text)) {
    const auto sense = std::ranges::find(kind.sensed, std::vector{*meant}, &SenseParts::kinds);
    advice = sense == kind.sensed.end()
                 ? fmt::format("; add one with of = \"{}\"", target->text)
                 : fmt::format("; '{}' looks at that kind", known[sense - kind.sensed.begin()]);
  }
  if (from_link_named(context, action.scope().kind.value(), target->text) != nullptr)
    advice = "; a 'from' link is many agents";
  context.diagnostics.error(locate(*target, 0),
                            "a target is a sense or a link, and '{}' has no sense '{}'{}",
                            kind.name, target->text, advice);
  return std::nullopt;
}

void fill_movement(const Section& section, const Formula& kind_speed, Action& action) {
  const Table& table = section.table();
  const std::vector<Formula> point = section.tuple("to", 2, "[x, y]");
  if (!point.empty()) action.to = {point[0], point[1]};
  const bool has_target = table.has("target");
  if (has_target && action.to) section.error("to", "an action has a 'target' or a 'to', not both");

  const bool has_destination = has_target || action.to.has_value();
  const auto move = table.choice("move", keys::kMoves);
  action.move = has_destination ? Move::To : Move::Stay;
  if (move) action.move = static_cast<Move>(*move);
  if (!has_destination && (action.move == Move::To || action.move == Move::Away)) {
    section.error("move", "move = \"{}\" needs a 'target' or a 'to'", table.text("move"));
  }
  action.speed = table.has("speed") ? section.formula("speed", 0) : kind_speed;
  action.reach = section.formula("reach", 0.5F);
}

void fill_timing(const Section& section, Action& action) {
  action.when = section.expr("when", 1);
  action.keep = section.expr("keep", 1);
  action.until = section.expr("until", 0);
  action.lasts = section.formula("lasts", section.table().has("until") ? maths::infinity() : 1);
  action.patience = section.unless("patience", maths::infinity());
  action.cooldown = section.unless("cooldown", 0);
}

void fill_seat(const Section& section, Action& action) {
  const auto seat = section.table().choice("seat", keys::kSeats);
  if (!seat) return;
  const std::optional<std::vector<KindId>>& owners = section.scope().target;
  if (!owners)
    return section.error("seat", "a seat is the target's, so this action needs a 'target'");
  action.seat = *seat == 0 ? Seat::Arrival : Seat::Decision;
  for (const KindId owner : *owners) section.context().model.kinds[owner].offers_seats = true;
}

/// The action's table, in which `target` can be read if it has one.
Section with_target_scope(const Section& untargeted, const Action& action) {
  Scope scope = untargeted.scope();
  const Kind& kind = untargeted.context().model.kinds[scope.kind.value()];
  scope.cause = kind.name + "." + action.name;
  if (untargeted.table().has("target")) {
    scope.description = "an action";
    scope.target.emplace();
    for (const Sense& part : target_senses(kind, action)) scope.target->push_back(part.of);
  }
  return untargeted.in(scope);
}

Section actions_of(const Section& kind, KindId id) {
  return kind.child("actions").in(
      {.description = "an action with no target", .kind = id, .senses = true});
}

void warn_of_decimal_commas(const Value* list, Diagnostics& diagnostics) {
  for (const Value& item : one_or_many(list)) {
    if (item.type != Value::Type::Number) continue;
    const std::string& text = item.at.source->text;
    if (follows_decimal_comma(text, text.size() - text_from(item.at).size()))
      diagnostics.warn(locate(item.at), "this is a consideration of its own{}", kDecimalAdvice);
  }
}

Action compile_action(const Section& untargeted, const std::string& name, const KindSymbols& kind,
                      const Formula& kind_speed) {
  untargeted.table().allow(keys::kAction);
  Action action;
  action.name = name;
  action.target = target_sense(untargeted, kind);
  const Section section = with_target_scope(untargeted, action);

  fill_movement(section, kind_speed, action);
  fill_timing(section, action);
  action.begin = compile_statements(section, "begin", StatementList::Ordinary);
  action.during = compile_statements(section, "during", StatementList::Ordinary);
  action.finish = compile_statements(section, "do", StatementList::Finish);
  fill_seat(section, action);
  make_external(section, action);
  add_undo(section, action);
  const bool kills_jointly = kills(action) && action.begin.empty() && action.undo.empty();
  const std::optional<std::vector<KindId>>& targets = section.scope().target;
  action.claim = compile_claim(section, kills_jointly && targets ? targets->size() : 0);
  if (claims_to_begin(action) && kills(action) && !section.table().has("undo")) {
    section.context().diagnostics.warn(
        section.table().location_of("claim"),
        "this is taken at 'begin', and is lost if another agent wins the kill; give it back in "
        "an 'undo'");
  }
  action.considerations = section.formulas("consider");
  warn_of_decimal_commas(section.table().find("consider"), section.context().diagnostics);
  action.weight = section.formula("weight", 1);
  action.bucket = section.formula("bucket", 0);
  add_relief(section, action);
  if (kind.is_grid && action.move != Move::Stay) {
    section.error("move", "'{}' is a grid, whose cells never move: write move = \"stay\"",
                  kind.name);
  }
  return action;
}

void fill_pick(const Section& section, Brain& brain) {
  constexpr std::string_view kAdvice = "'pick' is \"best\", { top = N } or { within = SCORE }";
  const Value* pick = section.table().find("pick");
  if (pick == nullptr || pick->type != Value::Type::Table) {
    if (pick != nullptr && pick->text != "best") section.error("pick", std::string(kAdvice));
    brain.pick_amount = {constant(section.context(), 1), section.implied_site("pick", "best")};
    return;
  }
  const Section amounts = section.child("pick");
  amounts.table().allow(keys::kPick);
  if (pick->items.size() != 1) section.error("pick", std::string(kAdvice));
  const bool is_top = amounts.table().has("top");
  brain.pick = is_top ? Brain::Pick::Top : Brain::Pick::Within;
  brain.pick_amount = amounts.formula(is_top ? "top" : "within", 0);
}

}  // namespace

std::vector<Action> compile_actions(const Section& kind, KindId id) {
  const Formula speed =
      kind.in({.description = "a kind's speed", .kind = id, .senses = true}).formula("speed", 1);
  const Section table = actions_of(kind, id);
  std::vector<Action> actions;
  for (const Value& entry : table.table().entries()) {
    actions.push_back(
        compile_action(table.child(entry.key), entry.key, kind.context().symbols.kinds[id], speed));
  }
  return actions;
}

Brain compile_brain(const Section& kind, KindId id) {
  const Section section =
      kind.child("brain").in({.description = "a brain", .kind = id, .senses = true});
  const Table& table = section.table();
  table.allow(keys::kBrain);
  check_needs(kind);
  Brain brain;
  brain.type = static_cast<Brain::Type>(table.choice("type", keys::kBrainTypes).value_or(0));
  brain.rethink = section.formula("rethink", 1);
  brain.inertia = section.formula("inertia", 0);
  fill_pick(section, brain);
  brain.weighted = table.flag("weighted", false);
  brain.compensate = table.flag("compensate", true);

  // `extends` cannot remove a key, so the parts for other types of brain are checked, then left
  // out.
  Brain unused;
  compile_tree(kind.in(section.scope()), brain.type == Brain::Type::Tree ? brain : unused);
  std::vector<Section> actions;
  for (const Action& action : kind.context().model.kinds[id].actions) {
    actions.push_back(with_target_scope(actions_of(kind, id).child(action.name), action));
  }
  compile_goals(kind.in(section.scope()), actions,
                brain.type == Brain::Type::Goap ? brain : unused);
  if (brain.type != Brain::Type::Utility) brain.pick = Brain::Pick::Best;
  return brain;
}

}  // namespace droves::loader
