// The symbol table: every name that a scenario declares. It is collected first, since any
// expression may use any name. A table's entries are in name order, so an index into one also
// indexes the model.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/scenario/compile/table.h"
#include "host/scenario/diagnostics.h"
#include "host/scenario/text/document.h"
#include "model/model.h"

namespace droves::loader {

struct Expansion {
  /// Each kind is merged over its traits. An advert becomes an action and a sense, both named
  /// "KIND.ADVERT", of each kind that it is for. Every value keeps its path and its source
  /// position.
  Value document;
  std::map<std::string, std::vector<KindId>> traits = {};     ///< The kinds that have each.
  std::map<std::string, std::set<std::string>> adverts = {};  ///< Those for each kind.
};

Expansion expand(const Value& document, Diagnostics& diagnostics);

/// A kind that is misspelt, or not resolved yet. Reading from it fails without a further error.
inline constexpr KindId kUnknownKind = 0xffffffffU;

/// The lists of a `per`: none for a plain number, one for a vector, and two for a table.
using Axes = std::vector<uint32_t>;
inline constexpr size_t kMostAxes = 2;

/// Where a gene or a var is kept. One with a `per` has a slot for each element.
struct VarSymbol {
  std::string_view name;
  const Value* entry = nullptr;  ///< Null for x, y and heading.
  uint32_t first = 0;
  uint32_t slots = 1;
  Axes per = {};
  ListId list = {};  ///< Of its `label`.
  bool is_gene = false;
};

/// A sense has a part in the model for each kind that it looks at.
struct SenseParts {
  uint32_t first = 0;
  std::vector<KindId> kinds;  ///< Empty if they are not known.
};

struct KindSymbols {
  std::string name;
  Table table;
  Table genes;
  Table vars;
  Table derived;
  Table senses;
  Table actions;
  Table nodes;
  Table goals;
  Table links;
  std::vector<VarSymbol> variables = {};
  std::vector<SenseParts> sensed = {};
  bool is_grid = false;
};

struct SymbolTable {
  Table top;
  Table params;
  Table curves;
  Table functions;
  Table world;
  Table world_vars;
  Table kind_names;
  Table metrics;
  Table expectations;
  Table events;
  const Expansion& expansion;
  std::vector<LabelList> lists = {};
  std::vector<VarSymbol> world_variables = {};
  std::vector<KindSymbols> kinds = {};

  /// With no kind, the world's.
  const std::vector<VarSymbol>& variables_of(std::optional<KindId> kind) const {
    return kind ? kinds[*kind].variables : world_variables;
  }
};

/// Reports names that are malformed, reserved, too many or in each other's way.
SymbolTable collect_symbols(const Expansion& expansion, Diagnostics& diagnostics);

/// Null if there is none of this name.
const VarSymbol* find_var(const std::vector<VarSymbol>& variables, std::string_view name);
inline constexpr uint32_t kFirstGeneSlot = kHeading + 1;

/// The kind of this name, those with this trait or, for "kin", `own`. Otherwise reports the name,
/// which is at `offset` in `text`.
std::vector<KindId> kinds_named(const SymbolTable& symbols, std::string_view name,
                                std::optional<KindId> own, const Value& text, size_t offset,
                                Diagnostics& diagnostics);
/// The same for the table's key, which is required. `meaning` describes the key in the error.
std::vector<KindId> kinds_under(const SymbolTable& symbols, const Table& table,
                                std::string_view key, std::string_view meaning,
                                std::optional<KindId> own, Diagnostics& diagnostics);

}  // namespace droves::loader
