#include "kernels/rules/nursery.h"

#include <algorithm>

#include "kernels/rules/footing.h"
#include "kernels/rules/links.h"
#include "model/limits.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

// A request's key, from the top: world (16 bits), caller's kind (8), its rank (31), statement (9).
constexpr uint32_t kStatementBits = 9;
constexpr uint32_t kKindShift = 8;
constexpr uint32_t kWorldShift = 16;
static_assert(limits::kBirthStatements == 1U << kStatementBits);

uint32_t kind_code(Owner caller) { return caller ? *caller + 1 : 0; }

Long request_key(Builder& caller, uint32_t statement) {
  const Value rank = caller.owner ? caller.get(caller.columns().rank) : Value{};
  const Value world = minus(caller.world_ref(), whole(1)) << kWorldShift;
  return {rank << kStatementBits | whole(statement),
          world | whole(kind_code(caller.owner) << kKindShift) | rank >> (32 - kStatementBits)};
}

/// The caller's kind and the statement, which together tell the statements apart.
Value tag_of(Long key) {
  return (key.high & whole(0xffU << kKindShift)) << kWorldShift |
         (key.low & whole(limits::kBirthStatements - 1));
}

/// Finds the request that a place in line belongs to, and tells the builder its world.
Value request_at(Builder& code, Value place) {
  const Value request = code.search(code.columns().request_firsts, code.argument(0), place);
  if (code.layout().shape.many_worlds) {
    const Long key = code.follow_long(code.columns().request_keys, request);
    code.set_world(plus(key.high >> kWorldShift, whole(1)));
  }
  return request;
}

Value own_row(Builder& code) { return minus(code.own_ref(), whole(1)); }

/// Genes and the like never change, so a child can read them where they are.
bool never_changes(const Builder& caller, ColumnId column) {
  if (!caller.owner) return false;
  const KindLayout& own = caller.columns();
  for (uint32_t slot = 0; slot < caller.kind().slots.size(); ++slot) {
    if (own.column(Role::Slot, slot) == column)
      return caller.kind().slots[slot].role == Slot::Role::Gene;
  }
  return column == own.id.low || column == own.id.high || column == own.column(Role::Generation);
}

Program count_requested(Builder&& code) {
  code.set(code.columns().request_firsts,
           code.follow_long(code.columns().request_values, code.own_ref()).high);
  return code.finish();
}

Stage measure_room(const Model& model, Plan& plan, KindId kind, const Formula& limit) {
  Stage stage;
  Builder member(model, plan, kind);
  const KindLayout& own = member.columns();
  stage.steps.emplace_back(Fill{own.living, 0});
  member.count(own.living, only_if(same(Scope{member}.field(Role::Dead), {}), whole(1)));
  member.finish_into(stage);

  Builder world(model, plan, std::nullopt);
  const Long asked = world.follow_long(own.asked, world.own_ref());
  world.set(own.limit, compute(Code::ToCount,
                               Scope{world, nonzero(asked.low | asked.high)}.checked_bound(limit)));
  world.finish_into(stage);
  return stage;
}

Program keep_all(Builder&& code) {
  code.effect(Code::StoreLong, code.layout().line_places, own_row(code));
  return code.finish();
}

/// Keys the line by world and lot.
Program draw_lots(Builder&& code) {
  const Value place = own_row(code);
  request_at(code, place);
  const KindLayout& own = code.columns();
  const Long would_be =
      plus(code.of_world(own.next_id), minus(place, code.of_world(own.first_asked)));
  code.effect(Code::StoreLong, code.layout().line_keys, Scope{code}.draw_for("[limit]", would_be),
              code.world_ref());
  return keep_all(std::move(code));
}

/// Once the line is sorted by lot: keys each world's winners by their old place, and the rest last.
Program keep_winners(Builder&& code) {
  const Value row = own_row(code);
  request_at(code, row);  // Each world still has the same stretch of the line.
  const KindLayout& own = code.columns();
  const Value won = below(minus(row, code.of_world(own.first_asked)), code.of_world(own.granted));
  const Value place = code.follow_long(code.layout().line_places, code.own_ref()).low;
  code.effect(Code::StoreLong, code.layout().line_keys, select(won, place, whole(0xffffffffU)));
  return code.finish();
}

}  // namespace

