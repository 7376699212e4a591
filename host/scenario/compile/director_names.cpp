// Declares the vars and metrics that a director adds to a scenario.
#include <fmt/format.h>

#include <array>

#include "host/scenario/compile/compile.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/tokens.h"

namespace droves::loader {
namespace {

constexpr std::array kSubjectVars = {"value", "low", "high", "days", "trend", "push", "strain"};
constexpr std::array kWorldVars = {"days_judged", "days_inside", "days_stuck"};

class DirectorDeclarations {
 public:
  DirectorDeclarations(const Value& director, Diagnostics& diagnostics)
      : director_(director), diagnostics_(diagnostics) {}

  void add_var(Value& owner, std::string_view suffix) const { add(owner, "vars", suffix, {}); }

  /// In `formula`, {0} is the director's name.
  void add_metric(Value& document, std::string_view suffix, std::string_view formula) const {
    add(document, "metrics", suffix,
        {.type = Value::Type::Text, .text = fmt::format(fmt::runtime(formula), director_.key)});
  }

  /// Made if it is absent.
  Value& table_in(Value& parent, const std::string& key) const {
    if (find(parent, key) == nullptr) insert(parent, placed({}, parent, key));
    return *find(parent, key);
  }

 private:
  Value placed(Value value, const Value& parent, const std::string& key) const {
    value.at = value.key_at = director_.key_at;
    value.key = key;
    value.path = parent.path.empty() ? key : parent.path + "." + key;
    return value;
  }

  // What is not a table is reported by `collect_symbols`.
  void add(Value& owner, const std::string& group, std::string_view suffix, Value value) const {
    if (!is_table(&owner)) return;
    Value& table = table_in(owner, group);
    if (table.type != Value::Type::Table) return;
    const std::string key = fmt::format("{}_{}", director_.key, suffix);
    if (const Value* taken = find(table, key)) {
      return diagnostics_.error(locate(taken->key_at),
                                "director '{}' needs the name '{}' for itself", director_.key, key);
    }
    insert(table, placed(std::move(value), table, key));
  }

  const Value& director_;
  Diagnostics& diagnostics_;
};

/// A `for` that names nobody is reported when the director is compiled.
std::vector<Value*> kinds_for(Expansion& expansion, const Value& name) {
  Value* kinds = find(expansion.document, "kinds");
  if (kinds == nullptr || kinds->type != Value::Type::Table) return {};
  if (Value* kind = find(*kinds, name.text)) return {kind};
  std::vector<Value*> members;
  if (const auto trait = expansion.traits.find(name.text); trait != expansion.traits.end()) {
    for (const KindId id : trait->second) members.push_back(&kinds->items[id]);
  }
  return members;
}

void declare(Expansion& expansion, const Value& director, Diagnostics& diagnostics) {
  const DirectorDeclarations declarations(director, diagnostics);
  Value& document = expansion.document;
  declarations.add_metric(
      document, "inside",
      "if(world.{0}_days_judged, world.{0}_days_inside / world.{0}_days_judged, 1)");
  declarations.add_metric(document, "stuck", "world.{0}_days_stuck");
  const Value* name = find(director, "for");
  if (name == nullptr) {
    for (const char* column : {"value", "low", "high"})
      declarations.add_metric(document, column, std::string("world.{0}_") + column);
  }
  Value& world = declarations.table_in(document, "world");
  for (const char* suffix : kWorldVars) declarations.add_var(world, suffix);
  for (Value* subject : name != nullptr ? kinds_for(expansion, *name) : std::vector{&world}) {
    for (const char* suffix : kSubjectVars) declarations.add_var(*subject, suffix);
  }
}

}  // namespace

void declare_directors(Expansion& expansion, Diagnostics& diagnostics) {
  const Value* found = find(expansion.document, "director");
  if (found == nullptr) return;
  const Value all = *found;  // The document is about to change.
  const Table table(all, diagnostics);
  if (table.entries().size() > limits::kDirectors) {
    diagnostics.stop(table.location(), "there are {} directors; the limit is {}",
                     table.entries().size(), limits::kDirectors);
  }
  for (const Value& director : table.entries()) {
    if (director.type != Value::Type::Table) {
      diagnostics.stop(locate(director.key_at),
                       "a director needs a name: put its keys under [director.NAME]");
    } else if (!is_word(director.key)) {
      diagnostics.error(locate(director.key_at),
                        "'{}' cannot name a director: use the letters a to z, digits and "
                        "'_', and do not start with a digit",
                        director.key);
    } else {
      declare(expansion, director, diagnostics);
    }
  }
}

}  // namespace droves::loader
