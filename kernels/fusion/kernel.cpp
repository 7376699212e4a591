#include "kernels/fusion/kernel.h"

#include <algorithm>

#include "kernels/bytecode/graph.h"

namespace droves::kernels {
namespace {

Program program_of(const Layout& layout, const Fill& fill) {
  Graph graph;
  const Value word = whole(fill.byte * 0x01010101U);
  const uint32_t words = layout.columns[fill.column].words;
  if (words == 1) graph.effect(Opcode::Store, fill.column, word);
  const Value row = minus(graph.add({.code = Opcode::OwnRef}), whole(1));
  for (uint32_t i = 0; i < words / kLongWords; ++i) {
    graph.effect(Opcode::ScatterLong, fill.column,
                 plus(times(row, whole(words / kLongWords)), whole(i + 1)), word, word);
  }
  return assemble(graph);
}

Program program_of(const Copy& copy) {
  Graph graph;
  graph.effect(Opcode::Store, copy.to, graph.add({.code = Opcode::Load, .immediate = copy.from}));
  return assemble(graph);
}

void add_sense(const SenseColumns& sense, bool filters, ScanCode& code) {
  ColumnId* columns = code.columns + size_t{code.senses} * kSenseFields;
  columns[kWithin] = sense.hit.distance != kNoColumn ? sense.within : kNoColumn;
  columns[kReach] = sense.reach;
  columns[kFloor] = sense.floor;
  columns[kKeys] = filters ? sense.key : kNoColumn;
  columns[kCost] = sense.cost;
  columns[kHit] = sense.hit.ref;
  columns[kDistance] = sense.hit.distance;
  columns[kCount] = sense.count;
  columns[kHitPart] = sense.hit.hit_part;
  columns[kBestSquared] = sense.hit.squared;
  columns[kBestScore] = sense.hit.score;
  columns[kBestScoreLow] = sense.hit.score_low;
  code.parts |= sense.hit.part << 8 * code.senses++;
}

uint32_t sense_of(uint32_t field) { return field < kWithin ? 0 : (field - kWithin) / kSenseFields; }

}  // namespace

ScanCode code_of(const LoweredModel& lowered, const Scan& scan) {
  const Layout& layout = lowered.layout;
  const KindLayout& own = layout.kinds[scan.observers];
  const KindLayout& theirs = layout.kinds[scan.candidates];
  ScanCode code;
  std::ranges::fill(code.columns, kNoColumn);
  code.columns[kOwnX] = own.columns[kX];
  code.columns[kOwnY] = own.columns[kY];
  code.columns[kOwnRegion] = scan.own_regions;
  code.columns[kOwnWorld] = own.world;
  code.columns[kWidths] = layout.world.width;
  code.columns[kHeights] = layout.world.height;
  code.columns[kTheirX] = theirs.columns[kX];
  code.columns[kTheirY] = theirs.columns[kY];
  code.columns[kTheirRanks] = theirs.rank;
  code.columns[kTheirRegions] = scan.their_regions;
  code.columns[kCellStarts] = theirs.starts;
  if (!layout.options.many_worlds) {
    code.columns[kEdgesAcross] = theirs.edges[kX];
    code.columns[kEdgesDown] = theirs.edges[kY];
  }
  // A sense that has a shortlist has a scan to itself, and meets no key that is not a number.
  if (const std::optional<uint32_t>& list = scan.senses.front().shortlist) {
    code.columns[kShortlist] = lowered.shortlists[*list].rows;
    code.columns[kCellStarts] = lowered.shortlists[*list].starts;
  }
  for (const SenseColumns& sense : scan.senses) add_sense(sense, sense.floor != kNoColumn, code);
  code.flags[kWraps] = scan.wraps ? 1 : 0;
  code.flags[kIsOwnKind] = scan.observers == scan.candidates ? 1 : 0;
  code.flags[kIsExhaustive] = scan.exhaustive ? 1 : 0;
  return code;
}

ScanUse use_of(uint32_t field) {
  const uint32_t first = field - sense_of(field) * kSenseFields;
  if (first >= kHit) return ScanUse::Result;
  if (first == kCost) return ScanUse::Counter;
  const bool is_whole = first == kKeys || (first >= kWidths && first < kWithin);
  return is_whole ? ScanUse::Whole : ScanUse::Own;
}

uint32_t same_sense(uint32_t field, ScanField other) {
  return other + sense_of(field) * kSenseFields;
}

void ChainLinker::add(const Step& step) {
  Pass& pass = chain_.passes.emplace_back(Pass{.program = {}, .guard = step.guard});
  if (const auto* run = std::get_if<Run>(&step)) {
    pass.program = run->program;
    pass.grid = run->grid;
  } else if (const auto* scan = std::get_if<Scan>(&step)) {
    pass.program = scan->pairs.value_or(Program{});
    pass.grid = scan->candidates;
    for (ColumnId& column : pass.scan.emplace(code_of(lowered_, *scan)).columns)
      column = slot_for(column);
  } else if (const auto* fill = std::get_if<Fill>(&step)) {
    pass.program = program_of(lowered_.layout, *fill);
  } else {
    pass.program = program_of(std::get<Copy>(step));
  }
  pass.program.mask = slot_for(pass.program.mask);
  for (Instruction& each : pass.program.instructions) {
    if (!has_column(each.code)) continue;
    each.immediate = each.code == Opcode::FollowAmong ? slots_for_directory(each.immediate)
                                                      : slot_for(each.immediate);
  }
  if (pass.takes_arguments()) ++chain_.passes_with_arguments;
}

uint32_t ChainLinker::slot_for(ColumnId column) {
  if (column == kNoColumn) return kNoColumn;
  const auto [found, fresh] = slots_.try_emplace(column, chain_.slots.size());
  if (fresh) chain_.slots.push_back({column});
  return found->second;
}

uint32_t ChainLinker::slots_for_directory(ColumnId directory) {
  const auto [found, fresh] = slots_.try_emplace(directory, chain_.slots.size());
  if (fresh) {
    for (const ColumnId column : lowered_.layout.directories.at(directory))
      chain_.slots.push_back({column});
  }
  return found->second;
}

}  // namespace droves::kernels