Nursery::Nursery(const Model& model, Plan& plan, KindId kind) : code_(model, plan, kind) {
  const KindLayout& own = code_.columns();
  code_.start_blank();
  const Value nth = minus(own_row(code_), code_.argument(1));
  const Value place = code_.follow_long(plan.layout.line_places, plus(nth, whole(1))).low;
  const Value request = request_at(code_, place);
  tag_ = tag_of(code_.follow_long(own.request_keys, request));
  caller_ref_ = code_.follow_long(own.request_values, request).low;

  const Value nth_of_world = minus(nth, code_.of_world(own.first_granted));
  code_.set(own.world, code_.world_ref());
  code_.set(own.newborn, whole(1));
  code_.set(own.rank, plus(code_.of_world(own.next_rank), nth_of_world));
  code_.set(own.id, plus(code_.of_world(own.next_id), nth_of_world));
  code_.set(own.column(Role::Index), minus(place, code_.follow(own.request_firsts, request)));
}

void Nursery::give(ColumnId column, Value when, Value value) {
  Given& given = given_[column];
  given = {given.when | when, select(when, value, given.value)};
}

void Nursery::ask(const Scope& caller, const Statement& statement) {
  Builder& from = caller.code;
  const KindId kind = code_.owner.value();
  const KindLayout& own = code_.columns();
  const uint32_t number = code_.plan.commits[kind].askers[from.layout().table_of(from.owner)]++;
  if (number >= limits::kBirthStatements) {
    throw InputError({}, "too many statements make agents of kind '" + code_.kind().name + "'");
  }

  const bool breeds = statement.type == Statement::Type::Breed;
  const Value count = only_if(caller.used, compute(Code::ToCount, caller.checked(statement.value)));
  const Long key = request_key(from, number);
  from.effect(Code::Request, own.request_keys, count, key.low, key.high,
              whole(requests_counter(kind)));
  from.count(own.asked, count);

  const Value mine =
      same(tag_, tag_of({whole(number), whole(kind_code(from.owner) << kKindShift)}));
  Scope child{.code = code_,
              .used = mine,
              .child_index = code_.get(own.column(Role::Index)),
              .caller = &caller};
  child.carry = [&](Value value) {
    if (value.is_literal()) return value;
    const std::optional<ColumnId> source = from.source_of(value);
    const ColumnId column = source && never_changes(from, *source) ? *source : from.keep(value);
    return code_.follow(column, only_if(mine, caller_ref_));
  };
  child.elsewhere = [&](ExprId expr) -> std::optional<Value> {
    if ((code_.model.exprs.uses(expr) & uses::kChild) != 0) return std::nullopt;
    return child.carry(caller.where(nonzero(count)).value(expr));
  };
  if (breeds) bequeath(child, statement);
  for (const Argument& argument : statement.arguments) {
    give(own.column(Role::Slot, argument.slot), mine, child.checked(argument.value));
  }
  for (const auto& [link, to] : statement.links) {
    const Remote linked = {code_.kind().links[link].of, child.carry(caller.ref_of(to))};
    give(own.column(Role::Link, link), mine, if_living(code_, linked));
  }
  if (statement.from_roster) enrol(mine);
  for (const Field& field : own.fields) {
    const bool is_sire = field.role == Role::Conceived || field.role == Role::SireGene ||
                         field.role == Role::SireDna;
    if (breeds && is_sire) from.set_if(caller.used, own.column(field.role, field.index), {});
  }
}

void Nursery::enrol(Value when) {
  const KindLayout& own = code_.columns();
  const Value ref = only_if(when, plus(code_.get(own.column(Role::Index)), whole(1)));
  for (size_t i = 0; i < own.fields.size(); ++i) {
    const auto listed = own.roster.find(own.columns[i]);
    if (listed == own.roster.end()) continue;
    const Value value = code_.follow(listed->second, ref);
    give(own.columns[i], when & (own.fields[i].role == Role::Slot ? equal(value, value) : kTrue),
         value);
  }
}

