#include "kernels/lower/pursuit.h"

#include "kernels/lower/running_action.h"

namespace droves::kernels {

void keep_pursuing(Builder& code, uint32_t round) {
  const Kind& kind = code.kind();
  const RunningAction current(code);
  const Value is_on_way = current.has(Status::Chosen) & !current.seated();
  for (uint32_t first = 0; first < kind.senses.size(); first += kind.senses[first].parts) {
    const Value runs = current.runs_any(
        [&](const Action& action) { return action.target == first && pursues(kind, action); });
    if (runs.is_zero() || kind.senses[first].round != round) continue;
    const SenseHit target = {only_if(is_on_way & runs, code.get(code.columns().target)),
                             current.get(Role::TargetPart)};
    for (uint32_t part = 0; part < kind.senses[first].parts; ++part) {
      const Sense& sense = kind.senses[first + part];
      Scope pair{.code = code, .other = {sense.of, target.ref_in(part)}};
      pair.squared_to_other = squared(pair.offset(pair.position(), pair.position({Who::Other})));
      pair.needed = nonzero(pair.other.ref) & pair.holds(sense.when);
      for (const ExprId term : terms_for_pursuit(code.model.exprs, sense))
        pair.needed = pair.needed & pair.holds(term);
      const HitLayout& hit = code.columns().hits[first];
      code.set_if(pair.needed, hit.ref, pair.other.ref);
      code.set_if(pair.needed, hit.hit_part, whole(part));
      code.set_if(pair.needed, hit.distance, root(*pair.squared_to_other));
    }
  }
}

void remember(Builder& code, uint32_t round) {
  const std::vector<Sense>& senses = code.kind().senses;
  for (uint32_t first = 0; first < senses.size(); first += senses[first].parts) {
    const std::optional<Formula>& ticks = senses[first].remembers;
    if (!ticks || senses[first].round != round) continue;
    const Scope agent{code, nonzero(hit_of(code, first).ref)};
    const auto keep = [&](MemoryWord word, Value value) {
      code.set_if(agent.used, code.column(Role::Memory, first * kMemoryWords + word), value);
    };
    Point found;
    for (uint32_t part = 0; part < senses[first].parts; ++part) {
      const Point position = agent.position({Who::Find, first + part});
      found = {found.x | position.x, found.y | position.y};
    }
    keep(kForgetsAt,
         compute(Opcode::SaturatingAdd, plus(code.tick(), whole(1)), agent.count_bound(*ticks)));
    keep(kLastX, found.x);
    keep(kLastY, found.y);
  }
}

}  // namespace droves::kernels
