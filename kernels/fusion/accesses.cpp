#include "kernels/fusion/accesses.h"

#include "kernels/fusion/kernel.h"

namespace droves::kernels {
namespace {

using Mode = Access::Mode;
using Reach = Access::Reach;

Mode mode_of(Opcode code) {
  switch (code) {
    case Opcode::Reserve: return Mode::Reserve;
    case Opcode::Mark: return Mode::Mark;
    case Opcode::Scatter:
    case Opcode::ScatterLong: return Mode::Scatter;
    case Opcode::Lower: return Mode::Lower;
    case Opcode::Count:
    case Opcode::Sum: return Mode::Add;
    case Opcode::Warn: return Mode::Warn;
    default: return writes_column(code) ? Mode::Write : Mode::Read;
  }
}

/// What is known of a register that is used as a ref.
struct RefInfo {
  Reach reach = Reach::Anywhere;
  bool is_mostly_zero = false;
};

class AccessList {
 public:
  AccessList(const LoweredModel& lowered, Domain domain)
      : lowered_(lowered), layout_(lowered.layout), domain_(domain) {
    if (domain.part == Domain::Part::Probes) return;
    anywhere({domain.size != kNoColumn ? domain.size : layout_.sizes[domain.table]}, Mode::Read);
    if (domain.part == Domain::Part::Newborn)
      anywhere({layout_.kinds[Layout::kind_of(domain.table)].settled}, Mode::Read);
  }

  std::vector<Access> take() { return std::move(list_); }

  void operator()(const Run& run) { add_program(run.program); }
  void operator()(const Fill& fill) { own(fill.column, Mode::Write); }
  void operator()(const Copy& copy) {
    own(copy.from, Mode::Read);
    own(copy.to, Mode::Write);
  }
  void operator()(const Swap& swap) {
    for (const ColumnId column : {swap.first, swap.second}) list_.push_back({column, Mode::Write});
  }
  void operator()(const Sort& sort) {
    anywhere({sort.keys, sort.ties}, Mode::Read);
    anywhere({sort.order}, Mode::Write);
  }
  void operator()(const PrefixSum& sum) {
    anywhere({sum.from}, Mode::Read);
    anywhere({sum.to}, Mode::Write);
  }
  void operator()(const Granting& granting) {
    const BidLayout& queue = layout_.bids;
    anywhere({queue.order, queue.keys, queue.amounts, queue.bases, queue.bounds, queue.bags[0],
              queue.bags[1], queue.bags[2]},
             Mode::Read);
    anywhere({queue.granted}, Mode::Write);
    if (granting.pass == GrantPass::Only) return;
    anywhere({queue.granted, queue.turns, queue.claims, queue.progress}, Mode::Read);
    anywhere({queue.turns, queue.progress}, Mode::Write);
  }
  void operator()(const Reordering& /*reordering*/) {
    throw std::logic_error("a host's step has strayed into a device's plan");
  }

  void operator()(const Scan& scan) {
    const ScanCode code = code_of(lowered_, scan);
    for (uint32_t field = 0; field < kScanFields; ++field) {
      const ColumnId column = code.columns[field];
      const ScanUse use = use_of(field);
      if (column == kNoColumn) continue;
      const bool has_parts = code.columns[same_sense(field, kHitPart)] != kNoColumn;
      if (use == ScanUse::Own || (use == ScanUse::Result && has_parts)) own(column, Mode::Read);
      if (use == ScanUse::Result) own(column, Mode::Write);
      if (use == ScanUse::Counter) list_.push_back({column, Mode::Add});
      if (use == ScanUse::Whole) whole(column);
    }
    if (scan.pairs) add_program(*scan.pairs);
  }

  void operator()(const Planning& planning) {
    const PlanJob& job = planning.job;
    anywhere({job.thinks}, Mode::Read);
    anywhere({job.new_goal, job.action, job.cut_short}, Mode::Write);
    // The steps' costs and the goals' priorities lie between the first cost and the beliefs.
    const ColumnId first = job.step_count != 0 ? job.steps[0].cost : job.goals[0].priority;
    for (ColumnId column = first; column < job.beliefs; ++column) list_.push_back({column});
    for (const ColumnId column :
         {job.beliefs, job.firsts, job.laters, job.placed, job.depth, job.current_goal}) {
      if (column != kNoColumn) list_.push_back({column});
    }
  }

