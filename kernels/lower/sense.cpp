// Lowers the Sense phase to neighbour scans. Each filter is split up to leave as little as possible
// for each pair: a term that reads only one side becomes a column, and the scan itself does one
// comparison between the sides.
#include <algorithm>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/device/scan.h"
#include "kernels/lower/lottery.h"
#include "kernels/lower/maps.h"
#include "kernels/lower/phases.h"
#include "kernels/lower/pursuit.h"
#include "model/pathfinding/queries.h"

namespace droves::kernels {
namespace {

/// Four of these make a negative float.
constexpr uint8_t kNegativeByte = 0xbf;

/// The least float above `v`; NaN if there is none.
Value next_up(Value v) {
  const Value bits = v + 0.0F;
  const Value next = select(bits < 0.0F, minus(bits, whole(1)), plus(bits, whole(1)));
  return select(v < maths::infinity(), next, maths::nan());
}

/// Further than any two positions are apart.
Value span_of(Builder& code) { return code.width() + code.height(); }

ColumnId column_for(Builder& code, Value value) {
  const std::optional<ColumnId> source = code.source_of(value);
  return source ? *source : code.keep(value);
}

/// Returns its index in `LoweredModel::shortlists`.
uint32_t add_shortlist(LoweredModel& lowered, KindId kind, ColumnId keys) {
  Layout& layout = lowered.layout;
  const KindLayout& own = layout.kinds[kind];
  // The CPU uses each list before it builds the next, so it can borrow the sort's columns.
  const bool borrows = !layout.options.on_gpu;
  const ColumnId before = borrows ? own.cell : layout.add(own.agents);
  Shortlist list{borrows ? own.order : layout.add(own.agents), layout.add(own.cells), {}, {}};
  const auto counted = [](Value key) { return only_if(equal(key, key), whole(1)); };

  Builder probe(lowered, kind);
  const Value probed = plus(probed_row(probe, probe.status(own.size)), whole(1));
  probe.set(list.rows, counted(probe.follow(keys, probed)));
  probe.finish_into(list.probe, {own.agents, Domain::Part::Probes});

  // The lists are made from places in cell order, which are the rows themselves unless there is an
  // index.
  const auto own_row = [&](Builder& code) {
    return own.is_indexed() ? code.get(own.by_cell) : minus(code.own_ref(), whole(1));
  };
  const auto own_key = [&](Builder& code) {
    return own.is_indexed() ? code.follow(keys, plus(own_row(code), whole(1))) : code.get(keys);
  };
  Builder mark(lowered, kind);
  mark.set(before, counted(own_key(mark)));
  mark.finish_into(list.listing);
  list.listing.steps.emplace_back(PrefixSum{{own.agents}, before, before});

  Builder rows(lowered, kind);
  rows.scatter(list.rows, only_if(counted(own_key(rows)), plus(rows.get(before), whole(1))),
               own_row(rows));
  rows.finish_into(list.listing);

  // A cell's first row is the ref of the last row before the cell.
  Builder starts(lowered, kind);
  const Value last = starts.get(own.starts);
  const Value agent =
      own.is_indexed() ? only_if(last, plus(starts.follow(own.by_cell, last), whole(1))) : last;
  starts.set(list.starts,
             only_if(last, plus(starts.follow(before, last), counted(starts.follow(keys, agent)))));
  starts.finish_into(list.listing, {own.cells});
  lowered.shortlists.push_back(std::move(list));
  return static_cast<uint32_t>(lowered.shortlists.size() - 1);
}

/// The exact sums of one kind's senses.
using Totals = std::vector<ColumnId>;

class SenseLowering {
 public:
  SenseLowering(Builder& observer, Builder& candidate, uint32_t index, const Totals& totals)
      : sense_(observer.kind().senses[index]),
        index_(index),
        totals_(totals),
        exprs_(observer.model.exprs),
        observer_{observer},
        candidate_{.code = candidate, .other_is_self = true} {}

  /// For a sense that picks the nearest on foot, `limit` holds a time that it need not look beyond.
  Scan lower(ColumnId limit = kNoColumn) {
    limit_ = limit;
    looks_ = observer_.holds(sense_.when);
    for (const ExprId term : exprs_.terms(sense_.where)) classify_term(term);

    Scan scan{observer_.code.owner.value(), sense_.of, {columns()}, {}};
    const bool sums =
        !scouted() && std::ranges::count(observer_.code.kind().sums, index_, &SenseSum::sense) != 0;
    const bool scores = !scouted() && sense_.best;
    scan.wraps = observer_.code.model.world.wraps;
    scan.exhaustive = (!scouted() && sense_.counted) || scores || sums;
    if (sense_.walk_reach != kNoExpr && !tests_region_by_pair()) add_regions(scan);
    if (!rest_.empty() || scores || sums || tests_region_by_pair()) scan.pairs = pair_program();
    return scan;
  }

