#include "kernels/lower/links.h"

#include <algorithm>
#include <bit>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/lower/lattice.h"
#include "kernels/lower/lottery.h"
#include "kernels/lower/phases.h"

namespace droves::kernels {
namespace {

/// Of the kind's agents in this world, as of the last sort.
Value first_row(Builder& code, KindId kind) {
  return code.follow(code.layout().kinds[kind].end_row, minus(code.world_ref(), whole(1)));
}

BidResult bid_for_limited_link(LoweredModel& lowered, KindId kind, uint32_t index, Lottery& lottery,
                               Stage& stage) {
  const Link& link = lowered.model.kinds[kind].links[index];
  const ColumnId holders = count_holders(
      lowered, kind, index,
      [](Builder& code) { return same(code.get(code.columns().newborn), {}); }, stage);
  Builder owner(lowered, link.of);
  const Kept limit = owner.hand_over(Scope{owner}.value(link.limit));
  owner.finish_into(stage);

  Builder code(lowered, kind);
  const Value ref =
      only_if(code.get(code.columns().newborn), code.get(code.column(Role::Link, index)));
  const BidResult result = lottery.enter(code, "[link]" + link.name,
                                         {.made = nonzero(ref),
                                          .owner = ref,
                                          .amount = {1.0F},
                                          .base = code.follow_count(holders, ref),
                                          .most = {code.follow(limit, ref)}});
  code.finish_into(stage);
  return result;
}

void lower_tally(LoweredModel& lowered, KindId kind, uint32_t index, bool masked, Stage& stage) {
  const Tally& tally = lowered.model.kinds[kind].tallies[index];
  const bool sums = tally.members.front().value.has_value();
  const ColumnId total =
      lowered.layout.add(lowered.layout.table_of(kind), sums ? kSumWords : kLongWords);
  const auto due = [&](Builder& code) {
    return masked ? holds(code.of_world(lowered.layout.world.due)) : kTrue;
  };
  stage.steps.emplace_back(Fill{total, 0});
  for (const auto& [of, link, value] : tally.members) {
    Builder code(lowered, of);
    const Value ref = code.get(code.column(Role::Link, link));
    if (value) {
      const Scope member{code, due(code) & nonzero(ref)};
      code.add_to_sum(total, ref,
                      member.checked(member.number(value->expr, tally.type.extended), value->site));
    } else {
      code.effect(Opcode::Count, total, ref, whole(1));
    }
    code.finish_into(stage);
  }
  Builder code(lowered, kind);
  code.set_if(due(code), code.columns().number(Role::Tally, index),
              sums ? rounded_for(tally.type, code.follow_sum(total, code.own_ref()))
                   : whole_number(code.follow_long(total, code.own_ref()).low));
  code.finish_into(stage);
}

/// The founder with this index, which is at most `most`. A limit may have refused some, but indices
/// still ascend with ids, so this is a binary search.
Value founder_with(Builder& code, KindId kind, ColumnId by_id, Value index, uint32_t most) {
  const KindLayout& own = code.layout().kinds[kind];
  const Value first = first_row(code, kind);
  const Value count = minus(code.of_world(own.end_row), first);
  const auto ref_of = [&](Value id) {
    return code.follow(by_id, only_if(below(id, count), plus(plus(first, whole(1)), id)));
  };
  const auto index_at = [&](Value ref) { return code.follow(own.column(Role::Index), ref); };
  Value id = whole(0);
  for (uint32_t step = std::bit_floor(most); step != 0; step /= 2) {
    const Value next = plus(id, whole(step));
    const Value ref = ref_of(next);
    id = select(nonzero(ref) & !below(index, index_at(ref)), next, id);
  }
  const Value ref = ref_of(id);
  return only_if(same(index_at(ref), index), ref);
}

}  // namespace

AgentRef follow_link(Builder& code, AgentRef from, bool is_own, uint32_t link) {
  const Link& declared = code.model.kinds[from.kind].links[link];
  const auto read = [&](Role role, uint32_t index) {
    const ColumnId column = code.layout().kinds[from.kind].column(role, index);
    return is_own ? code.get(column) : code.follow(column, from.ref);
  };
  if (!declared.is_stored()) {
    const Cells cells(code, declared.of);
    const Value exists = is_own ? kTrue : nonzero(from.ref);
    if (from.kind != declared.of) {
      const Value x = read(Role::Slot, kX);
      return {declared.of, cells.ref_of(cells.under({x, read(Role::Slot, kY)}), exists)};
    }
    const Value number =
        is_own ? cells.own_number() : code.follow(code.layout().kinds[from.kind].id.low, from.ref);
    return {declared.of, cells.ref_beside(number, declared.step, exists)};
  }
  const AgentRef linked = {declared.of, read(Role::Link, link)};
  // Children are made before the sort that drops the dead.
  return code.is_blank() && !is_own ? AgentRef{linked.kind, if_living(code, linked)} : linked;
}

Value if_living(Builder& code, AgentRef agent) {
  if (code.model.kinds[agent.kind].grid) return agent.ref;
  const ColumnId dead = code.layout().kinds[agent.kind].column(Role::Dead);
  return select(code.follow(dead, agent.ref), {}, agent.ref);
}

ColumnId count_holders(LoweredModel& lowered, KindId kind, uint32_t link,
                       const std::function<Value(Builder&)>& counts, Stage& stage) {
  const ColumnId holders = lowered.layout.add(
      lowered.layout.table_of(lowered.model.kinds[kind].links[link].of), kLongWords);
  stage.steps.emplace_back(Fill{holders, 0});
  Builder code(lowered, kind);
  code.effect(Opcode::Count, holders,
              only_if(counts(code), code.get(code.column(Role::Link, link))), whole(1));
  code.finish_into(stage);
  return holders;
}

void clear_one_sided_links(LoweredModel& lowered, KindId kind, uint32_t link, Stage& stage) {
  Builder code(lowered, kind);
  const ColumnId column = code.column(Role::Link, link);
  code.set(column,
           only_if(same(code.follow(column, code.get(column)), code.own_ref()), code.get(column)));
  Stage parting;
  code.finish_into(parting);
  double_buffer(lowered.layout, parting);
  stage.append(parting);
}

Stage lower_link_limits(LoweredModel& lowered) {
  Stage stage;
  for_each_kind(lowered, stage, [&](Builder& code) {
    for (uint32_t i = 0; i < code.kind().links.size(); ++i) {
      if (code.kind().links[i].type != Link::Type::Limited) continue;
      Lottery lottery(lowered);
      const BidResult result = bid_for_limited_link(lowered, code.owner.value(), i, lottery, stage);
      lottery.hold(stage);
      code.set_if(result.lost(code), code.column(Role::Link, i), {});
    }
    code.set(code.columns().newborn, {});
  });
  return stage;
}

Stage lower_tallies(LoweredModel& lowered, bool masked) {
  Stage stage;
  for (const auto& [kind, index] : lowered.model.tallies)
    lower_tally(lowered, kind, index, masked, stage);
  return stage;
}

Stage lower_linking(LoweredModel& lowered) {
  Stage stage;
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
    for (const auto& [link, listed] : lowered.model.kinds[kind].roster.links) {
      const KindId of = lowered.model.kinds[kind].links[link].of;
      const ColumnId by_id = lowered.layout.add(lowered.layout.table_of(of));
      list_by_id(lowered, of, by_id, stage);
      Builder code(lowered, kind);
      const KindLayout& own = code.columns();
      const ColumnId column = own.column(Role::Link, link);
      const Value cell =
          code.follow(own.roster.at(column), plus(code.get(own.column(Role::Index)), whole(1)));
      for (const uint32_t part : link_parts(code.kind(), link)) {
        if (part != link) code.set_if(nonzero(cell), own.column(Role::Link, part), {});
      }
      code.set_if(nonzero(cell), column,
                  founder_with(code, of, by_id, minus(cell, whole(1)), std::ranges::max(listed)));
      code.set(own.newborn, whole(1));
      code.finish_into(stage);
    }
  }
  if (stage.steps.empty()) return stage;
  stage.append(lowered.link_limits);
  stage.append(lowered.tallies);
  return stage;
}

void list_by_id(LoweredModel& lowered, KindId kind, ColumnId by_id, Stage& stage) {
  Builder code(lowered, kind);
  const Value row = plus(first_row(code, kind), code.get(code.columns().id.low));
  code.effect(Opcode::Scatter, by_id, plus(row, whole(1)), code.own_ref());
  code.finish_into(stage);
}

}  // namespace droves::kernels
