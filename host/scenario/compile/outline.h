// Every name that a scenario declares. It is gathered first, since any expression may use any name.
// A table's entries are in name order, so a place in one is also an index into the model.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/scenario/compile/table.h"
#include "host/scenario/compile/traits.h"
#include "model/model.h"

namespace droves::loader {

/// A kind that is misspelt, or not settled yet. Reading from it fails without a further report.
inline constexpr KindId kUnknownKind = 0xffffffffU;

/// Where a gene or a var is kept. One with a `per` has a slot for each label.
struct Stored {
  std::string_view name;
  const Value* entry = nullptr;  ///< Null for x, y and heading.
  uint32_t first = 0;
  uint32_t slots = 1;
  ListId per = {};
  ListId list = {};  ///< Of its `label`.
  bool is_gene = false;
};

/// A sense has a part in the model for each kind that it looks at.
struct Sensed {
  uint32_t first = 0;
  std::vector<KindId> kinds;  ///< Empty if they are not known.
};

struct KindOutline {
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
  std::vector<Stored> stored = {};
  std::vector<Sensed> sensed = {};
  bool is_grid = false;
};

struct Outline {
  Table top;
  Table params;
  Table curves;
  Table world;
  Table world_vars;
  Table kind_names;
  Table metrics;
  Table expectations;
  Table events;
  const Expansion& expansion;
  std::vector<LabelList> lists = {};
  std::vector<Stored> world_stored = {};
  std::vector<KindOutline> kinds = {};
};

/// Reports names that are malformed, reserved, too many or in each other's way.
Outline outline_of(const Expansion& expansion, Report& report);

/// Null if there is none of this name.
const Stored* stored_named(const std::vector<Stored>& stored, std::string_view name);
Words names_of(const std::vector<Stored>& stored);
inline constexpr uint32_t kFirstGeneSlot = kHeading + 1;

/// The kind of this name, those with this trait or, for "kin", `own`. Otherwise reports the name,
/// which is at `offset` in `text`.
std::vector<KindId> kinds_named(const Outline& outline, std::string_view name,
                                std::optional<KindId> own, const Value& text, size_t offset,
                                Report& report);
/// The same for the table's key, which it must have. `meaning` says what that is.
std::vector<KindId> kinds_under(const Outline& outline, const Table& table, std::string_view key,
                                std::string_view meaning, std::optional<KindId> own,
                                Report& report);

}  // namespace droves::loader