  /// A scan for the nearest by air that passes the filter, which leaves just its ref in `found`.
  Scan scout(ColumnId found) {
    scouts_into_ = found;
    return lower();
  }

 private:
  bool scouted() const { return scouts_into_ != kNoColumn; }

  /// The scan can compare regions only if all observers have one map and one reach. It is not worth
  /// finding every candidate's for the few who have a turn.
  bool tests_region_by_pair() const {
    return sense_.walk_reach != kNoExpr &&
           (observer_.code.kind().every ||
            observer_.code.kind().nav.value().ground.tables.size() > 1 ||
            (exprs_.uses(sense_.walk_reach) & ~(uses::kParam | uses::kWorld)) != 0);
  }

  void add_regions(Scan& scan) const {
    Builder& code = candidate_.code;
    const Value table = table_of(candidate_, observer_.code.kind().nav.value().ground);
    const Value reach = at_least_zero(storable(candidate_.value(sense_.walk_reach)));
    scan.own_regions = observer_.code.keep(region_of(observer_));
    scan.their_regions = code.keep(banks_of(code, table, candidate_.position(), reach, eligible_));
  }

  Value is_in_walking_range(const Scope& pair, Value passes) const {
    const auto of_observer = [&](Value value) { return pair.code.get(observer_.code.keep(value)); };
    const Value table = of_observer(table_of(observer_, observer_.code.kind().nav.value().ground));
    const Value reach = at_least_zero(storable(pair.value(sense_.walk_reach)));
    const Value banks = banks_of(pair.code, table, pair.position({Who::Other}), reach, passes);
    return same(banks, whole(pathfinding::kSeveralRegions)) |
           same(banks, of_observer(region_of(observer_)));
  }

  bool reads_only_observer(ExprId id) const { return (exprs_.uses(id) & uses::kOther) == 0; }
  bool reads_only_candidate(ExprId id) const {
    return (exprs_.uses(id) & (uses::kSelf | uses::kSense)) == 0;
  }

  void classify_term(ExprId term) {
    if (reads_only_observer(term)) {
      looks_ = looks_ & observer_.holds(term);
    } else if (reads_only_candidate(term)) {
      eligible_ = eligible_ & candidate_.holds(term);
    } else if (floor_ || !take_comparison(term)) {
      rest_.push_back(term);
    }
  }

  /// Restates `own < other's` and its like as `floor <= key`. False unless that is all there is to
  /// it: the low parts of extended numbers are left to the pair program.
  bool take_comparison(ExprId id) {
    const Expr& term = exprs_[id];
    const bool less = term.op == Op::Less || term.op == Op::LessEqual;
    const bool greater = term.op == Op::Greater || term.op == Op::GreaterEqual;
    if (term.form != Form::Operation || !(less || greater)) return false;
    const bool own_first = reads_only_observer(term.args[0]);
    const ExprId own = term.args[own_first ? 0 : 1];
    const ExprId others = term.args[own_first ? 1 : 0];
    if (!reads_only_observer(own) || !reads_only_candidate(others)) return false;

    const auto turned = [&](Value value) { return less == own_first ? value : -value; };
    const bool is_exact = observer_.code.lowered.precision.reads_low_parts(
        id, {observer_.code.owner.value(), sense_.of});
    const bool is_strict = !is_exact && (term.op == Op::Less || term.op == Op::Greater);
    const Value floor = turned(observer_.number(own, is_exact).high);
    floor_ = is_strict ? next_up(floor) : floor;
    key_ = turned(candidate_.number(others, is_exact).high);
    return !is_exact;
  }

  /// A `within` of NaN counts as 0.
  Value further(Value within) const {
    const Value reach = observer_.value(sense_.reach);
    return select(within < reach, reach, within);
  }

  SenseColumns columns() {
    Builder& code = observer_.code;
    const KindLayout& own = code.columns();
    const Value within = observer_.checked_bound(sense_.within).high;
    const Value reach = sense_.reach == kNoExpr ? select(looks_, within, -1.0F)
                                                : select(looks_, further(within), -1.0F);
    // With nothing to compare, any column of numbers will do for the key.
    const Value key = select(eligible_, key_.value_or(candidate_.position().x), maths::nan());
    const bool takes_turns = code.kind().every.has_value();
    SenseColumns columns{
        .within = column_for(code, within),
        .reach = takes_turns ? code.keep_on_turn(reach, kNegativeByte) : column_for(code, reach),
        .has_one_reach =
            !takes_turns && (reach.is_literal() || reach.graph->nodes()[reach.word].uniform),
        .floor = floor_ ? column_for(code, *floor_) : kNoColumn,
        .key = column_for(candidate_.code, key),
        .hit = scouted() ? HitLayout{scouts_into_} : own.hits[index_],
        .count = scouted() ? kNoColumn : own.column(Role::SenseCount, index_),
        .cost = own.costs[index_]};
    if (sense_.parts > 1 && !scouted()) {
      // The scan of each part then only improves on what it finds there.
      code.set(columns.hit.ref, {});
      code.set(columns.hit.distance,
               select(compute(Opcode::NotFinite, within), span_of(code), within));
    }
    if (!eligible_.is(kTrue))
      columns.shortlist = add_shortlist(code.lowered, sense_.of, columns.key);
    return columns;
  }

