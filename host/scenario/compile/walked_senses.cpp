// Finds the senses whose results depend on where a kind can walk.
#include "host/scenario/compile/kinds.h"
#include "host/scenario/keys.h"

namespace droves::loader {
namespace {

/// Whether the action goes to what a sense finds, or to a point that is worked out from where it
/// is.
bool walks_to(const Context& context, const Action& action, uint32_t first, uint32_t parts) {
  if (action.move != Move::To) return false;
  if (!action.to) return action.target == first;
  return std::ranges::any_of(
      context.model.exprs.nodes_of({(*action.to)[kX].expr, (*action.to)[kY].expr}), [&](ExprId id) {
        const Expr& node = context.model.exprs[id];
        const bool is_found = node.subject.who == Who::Find
                                  ? node.subject.which - first < parts
                                  : node.subject.who == Who::Target && action.target == first;
        return is_found &&
               (node.form == Form::Offset || (node.form == Form::Slot && node.index <= kY));
      });
}

/// An action's reach as a sense can read it, with a candidate of kind `of` for its target. What the
/// sense cannot know counts as 0.
ExprId reach_for_candidate(Context& context, const Action& action, KindId of) {
  if (action.reach.expr == kNoExpr ||
      (context.model.exprs.uses(action.reach.expr) & (uses::kSense | uses::kDraw)) != 0)
    return constant(context, 0);
  return rewrite(context, action.reach.expr, [&](Expr node) {
    if (node.subject.who != Who::Target) return context.model.exprs.add(node);
    if (node.subject.which != of) return constant(context, 0);
    node.subject = {Who::Other, 0, node.subject.via};
    return context.model.exprs.add(node);
  });
}

}  // namespace

std::vector<Sense*> senses_on_foot(const Section& section, Kind& kind) {
  std::vector<Sense*> senses;
  for (Sense& sense : kind.senses) {
    if (sense.link) continue;
    const Section own = section.child("senses").child(sense.name);
    if (own.table().choice("by", keys::kNearness) != 1U) continue;
    if (own.table().has("best"))
      own.error("by", "a sense picks either by its 'best' or by the walk");
    senses.push_back(&sense);
  }
  return senses;
}

void note_walked_senses(Context& context, Kind& kind) {
  for (uint32_t first = 0; first < kind.senses.size(); first += kind.senses[first].parts) {
    const uint32_t parts = kind.senses[first].parts;
    for (const Action& action : kind.actions) {
      if (kind.senses[first].link || !walks_to(context, action, first, parts)) continue;
      for (Sense& sense : std::span(kind.senses).subspan(first, parts)) {
        const ExprId reach =
            reach_for_candidate(context, action, action.target == first ? sense.of : kUnknownKind);
        sense.walk_reach = sense.walk_reach == kNoExpr || sense.walk_reach == reach
                               ? reach
                               : operation(context, Op::Max, sense.walk_reach, reach);
      }
    }
  }
}

}  // namespace droves::loader