void Nursery::bequeath(const Scope& parent, const Statement& statement) {
  const Kind& kind = code_.kind();
  const Scope child{code_};
  const auto pass_on = [&](Role role, uint32_t index, Value value) {
    give(code_.columns().column(role, index), parent.used, value);
  };
  const Value conceived = parent.field(Role::Conceived);
  pass_on(Role::Generation, 0, plus(parent.field(Role::Generation), whole(1)));

  for (uint32_t i = 0; i < kind.slots.size(); ++i) {
    const Slot& slot = kind.slots[i];
    if (std::any_of(statement.arguments.begin(), statement.arguments.end(),
                    [&](const Argument& argument) { return argument.slot == i; })) {
      continue;
    }
    if (i == kX || i == kY) pass_on(Role::Slot, i, parent.field(Role::Slot, i));
    if (slot.role != Slot::Role::Gene) continue;
    const Value sires = conceived & child.draw("[parent]" + slot.name);
    const Value gene = select(sires, parent.field(Role::SireGene, i), parent.field(Role::Slot, i));
    const Value chance = parent.checked(slot.chance);
    const Value step = parent.checked(slot.step);
    const Value luck = compute(Code::Uniform, child.draw("[gene]" + slot.name));
    pass_on(Role::Slot, i,
            select(luck < 0.5F * chance, gene + step, select(luck < chance, gene - step, gene)));
  }

  const auto length = static_cast<uint32_t>(kind.dna.start.size());
  for (uint32_t word = 0; word < dna::words_for(length); ++word) {
    const uint32_t first = word * dna::kLettersPerWord;
    const Value letters = whole(first * 32 + std::min(length - first, dna::kLettersPerWord));
    const Value sides = child.draw("[parents]");
    const Value coins = compute(Code::DrawBits, sides, sides, whole(word)) & whole(0x55555555U);
    const Value sires = only_if(conceived, coins | coins << 1);
    const Value mixed =
        (parent.field(Role::SireDna, word) & sires) | (parent.field(Role::Dna, word) & ~sires);
    pass_on(Role::Dna, word,
            compute(Code::InheritWord, kind.conceives ? mixed : parent.field(Role::Dna, word),
                    parent.checked(kind.dna.mutation), child.draw("[dna]"),
                    only_if(parent.used, letters)));
  }
}

Scope Nursery::deliver() {
  const Kind& kind = code_.kind();
  const KindLayout& own = code_.columns();
  const Scope child{code_};
  const auto given_or = [&](ColumnId column, Value start) {
    return select(given_[column].when, given_[column].value, start);
  };

  for (const Field& field : own.fields) {
    if (field.role != Role::Generation && field.role != Role::Age && field.role != Role::Link)
      continue;
    const ColumnId column = own.column(field.role, field.index);
    code_.set(column, given_or(column, {}));
  }
  std::vector<uint32_t> words(dna::words_for(kind.dna.start.size()));
  for (size_t i = 0; i < kind.dna.start.size(); ++i) {
    words[i / dna::kLettersPerWord] |= uint32_t{kind.dna.start[i]}
                                       << 2 * (i % dna::kLettersPerWord);
  }
  for (uint32_t i = 0; i < words.size(); ++i) {
    code_.set(own.column(Role::Dna, i), given_or(own.column(Role::Dna, i), whole(words[i])));
  }
  int coordinates = 0;
  for (const uint32_t slot : kind.birth_order) {
    const ColumnId column = own.column(Role::Slot, slot);
    const Value start = child.where(!given_[column].when).checked(kind.slots[slot].start);
    code_.set(column, child.fitted(slot, given_or(column, start)));
    if (slot <= kY && ++coordinates == 2) go_ashore(code_);
  }
  return child;
}

void Nursery::finish() {
  const Model& model = code_.model;
  Plan& plan = code_.plan;
  const KindId kind = code_.owner.value();
  CommitPlan& commit = plan.commits[kind];
  commit.create = code_.finish();
  commit.count_requested = count_requested({model, plan, kind});
  commit.keep_all = keep_all({model, plan, kind});
  if (const std::optional<Formula>& limit = code_.kind().limit) {
    commit.measure_room = measure_room(model, plan, kind, *limit);
    commit.draw_lots = draw_lots({model, plan, kind});
    commit.keep_winners = keep_winners({model, plan, kind});
  }
}

}  // namespace droves::kernels