  Program pair_program() {
    Builder code(observer_.code.lowered, observer_.code.owner);
    code.reach_agent_by(code.input(kObserverRef));
    Scope pair{.code = code, .other = {sense_.of, code.input(kCandidateRef)}};
    pair.elsewhere = [&](ExprId id, bool with_low_part) -> std::optional<Number> {
      if (reads_only_observer(id) == reads_only_candidate(id)) return std::nullopt;
      const Scope& side = reads_only_observer(id) ? observer_ : candidate_;
      const Value ref = reads_only_observer(id) ? code.own_ref() : pair.other.ref;
      const auto [high, low] = side.number(id, with_low_part);
      return code.follow(NumberColumns{column_for(side.code, high),
                                       low.is_zero() ? kNoColumn : column_for(side.code, low)},
                         ref);
    };
    Value passes = kTrue;
    for (const ExprId term : rest_) {
      Scope so_far = pair;
      so_far.needed = passes;
      passes = passes & so_far.holds(term);
    }
    if (tests_region_by_pair()) passes = passes & is_in_walking_range(pair, passes);
    Number score;
    if (sense_.on_foot && !scouted()) {
      const Value limit = limit_ != kNoColumn ? code.get(limit_) : maths::infinity();
      const Value time = travel_cost(pair, sense_, limit, passes);
      passes = passes & (time < pathfinding::kNoPath);
      score = {0.0F - time};
    } else if (sense_.best && !scouted()) {
      score = pair.where(passes).checked_exact(*sense_.best);
    }
    code.effect(Opcode::Output, kPasses, passes);
    code.effect(Opcode::Output, kScore, score.high);
    code.effect(Opcode::Output, kScoreLow, score.low);
    for (size_t i = 0; i < totals_.size(); ++i) {
      const SenseSum& sum = code.kind().sums[i];
      if (sum.sense != index_) continue;
      const Number term = pair.number(sum.value.expr, sum.type.extended);
      code.add_to_sum(totals_[i], only_if(passes, code.own_ref()),
                      pair.where(passes).checked(term, sum.value.site));
    }
    return code.finish();
  }

