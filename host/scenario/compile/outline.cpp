#include "host/scenario/compile/outline.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "host/scenario/compile/labels.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/tokens.h"
#include "model/limits.h"
#include "model/terrain.h"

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

/// A name that was meant to replace one in another file adds to it instead.
void warn_of_other_case(const Table& table, Report& report) {
  std::map<std::string, const Value*> seen;
  for (const Value& entry : table.entries()) {
    std::string lowered = entry.key;
    std::ranges::transform(lowered, lowered.begin(), lower_case);
    const Value& twin = *seen.try_emplace(lowered, &entry).first->second;
    if (twin.key_at.source == entry.key_at.source) continue;
    report.warn(locate(twin.key_at),
                fmt::format("'{}' and '{}' ({}:{}) are two names. Case matters", twin.key,
                            entry.key, entry.key_at.source->file, entry.key_at.line));
  }
}

void check_names(const Group& group, const Words& reserved, Report& report,
                 size_t most = limits::kNames, const std::set<std::string>& adverts = {}) {
  group.table->require_at_most(most);
  warn_of_other_case(*group.table, report);
  for (const Value& entry : group.table->entries()) {
    if (!is_word(entry.key) && !adverts.contains(entry.key)) {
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

void check_kind_names(const KindOutline& kind, const Outline& outline, Report& report) {
  const std::set<std::string>& adverts = outline.expansion.adverts.at(kind.name);
  const std::array<Group, 6> groups = {{{&outline.params, "a param"},
                                        {&kind.genes, "a gene"},
                                        {&kind.vars, "a var"},
                                        {&kind.derived, "a derived value"},
                                        {&kind.senses, "a sense"},
                                        {&kind.links, "a link"}}};
  for (size_t i = 1; i < groups.size(); ++i) {
    check_names(groups[i], reserved_names(), report, limits::kNames, adverts);
    for (size_t earlier = 0; earlier < i; ++earlier)
      check_apart(groups[i], groups[earlier], report);
  }
  const Group actions{&kind.actions, "an action"};
  const Group nodes{&kind.nodes, "a node"};
  check_names(actions, reserved_names(), report, limits::kActions, adverts);
  check_names(nodes, {}, report);
  check_apart(nodes, actions, report);
  check_names({&kind.goals, "a goal"}, {}, report, limits::kGoals);
}

void add_stored(const Outline& outline, const Table& table, bool are_genes,
                std::vector<Stored>& all, Report& report) {
  for (const Value& entry : table.entries()) {
    const Table keys(entry, report);
    Stored stored = {entry.key, &entry, all.empty() ? 0 : all.back().first + all.back().slots};
    stored.is_gene = are_genes;
    stored.list = list_under(outline.lists, keys, "label", report);
    if (!are_genes) stored.per = list_under(outline.lists, keys, "per", report);
    if (stored.per) stored.slots = static_cast<uint32_t>(outline.lists[*stored.per].labels.size());
    if (stored.first + stored.slots > limits::kSlots) {
      report.stop(locate(entry.key_at),
                  fmt::format("with each 'per' written out, '{}' has more than {} values",
                              table.path(), limits::kSlots));
    }
    all.push_back(stored);
  }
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
                   table.child("goals"),
                   table.child("links")};
  check_kind_names(kind, outline, report);
  for (uint32_t slot = 0; slot < kFirstGeneSlot; ++slot)
    kind.stored.push_back({kPlaceSlots[slot], nullptr, slot});
  add_stored(outline, kind.genes, true, kind.stored, report);
  add_stored(outline, kind.vars, false, kind.stored, report);
  kind.is_grid = table.find("grid") != nullptr;
  uint32_t parts = 0;
  for (const Value& sense : kind.senses.entries()) {
    kind.sensed.push_back(
        {parts, kinds_under(outline, Table(sense, report), "of", "the kind that it looks at",
                            static_cast<KindId>(outline.kinds.size()), report)});
    parts += std::max(static_cast<uint32_t>(kind.sensed.back().kinds.size()), 1U);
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
  check_names({&outline.events, "an event"}, {}, report);
  const Table trait_names = outline.top.child("traits");
  const Table list_names = outline.top.child("labels");
  check_names({&trait_names, "a trait"}, reserved_names(), report);
  check_apart({&trait_names, "a trait"}, kinds, report);
  check_names({&list_names, "a list of labels"}, reserved_names(), report);
}

}  // namespace

Outline outline_of(const Expansion& expansion, Report& report) {
  const Table top(expansion.document, report);
  const Table world = top.child("world");
  Outline outline{top,
                  top.child("params"),
                  top.child("curves"),
                  world,
                  world.child("vars"),
                  top.child("kinds"),
                  top.child("metrics"),
                  top.child("expect"),
                  top.child("events"),
                  expansion};
  check_top_names(outline, report);
  outline.lists = read_lists(top.child("labels"), report);
  // Last, so that a list of the scenario's own can have the same name.
  if (top.find("terrain") != nullptr)
    outline.lists.push_back({"biomes", {kBiomeNames.begin(), kBiomeNames.end()}});
  add_stored(outline, outline.world_vars, false, outline.world_stored, report);
  size_t total = 0;
  for (const Value& entry : outline.kind_names.entries()) {
    const KindOutline& kind = outline.kinds.emplace_back(outline_kind(entry, outline, report));
    total += kind.stored.back().first + kind.stored.back().slots;
    for (const Sensed& sense : kind.sensed) total += sense.kinds.size();
    if (total <= limits::kSlotsAndSenses) continue;
    report.stop(locate(entry.key_at),
                fmt::format("with each 'per' and trait written out, the kinds have more than {} "
                            "values and senses in all",
                            limits::kSlotsAndSenses));
  }
  return outline;
}

const Stored* stored_named(const std::vector<Stored>& stored, std::string_view name) {
  // Places come first, then genes and then vars. The last two are each in name order.
  const auto genes = std::ranges::find_if(stored, &Stored::entry);
  const auto vars = std::ranges::partition_point(genes, stored.end(), &Stored::is_gene);
  const auto place = std::ranges::find(stored.begin(), genes, name, &Stored::name);
  if (place != genes) return &*place;
  for (const auto& [first, last] : {std::pair(genes, vars), std::pair(vars, stored.end())}) {
    const auto found = std::ranges::lower_bound(first, last, name, {}, &Stored::name);
    if (found != last && found->name == name) return &*found;
  }
  return nullptr;
}

Words names_of(const std::vector<Stored>& stored) {
  Words names;
  for (const Stored& each : stored) names.push_back(each.name);
  return names;
}

std::vector<KindId> kinds_named(const Outline& outline, std::string_view name,
                                std::optional<KindId> own, const Value& text, size_t offset,
                                Report& report) {
  if (const auto kind = outline.kind_names.index_of(name)) return {*kind};
  const auto& traits = outline.expansion.traits;
  if (const auto trait = traits.find(std::string(name)); trait != traits.end()) {
    if (trait->second.empty())
      report.error(locate(text, offset), fmt::format("no kind has the trait '{}'", name));
    return trait->second;
  }
  if (name == "kin" && own) return {*own};
  Words known = outline.kind_names.keys();
  for (const auto& [trait, kinds] : traits) known.emplace_back(trait);
  report.error(locate(text, offset),
               fmt::format("unknown kind '{}'{}", name, suggestion(name, known)));
  return {};
}

std::vector<KindId> kinds_under(const Outline& outline, const Table& table, std::string_view key,
                                std::string_view meaning, std::optional<KindId> own,
                                Report& report) {
  const Value* name = table.find(key);
  if (name == nullptr) {
    report.error(table.location(), fmt::format("'{}' needs '{}': {}", table.path(), key, meaning));
    return {};
  }
  if (!expect(*name, Value::Type::Text, report)) return {};
  return kinds_named(outline, name->text, own, *name, 0, report);
}

}  // namespace droves::loader
