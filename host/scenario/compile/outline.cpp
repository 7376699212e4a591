#include "host/scenario/compile/outline.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "host/scenario/limits.h"
#include "host/scenario/text/tokens.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

constexpr std::array<std::string_view, kFirstGeneSlot> kPlaceSlots = {"x", "y", "heading"};

Words reserved_names() {
  return {"x",      "y",          "heading", "age",  "generation", "index",    "id",
          "moved",  "performing", "tick",    "day",  "time",       "distance", "world",
          "ground", "other",      "target",  "self", "and",        "or",       "not"};
}

/// A table of names, and what to call one of them.
struct Group {
  const Table* table;
  std::string_view what;
};

void check_names(const Group& group, const Words& reserved, Report& report,
                 size_t most = limits::kNames) {
  const std::span<const Value> entries = group.table->entries();
  // Going on past a limit could take a long time.
  if (entries.size() > most) {
    report.error(group.table->location(), fmt::format("'{}' has {} entries; the limit is {}",
                                                      group.table->path(), entries.size(), most));
    report.throw_if_failed();
  }
  for (const Value& entry : entries) {
    if (!is_word(entry.key)) {
      report.error(locate(entry.key_at),
                   fmt::format("'{}' cannot name {}: use the letters a to z, digits and '_', and "
                               "do not start with a digit",
                               entry.key, group.what));
    } else if (contains(reserved, entry.key)) {
      report.error(locate(entry.key_at),
                   fmt::format("'{}' is reserved, and cannot name {}", entry.key, group.what));
    }
  }
}

void check_apart(const Group& group, const Group& earlier, Report& report) {
  for (const Value& entry : group.table->entries()) {
    const Value* twin = earlier.table->find(entry.key);
    if (twin == nullptr) continue;
    const Location first = locate(twin->key_at);
    report.error(locate(entry.key_at),
                 fmt::format("'{}' cannot name {}: it already names {} ({}:{})", entry.key,
                             group.what, earlier.what, first.file, first.line));
  }
}

void check_kind_names(const KindOutline& kind, const Table& params, Report& report) {
  const std::array<Group, 5> groups = {{{&params, "a param"},
                                        {&kind.genes, "a gene"},
                                        {&kind.vars, "a var"},
                                        {&kind.derived, "a derived value"},
                                        {&kind.senses, "a sense"}}};
  for (size_t i = 1; i < groups.size(); ++i) {
    check_names(groups[i], reserved_names(), report);
    for (size_t earlier = 0; earlier < i; ++earlier)
      check_apart(groups[i], groups[earlier], report);
  }
  const Group actions{&kind.actions, "an action"};
  const Group nodes{&kind.nodes, "a node"};
  check_names(actions, reserved_names(), report, limits::kActions);
  check_names(nodes, {}, report);
  check_apart(nodes, actions, report);
  check_names({&kind.goals, "a goal"}, {}, report, limits::kGoals);
}

KindId kind_sensed(const Table& sense, const Table& kinds, Report& report) {
  const Value* of = sense.find("of");
  if (of == nullptr) {
    report.error(sense.location(),
                 fmt::format("'{}' needs 'of': the kind that it looks at", sense.path()));
    return kUnknownKind;
  }
  if (!expect(*of, Value::Type::Text, report)) return kUnknownKind;
  if (const auto kind = kinds.index_of(of->text)) return *kind;
  report.error(locate(*of, 0),
               fmt::format("unknown kind '{}'{}", of->text, suggestion(of->text, kinds.keys())));
  return kUnknownKind;
}

KindOutline outline_kind(const Value& entry, const Outline& outline, Report& report) {
  const Table table(entry, report);
  KindOutline kind{entry.key,
                   table,
                   table.child("genes"),
                   table.child("vars"),
                   table.child("derived"),
                   table.child("senses"),
                   table.child("actions"),
                   table.child("nodes"),
                   table.child("goals")};
  check_kind_names(kind, outline.params, report);
  for (const Value& sense : kind.senses.entries()) {
    kind.sensed.push_back(kind_sensed(Table(sense, report), outline.kind_names, report));
  }
  return kind;
}

void check_top_names(const Outline& outline, Report& report) {
  const Group params{&outline.params, "a param"};
  const Group kinds{&outline.kind_names, "a kind"};
  const Group world_vars{&outline.world_vars, "a world var"};
  const Group metrics{&outline.metrics, "a metric"};
  for (const Group& group : {params, world_vars, Group{&outline.curves, "a curve"}}) {
    check_names(group, reserved_names(), report);
  }
  check_names(kinds, reserved_names(), report, limits::kKinds);
  check_apart(world_vars, params, report);
  // A metric is a column beside the clock's and the kinds'.
  check_names(metrics, {"tick", "day"}, report);
  check_apart(metrics, kinds, report);
  check_names({&outline.expectations, "an expectation"}, {}, report);
}

}  // namespace

Outline outline_of(const Value& document, Report& report) {
  const Table top(document, report);
  const Table world = top.child("world");
  Outline outline{top,
                  top.child("params"),
                  top.child("curves"),
                  world,
                  world.child("vars"),
                  top.child("kinds"),
                  top.child("metrics"),
                  top.child("expect")};
  check_top_names(outline, report);
  for (const Value& entry : outline.kind_names.entries()) {
    outline.kinds.push_back(outline_kind(entry, outline, report));
  }
  return outline;
}

std::optional<uint32_t> slot_named(const KindOutline& kind, std::string_view name) {
  for (uint32_t slot = 0; slot < kPlaceSlots.size(); ++slot) {
    if (kPlaceSlots[slot] == name) return slot;
  }
  if (const auto gene = kind.genes.index_of(name)) return kFirstGeneSlot + *gene;
  if (const auto var = kind.vars.index_of(name)) return first_var_slot(kind) + *var;
  return std::nullopt;
}

uint32_t first_var_slot(const KindOutline& kind) {
  return kFirstGeneSlot + static_cast<uint32_t>(kind.genes.entries().size());
}

Words slot_names(const KindOutline& kind) {
  Words names(kPlaceSlots.begin(), kPlaceSlots.end());
  for (const Table* table : {&kind.genes, &kind.vars}) {
    for (const Value& entry : table->entries()) names.emplace_back(entry.key);
  }
  return names;
}

}  // namespace droves::loader