  const Sense& sense_;
  uint32_t index_;
  const Totals& totals_;
  const ExprPool& exprs_;
  Scope observer_;
  Scope candidate_;
  ColumnId scouts_into_ = kNoColumn;
  ColumnId limit_ = kNoColumn;
  Value looks_;
  Value eligible_ = kTrue;
  std::optional<Value> floor_;
  std::optional<Value> key_;
  std::vector<ExprId> rest_;
};

/// The first part of a sense says that it has found nobody, until one of them does.
void lower_link_sense(Builder& code, uint32_t sense, const Linked& link) {
  const Scope agent{code};
  const HitLayout& hit = code.columns().hits[sense];
  if (hit.part == 0) {
    code.set(hit.ref, {});
    code.set(hit.hit_part, {});
    code.set(hit.distance, span_of(code));
  }
  for (const Subject& subject : link) {
    const Value ref = agent.reach(subject).ref;
    code.set(hit.ref, code.get(hit.ref) | ref);
    code.set_if(ref, hit.hit_part, whole(hit.part));
    code.set_if(ref, hit.distance,
                root(squared(agent.offset(agent.position(), agent.position(subject)))));
  }
}

/// No candidate can be the nearest on foot if it is further by air than the walk to some other. So
/// this first finds the nearest by air, and returns a column with the time that it takes to walk
/// there. A count or a sum needs every candidate.
ColumnId lower_scouting(LoweredModel& lowered, KindId kind, uint32_t index, Stage& stage) {
  const Kind& declared = lowered.model.kinds[kind];
  const Sense& sense = declared.senses[index];
  if (!sense.on_foot || sense.counted ||
      std::ranges::count(declared.sums, index, &SenseSum::sense) != 0)
    return kNoColumn;
  Builder observer(lowered, kind);
  observer.only_on_turn();
  Builder candidate(lowered, sense.of);
  const ColumnId found = observer.add_column();
  const Totals none;
  const Scan scan = SenseLowering(observer, candidate, index, none).scout(found);
  candidate.finish_into(stage);
  if (const std::optional<uint32_t> list = scan.senses.front().shortlist;
      list && lowered.layout.options.on_gpu)
    stage.append(lowered.shortlists[*list].listing);
  observer.finish_into(stage);
  stage.steps.emplace_back(scan);

  Builder code(lowered, kind);
  const Scope pair{.code = code.only_on_turn(), .other = {sense.of, code.get(found)}};
  const ColumnId limit =
      code.keep(travel_cost(pair, sense, maths::infinity(), nonzero(pair.other.ref)));
  code.finish_into(stage);
  return limit;
}

void add_scan(std::vector<Scan>& scans, Scan scan, const LoweringOptions& options) {
  const auto plain = [&](const Scan& each) {
    return !each.pairs && !each.exhaustive && !(options.on_gpu && each.senses.front().shortlist);
  };
  const auto shared = std::ranges::find_if(scans, [&](const Scan& each) {
    return plain(each) && each.observers == scan.observers && each.candidates == scan.candidates &&
           each.their_regions == scan.their_regions && each.senses.size() < kSensesPerScan;
  });
  if (plain(scan) && shared != scans.end()) {
    shared->senses.push_back(scan.senses.front());
  } else {
    scans.push_back(std::move(scan));
  }
}

/// By kind and sense.
using Limits = std::map<std::pair<KindId, uint32_t>, ColumnId>;

/// For all the senses of a round.
Limits lower_scouting(LoweredModel& lowered, uint32_t round, Stage& stage) {
  Limits limits;
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
    for (uint32_t i = 0; i < lowered.model.kinds[kind].senses.size(); ++i) {
      if (lowered.model.kinds[kind].senses[i].round == round)
        limits[{kind, i}] = lower_scouting(lowered, kind, i, stage);
    }
  }
  return limits;
}

void conclude_round(Builder& code, uint32_t round, const Totals& totals) {
  for (uint32_t i = 0; i < totals.size(); ++i) {
    if (totals[i] == kNoColumn) continue;
    code.set_if(kTrue, code.columns().number(Role::SenseSum, i),
                rounded_for(code.kind().sums[i].type, code.follow_sum(totals[i], code.own_ref())));
  }
  keep_pursuing(code, round);
  remember(code, round);
}

void lower_round(LoweredModel& lowered, uint32_t round, Stage& stage) {
  const LoweringOptions& options = lowered.layout.options;
  // On a GPU, what only the observer reads has a program of its own, which can then run in the same
  // thread as its scans. So it has in a kind that takes turns, all of whom are candidates.
  std::deque<Builder> preparations;
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind)
    preparations.emplace_back(lowered, kind);
  std::deque<Builder> observers;
  const Limits limits = lower_scouting(lowered, round, stage);
  const size_t earlier_lists = lowered.shortlists.size();
  Stage conclusions;
  std::vector<Scan> scans;
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
    const bool takes_turns = lowered.model.kinds[kind].every.has_value();
    Builder& observer = options.on_gpu || takes_turns
                            ? observers.emplace_back(lowered, kind).only_on_turn()
                            : preparations[kind];
    if (round == 0) prepare_for_goals(takes_turns ? observer : preparations[kind], preparations);
    const std::vector<Sense>& senses = observer.kind().senses;
    Totals totals(observer.kind().sums.size(), kNoColumn);
    for (size_t i = 0; i < totals.size(); ++i) {
      if (senses[observer.kind().sums[i].sense].round == round)
        stage.steps.emplace_back(Fill{totals[i] = observer.add_column(kSumWords), 0});
    }
    for (uint32_t i = 0; i < senses.size(); ++i) {
      if (senses[i].round != round) continue;
      if (const std::optional<Linked>& link = senses[i].link) {
        lower_link_sense(observer, i, *link);
        continue;
      }
      add_scan(scans,
               SenseLowering(observer, preparations[senses[i].of], i, totals)
                   .lower(limits.at({kind, i})),
               options);
    }
    Builder code(lowered, kind);
    conclude_round(code.only_on_turn(), round, totals);
    code.finish_into(conclusions);
  }
  for (Builder& preparation : preparations) preparation.finish_into(stage);
  if (options.on_gpu) {
    for (const Shortlist& list : std::span(lowered.shortlists).subspan(earlier_lists))
      stage.append(list.listing);
  }
  for (Builder& observer : observers) observer.finish_into(stage);
  stage.steps.insert(stage.steps.end(), scans.begin(), scans.end());
  stage.append(conclusions);
}

}  // namespace

Stage lower_sense(LoweredModel& lowered) {
  Stage stage = lower_free_seats(lowered);
  uint32_t rounds = 0;
  for (const Kind& kind : lowered.model.kinds) rounds = std::max(rounds, sense_rounds(kind));
  for (uint32_t round = 0; round < rounds; ++round) lower_round(lowered, round, stage);
  return stage;
}

}  // namespace droves::kernels