  void operator()(const Walking& walking) {
    const WalkJob& job = walking.job;
    anywhere(
        {job.worlds, job.widths,  job.heights,    job.ground.column, job.paths.column, job.tables,
         job.radius, job.reviews, job.stop_short, job.mode,          job.speed,        job.turned,
         job.goal_x, job.goal_y,  job.reach,      job.drawn,         job.low_x,        job.low_y,
         job.own.x,  job.own.y,   job.own.radius},
        Mode::Read);
    for (const BodyColumns& body : std::span(job.bodies, job.body_kinds)) {
      for (const ColumnId column :
           {body.x, body.y, body.radius, body.intent_x, body.intent_y, body.widest, body.starts,
            body.edges, body.edges + 1, body.layer, body.last.velocity_x, body.last.velocity_y,
            body.last.gait, body.last.lag, body.last.detour})
        whole(column);
    }
    anywhere({job.to_x, job.to_y, job.to_low_x, job.to_low_y, job.moved}, Mode::Write);
    if (job.bends) {
      const SteeringColumns& next = job.steering;
      anywhere({job.headway_x, job.headway_y}, Mode::Read);
      return anywhere({next.velocity_x, next.velocity_y, next.gait, next.lag, next.detour,
                       job.headway_x, job.headway_y},
                      Mode::Write);
    }
    anywhere({job.heading, job.spent, job.own.intent_x, job.own.intent_y}, Mode::Write);
    for (uint32_t i = 0; i < job.route_words; ++i) {
      anywhere({job.route + i}, Mode::Read);
      anywhere({job.route + i}, Mode::Write);
    }
  }

 private:
  void own(ColumnId column, Mode mode) {
    list_.push_back({column, mode,
                     layout_.columns[column].words == 1 ? Reach::Row : Reach::WithinRow, domain_});
  }
  void anywhere(std::initializer_list<ColumnId> columns, Mode mode) {
    for (const ColumnId column : columns) {
      if (column != kNoColumn) list_.push_back({column, mode, Reach::Anywhere, domain_});
    }
  }
  /// Reads every row of a column, however few its own are.
  void whole(ColumnId column) {
    if (column != kNoColumn)
      list_.push_back({column, Mode::Read, Reach::Anywhere, Domain{layout_.columns[column].table}});
  }

  void add_program(const Program& program) {
    if (program.mask != kNoColumn) own(program.mask, Mode::Read);
    std::vector<RefInfo> refs(program.registers);
    const auto unless_zero = [&](uint16_t yes, uint16_t no) {
      if (no >= program.constants.size() || program.constants[no] != 0) return RefInfo{};
      return RefInfo{std::max(refs[yes].reach, Reach::WithinRow), true};
    };
    for (const Instruction& each : program.instructions) {
      const Opcode code = each.code;
      if (has_column(code)) add_instruction(each, refs[each.in[0]], program.mask != kNoColumn);
      if (is_effect(code)) continue;
      RefInfo made;
      if (code == Opcode::OwnRef || (code == Opcode::Input && each.immediate == kObserverRef))
        made.reach = Reach::Row;
      if (code == Opcode::Select) made = unless_zero(each.in[1], each.in[2]);
      if (code == Opcode::AndSelect || code == Opcode::EqualSelect)
        made = unless_zero(each.in[2], each.in[3]);
      if (code == Opcode::Reserve) made.is_mostly_zero = true;
      refs[each.out] = made;
    }
  }

  void add_instruction(const Instruction& each, RefInfo ref, bool is_masked) {
    const Opcode code = each.code;
    Mode mode = mode_of(code);
    Reach reach = code == Opcode::Follow ? ref.reach : std::max(ref.reach, Reach::WithinRow);
    if (code == Opcode::Load || code >= Opcode::Store) {
      ref = {};
      reach = code == Opcode::StoreLong ? Reach::WithinRow : Reach::Row;
    }
    const bool is_dense = !is_masked && (mode == Mode::Read || !ref.is_mostly_zero);
    const std::vector<ColumnId> one = {each.immediate};
    const bool is_among = code == Opcode::FollowAmong;
    for (const ColumnId column : is_among ? layout_.directories.at(each.immediate) : one) {
      if (column == kNoColumn) continue;
      const bool is_own = reach != Reach::Anywhere && code != Opcode::Search &&
                          layout_.columns[column].table == domain_.table;
      if (is_own && mode != Mode::Read) mode = Mode::Write;
      list_.push_back({column, mode, is_own ? reach : Reach::Anywhere,
                       is_dense ? std::optional(domain_) : std::nullopt});
    }
  }

  const LoweredModel& lowered_;
  const Layout& layout_;
  Domain domain_;
  std::vector<Access> list_;
};

}  // namespace

Domain domain_of(const Layout& layout, const Step& step) {
  return std::visit(
      [&]<class Work>(const Work& work) -> Domain {
        if constexpr (requires { work.domain; })
          return work.domain;
        else if constexpr (requires { work.kind; })
          return {layout.table_of(work.kind)};
        else if constexpr (std::is_same_v<Work, Scan>)
          return {layout.table_of(work.observers)};
        else if constexpr (std::is_same_v<Work, Fill>)
          return {layout.columns[work.column].table};
        else if constexpr (std::is_same_v<Work, Copy>)
          return {layout.columns[work.to].table};
        else
          return {kStatusTable};
      },
      step);
}

std::vector<Access> accesses_of(const LoweredModel& lowered, const Step& step) {
  AccessList list(lowered, domain_of(lowered.layout, step));
  std::visit(list, step);
  return list.take();
}

}  // namespace droves::kernels
