#include "host/scenario/compile/minds.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/scenario/compile/goals.h"
#include "host/scenario/compile/statements.h"
#include "host/scenario/compile/tree.h"

namespace droves::loader {
namespace {

void fill_sense(const Section& section, Sense& sense) {
  section.table().allow({"of", "within", "when", "where", "best"});
  if (section.table().find("within") == nullptr) {
    section.error("within", fmt::format("'{}' needs 'within': how far it reaches, or \"inf\"",
                                        section.table().path()));
  }
  sense.when = section.expr("when", 1);
  sense.within = section.formula("within", 0);

  Scope pair = section.scope();
  pair.other = sense.of;
  pair.salt = Salt::OtherId;
  sense.where = section.in(pair).expr("where", 1);
  if (section.table().find("best") != nullptr) sense.best = section.in(pair).formula("best", 0);
}

std::optional<uint32_t> target_sense(const Section& action, const KindOutline& kind) {
  Context& context = action.context();
  const Value* target = action.table().find("target");
  if (target == nullptr || !expect(*target, Value::Type::Text, context.report)) return std::nullopt;
  if (const auto sense = kind.senses.index_of(target->text)) {
    context.read.insert(kind.senses.find(target->text));
    return sense;
  }
  std::string advice = suggestion(target->text, kind.senses.keys());
  if (const auto meant = context.outline.kind_names.index_of(target->text)) {
    const auto sense = std::ranges::find(kind.sensed, *meant);
    advice = sense == kind.sensed.end()
                 ? fmt::format("; add one with of = \"{}\"", target->text)
                 : fmt::format("; '{}' looks at that kind",
                               kind.senses.keys()[sense - kind.sensed.begin()]);
  }
  context.report.error(locate(*target, 0),
                       fmt::format("a target is a sense, and '{}' has no sense '{}'{}", kind.name,
                                   target->text, advice));
  return std::nullopt;
}

void fill_movement(const Section& section, const Formula& kind_speed, Action& action) {
  const Table& table = section.table();
  const std::vector<Formula> point = section.tuple("to", 2, "[x, y]");
  if (!point.empty()) action.to = {point[0], point[1]};
  const bool has_target = table.find("target") != nullptr;
  if (has_target && action.to) section.error("to", "an action has a 'target' or a 'to', not both");

  const bool has_aim = has_target || action.to.has_value();
  const auto move =
      table.choice("move", {"stay", "to", "away", "wander"});  // As `Move` is ordered.
  action.move = has_aim ? Move::To : Move::Stay;
  if (move) action.move = static_cast<Move>(*move);
  if (!has_aim && (action.move == Move::To || action.move == Move::Away)) {
    section.error("move",
                  fmt::format("move = \"{}\" needs a 'target' or a 'to'", table.text("move")));
  }
  action.speed = table.find("speed") != nullptr ? section.formula("speed", 0) : kind_speed;
  action.reach = section.formula("reach", 0.5F);
}

void fill_timing(const Section& section, Action& action) {
  action.when = section.expr("when", 1);
  action.keep = section.expr("keep", 1);
  action.until = section.expr("until", 0);
  action.lasts =
      section.formula("lasts", section.table().find("until") != nullptr ? maths::infinity() : 1);
  action.patience = section.unless("patience", maths::infinity());
  action.cooldown = section.unless("cooldown", 0);
}

void fill_seat(const Section& section, Action& action) {
  const auto seat = section.table().choice("seat", {"arrival", "decision"});
  if (!seat) return;
  const std::optional<KindId> owner = section.scope().target;
  if (!owner)
    return section.error("seat", "a seat is the target's, so this action needs a 'target'");
  action.seat = *seat == 0 ? Seat::Arrival : Seat::Decision;
  if (*owner != kUnknownKind) section.context().model.kinds[*owner].offers_seats = true;
}

/// The action's table, in which `target` can be read if it has one.
Section aimed(const Section& untargeted, const Action& action) {
  if (untargeted.table().find("target") == nullptr) return untargeted;
  Scope scope = untargeted.scope();
  const KindOutline& kind = untargeted.context().outline.kinds[scope.kind.value()];
  scope.place = "an action";
  scope.target = action.target ? kind.sensed[*action.target] : kUnknownKind;
  return untargeted.in(scope);
}

Section actions_of(const Section& kind, KindId id) {
  return kind.child("actions").in(
      {.place = "an action with no target", .kind = id, .senses = true});
}

Action compile_action(const Section& untargeted, const KindOutline& kind,
                      const Formula& kind_speed) {
  untargeted.table().allow({"target",   "to",       "when",     "keep",   "move",   "speed",
                            "reach",    "lasts",    "until",    "begin",  "during", "do",
                            "patience", "cooldown", "consider", "weight", "bucket", "seat",
                            "claim",    "needs",    "gives",    "cost"});
  Action action;
  action.target = target_sense(untargeted, kind);
  const Section section = aimed(untargeted, action);

  fill_movement(section, kind_speed, action);
  fill_timing(section, action);
  action.begin = compile_statements(section, "begin", Powers::Ordinary);
  action.during = compile_statements(section, "during", Powers::Ordinary);
  action.finish = compile_statements(section, "do", Powers::Finish);
  fill_seat(section, action);
  action.claim = compile_claim(section);
  if (action.claim && kills(action))
    section.error("claim", "an action may claim or kill, but not both");
  action.considerations = section.formulas("consider");
  action.weight = section.formula("weight", 1);
  action.bucket = section.formula("bucket", 0);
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
  amounts.table().allow({"top", "within"});
  if (pick->items.size() != 1) section.error("pick", std::string(kAdvice));
  const bool is_top = amounts.table().find("top") != nullptr;
  brain.pick = is_top ? Brain::Pick::Top : Brain::Pick::Within;
  brain.pick_amount = amounts.formula(is_top ? "top" : "within", 0);
}

}  // namespace

void compile_senses(const Section& kind, KindId id) {
  Context& context = kind.context();
  const Section senses = kind.child("senses").in({.place = "a sense", .kind = id});
  const std::span<const Value> entries = senses.table().entries();
  for (size_t i = 0; i < entries.size(); ++i) {
    Sense& sense = context.model.kinds[id].senses[i];
    sense.name = entries[i].key;
    sense.of = context.outline.kinds[id].sensed[i];
    fill_sense(senses.child(sense.name), sense);
  }
}

std::vector<Action> compile_actions(const Section& kind, KindId id) {
  const Formula speed =
      kind.in({.place = "a kind's speed", .kind = id, .senses = true}).formula("speed", 1);
  const Section table = actions_of(kind, id);
  std::vector<Action> actions;
  for (const Value& entry : table.table().entries()) {
    actions.push_back(
        compile_action(table.child(entry.key), kind.context().outline.kinds[id], speed));
    actions.back().name = entry.key;
  }
  return actions;
}

Brain compile_brain(const Section& kind, KindId id) {
  const Section section = kind.child("brain").in({.place = "a brain", .kind = id, .senses = true});
  const Table& table = section.table();
  table.allow({"type", "rethink", "inertia", "pick", "weighted", "compensate", "root", "depth"},
              {"needs"});
  Brain brain;
  const Words types = {"utility", "goap", "tree"};  // As `Brain::Type` is ordered.
  brain.type = static_cast<Brain::Type>(table.choice("type", types).value_or(0));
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
    actions.push_back(aimed(actions_of(kind, id).child(action.name), action));
  }
  compile_goals(kind.in(section.scope()), actions,
                brain.type == Brain::Type::Goap ? brain : unused);
  if (brain.type != Brain::Type::Utility) brain.pick = Brain::Pick::Best;
  return brain;
}

}  // namespace droves::loader
