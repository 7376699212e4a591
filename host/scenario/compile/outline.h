// Every name that a scenario declares. It is gathered first, since any expression may use any name.
// A table's entries are in name order, so a place in one is also an index into the model.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/scenario/compile/table.h"
#include "model/model.h"

namespace droves::loader {

/// A kind that is misspelt, or not settled yet. Reading from it fails without a further report.
inline constexpr KindId kUnknownKind = 0xffffffffU;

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
  std::vector<KindId> sensed = {};  ///< What each sense looks at.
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
  std::vector<KindOutline> kinds = {};
};

/// Reports names that are malformed, reserved, too many or in each other's way.
Outline outline_of(const Value& document, Report& report);

/// The slot of x, y, heading, a gene or a var.
std::optional<uint32_t> slot_named(const KindOutline& kind, std::string_view name);
uint32_t first_var_slot(const KindOutline& kind);
inline constexpr uint32_t kFirstGeneSlot = kHeading + 1;
Words slot_names(const KindOutline& kind);

}  // namespace droves::loader
