#include "host/scenario/compile/symbols.h"

#include <array>
#include <utility>

#include "host/scenario/compile/arrays.h"
#include "host/scenario/compile/expressions.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/tokens.h"
#include "model/limits.h"
#include "model/terrain.h"

namespace droves::loader {
namespace {

constexpr std::array<std::string_view, kFirstGeneSlot> kPositionSlots = {"x", "y", "heading"};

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
void warn_of_other_case(const Table& table, Diagnostics& diagnostics) {
  std::map<std::string, const Value*> seen;
  for (const Value& entry : table.entries()) {
    std::string lowered = entry.key;
    std::ranges::transform(lowered, lowered.begin(), lower_case);
    const Value& twin = *seen.try_emplace(lowered, &entry).first->second;
    if (twin.key_at.source == entry.key_at.source) continue;
    diagnostics.warn(locate(twin.key_at), "'{}' and '{}' ({}:{}) are two names. Case matters",
                     twin.key, entry.key, entry.key_at.source->file, entry.key_at.line);
  }
}

void check_names(const Group& group, const Words& reserved, Diagnostics& diagnostics,
                 size_t most = limits::kNames, const std::set<std::string>& adverts = {}) {
  group.table->require_at_most(most);
  warn_of_other_case(*group.table, diagnostics);
  for (const Value& entry : group.table->entries()) {
    if (!is_word(entry.key) && !adverts.contains(entry.key)) {
      diagnostics.error(locate(entry.key_at),
                        "'{}' cannot name {}: use the letters a to z, digits and '_', and "
                        "do not start with a digit",
                        entry.key, group.what);
    } else if (contains(reserved, entry.key)) {
      diagnostics.error(locate(entry.key_at), "'{}' is reserved, and cannot name {}", entry.key,
                        group.what);
    }
  }
}

void check_apart(const Group& group, const Group& earlier, Diagnostics& diagnostics) {
  for (const Value& entry : group.table->entries()) {
    const Value* twin = earlier.table->find(entry.key);
    if (twin == nullptr) continue;
    const Location first = locate(twin->key_at);
    diagnostics.error(locate(entry.key_at), "'{}' cannot name {}: it already names {} ({}:{})",
                      entry.key, group.what, earlier.what, first.file, first.line);
  }
}

void check_kind_names(const KindSymbols& kind, const SymbolTable& symbols,
                      Diagnostics& diagnostics) {
  const std::set<std::string>& adverts = symbols.expansion.adverts.at(kind.name);
  const std::array<Group, 6> groups = {{{&symbols.params, "a param"},
                                        {&kind.genes, "a gene"},
                                        {&kind.vars, "a var"},
                                        {&kind.derived, "a derived value"},
                                        {&kind.senses, "a sense"},
                                        {&kind.links, "a link"}}};
  for (size_t i = 1; i < groups.size(); ++i) {
    check_names(groups[i], reserved_names(), diagnostics, limits::kNames, adverts);
    for (size_t earlier = 0; earlier < i; ++earlier)
      check_apart(groups[i], groups[earlier], diagnostics);
  }
  const Group actions{&kind.actions, "an action"};
  const Group nodes{&kind.nodes, "a node"};
  check_names(actions, reserved_names(), diagnostics, limits::kActions, adverts);
  check_names(nodes, {}, diagnostics);
  check_apart(nodes, actions, diagnostics);
  check_names({&kind.goals, "a goal"}, {}, diagnostics, limits::kGoals);
}

void add_var_symbols(const SymbolTable& symbols, const Table& table, bool are_genes,
                     std::vector<VarSymbol>& all, Diagnostics& diagnostics) {
  for (const Value& entry : table.entries()) {
    const Table keys(entry, diagnostics);
    VarSymbol var = {entry.key, &entry, all.empty() ? 0 : all.back().first + all.back().slots};
    var.is_gene = are_genes;
    var.list = list_under(symbols.lists, keys, "label", diagnostics);
    var.per = axes_under(symbols.lists, keys, diagnostics);
    var.slots = element_count(symbols, var.per);
    if (var.first + var.slots > limits::kSlots) {
      diagnostics.stop(locate(entry.key_at),
                       "with each 'per' written out, '{}' has more than {} values", table.path(),
                       limits::kSlots);
    }
    all.push_back(var);
  }
}

KindSymbols collect_kind_symbols(const Value& entry, const SymbolTable& symbols,
                                 Diagnostics& diagnostics) {
  const Table table(entry, diagnostics);
  KindSymbols kind{entry.key,
                   table,
                   table.child("genes"),
                   table.child("vars"),
                   table.child("derived"),
                   table.child("senses"),
                   table.child("actions"),
                   table.child("nodes"),
                   table.child("goals"),
                   table.child("links")};
  check_kind_names(kind, symbols, diagnostics);
  for (uint32_t slot = 0; slot < kFirstGeneSlot; ++slot)
    kind.variables.push_back({kPositionSlots[slot], nullptr, slot});
  add_var_symbols(symbols, kind.genes, true, kind.variables, diagnostics);
  add_var_symbols(symbols, kind.vars, false, kind.variables, diagnostics);
  kind.is_grid = table.has("grid");
  uint32_t parts = 0;
  for (const Value& sense : kind.senses.entries()) {
    kind.sensed.push_back(
        {parts, kinds_under(symbols, Table(sense, diagnostics), "of", "the kind that it looks at",
                            static_cast<KindId>(symbols.kinds.size()), diagnostics)});
    parts += std::max(static_cast<uint32_t>(kind.sensed.back().kinds.size()), 1U);
  }
  return kind;
}

void check_top_names(const SymbolTable& symbols, Diagnostics& diagnostics) {
  const Group params{&symbols.params, "a param"};
  const Group kinds{&symbols.kind_names, "a kind"};
  const Group world_vars{&symbols.world_vars, "a world var"};
  const Group metrics{&symbols.metrics, "a metric"};
  const Group curves{&symbols.curves, "a curve"};
  const Group functions{&symbols.functions, "a function"};
  for (const Group& group : {params, world_vars, curves, functions}) {
    check_names(group, reserved_names(), diagnostics);
  }
  check_apart(functions, curves, diagnostics);
  check_names(kinds, reserved_names(), diagnostics, limits::kKinds);
  check_apart(world_vars, params, diagnostics);
  // A metric is a column beside the clock's and the kinds'.
  check_names(metrics, {"tick", "day"}, diagnostics);
  check_apart(metrics, kinds, diagnostics);
  check_names({&symbols.expectations, "an expectation"}, {}, diagnostics);
  check_names({&symbols.events, "an event"}, {}, diagnostics);
  const Table trait_names = symbols.top.child("traits");
  const Table list_names = symbols.top.child("labels");
  check_names({&trait_names, "a trait"}, reserved_names(), diagnostics);
  check_apart({&trait_names, "a trait"}, kinds, diagnostics);
  check_names({&list_names, "a list of labels"}, reserved_names(), diagnostics);
}

}  // namespace

SymbolTable collect_symbols(const Expansion& expansion, Diagnostics& diagnostics) {
  const Table top(expansion.document, diagnostics);
  const Table world = top.child("world");
  SymbolTable symbols{top,
                      top.child("params"),
                      top.child("curves"),
                      top.child("functions"),
                      world,
                      world.child("vars"),
                      top.child("kinds"),
                      top.child("metrics"),
                      top.child("expect"),
                      top.child("events"),
                      expansion};
  check_top_names(symbols, diagnostics);
  symbols.lists = read_lists(top.child("labels"), diagnostics);
  // Last, so that a list of the scenario's own can have the same name.
  if (top.has("terrain"))
    symbols.lists.push_back({"biomes", {kBiomeNames.begin(), kBiomeNames.end()}});
  add_var_symbols(symbols, symbols.world_vars, false, symbols.world_variables, diagnostics);
  size_t total = 0;
  for (const Value& entry : symbols.kind_names.entries()) {
    const KindSymbols& kind =
        symbols.kinds.emplace_back(collect_kind_symbols(entry, symbols, diagnostics));
    total += kind.variables.back().first + kind.variables.back().slots;
    for (const SenseParts& sense : kind.sensed) total += sense.kinds.size();
    if (total <= limits::kSlotsAndSenses) continue;
    diagnostics.stop(locate(entry.key_at),
                     "with each 'per' and trait written out, the kinds have more than {} "
                     "values and senses in all",
                     limits::kSlotsAndSenses);
  }
  return symbols;
}

const VarSymbol* find_var(const std::vector<VarSymbol>& variables, std::string_view name) {
  // x, y and heading come first, then genes and then vars. The last two are each in name order.
  const auto genes = std::ranges::find_if(variables, &VarSymbol::entry);
  const auto vars = std::ranges::partition_point(genes, variables.end(), &VarSymbol::is_gene);
  const auto coordinate = std::ranges::find(variables.begin(), genes, name, &VarSymbol::name);
  if (coordinate != genes) return &*coordinate;
  for (const auto& [first, last] : {std::pair(genes, vars), std::pair(vars, variables.end())}) {
    const auto found = std::ranges::lower_bound(first, last, name, {}, &VarSymbol::name);
    if (found != last && found->name == name) return &*found;
  }
  return nullptr;
}

std::vector<KindId> kinds_named(const SymbolTable& symbols, std::string_view name,
                                std::optional<KindId> own, const Value& text, size_t offset,
                                Diagnostics& diagnostics) {
  if (const auto kind = symbols.kind_names.index_of(name)) return {*kind};
  const auto& traits = symbols.expansion.traits;
  if (const auto trait = traits.find(std::string(name)); trait != traits.end()) {
    if (trait->second.empty())
      diagnostics.error(locate(text, offset), "no kind has the trait '{}'", name);
    return trait->second;
  }
  if (name == "kin" && own) return {*own};
  Words known = symbols.kind_names.keys();
  for (const auto& [trait, kinds] : traits) known.emplace_back(trait);
  diagnostics.error(locate(text, offset), "unknown kind '{}'{}", name, suggestion(name, known));
  return {};
}

std::vector<KindId> kinds_under(const SymbolTable& symbols, const Table& table,
                                std::string_view key, std::string_view meaning,
                                std::optional<KindId> own, Diagnostics& diagnostics) {
  if (!table.has(key))
    diagnostics.error(table.location(), "'{}' needs '{}': {}", table.path(), key, meaning);
  const Value* name = table.find(key, Value::Type::Text);
  if (name == nullptr) return {};
  return kinds_named(symbols, name->text, own, *name, 0, diagnostics);
}

}  // namespace droves::loader
