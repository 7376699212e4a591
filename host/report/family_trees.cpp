#include "host/report/family_trees.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "host/report/tree_drawing.h"
#include "host/report/verdicts.h"
#include "host/scenario/topological_sort.h"

namespace droves::report {
namespace {

constexpr size_t kMostClades = 20;
constexpr size_t kTraitsInTable = 5;
constexpr size_t kTraitsInLabel = 2;

/// A gene, or a value that is derived from DNA, among the survivors of each clade.
struct CladeTrait {
  std::string name;
  std::vector<double> sums;
  std::vector<double> counts;
  double squares = 0;

  std::string mean_text(size_t clade) const {
    return counts[clade] == 0 ? "-" : fmt::format("{:.3g}", sums[clade] / counts[clade]);
  }

  /// The share of its variance that is between the clades.
  double distinctness() const {
    double sum = 0;
    double count = 0;
    double between = 0;
    for (size_t i = 0; i < sums.size(); ++i) {
      sum += sums[i];
      count += counts[i];
      if (counts[i] != 0) between += sums[i] * sums[i] / counts[i];
    }
    const double level = count == 0 ? 0 : sum * sum / count;
    return squares - level > 1e-9 * squares ? (between - level) / (squares - level) : 0;
  }
};

/// Each column is a trait of the kind's agents, by ascending id.
std::vector<std::pair<std::string, std::vector<float>>> trait_columns(const Simulation& simulation,
                                                                      KindId id,
                                                                      const Population& agents) {
  const Kind& kind = simulation.model().kinds[id];
  std::vector<std::pair<std::string, std::vector<float>>> columns;
  for (uint32_t i = 0; i < kind.slots.size(); ++i) {
    if (kind.slots[i].role != Slot::Role::Gene) continue;
    std::vector<float> values;
    values.reserve(agents.ids.size());
    for (const uint32_t bits : agents.columns[i]) values.push_back(from_bits(bits));
    columns.emplace_back(kind.slots[i].name, std::move(values));
  }
  for (const Derived& derived : kind.derived) {
    if (!derived.list &&
        !loader::indices_read(simulation.model().exprs, {derived.expr}, Form::Dna).empty())
      columns.emplace_back(derived.name, simulation.frame(id, {&derived.expr, 1}).columns.front());
  }
  return columns;
}

/// Those that tell the clades apart best come first. Those that do not vary are left out.
std::vector<CladeTrait> clade_traits(const FamilyTree& tree, const FamilyTree::Clades& clades,
                                     const Simulation& simulation, const WorldState& state) {
  std::map<std::string, CladeTrait> by_name;
  const std::vector<double> zeros(clades.largest.size());
  for (const KindId kind : tree.kinds()) {
    std::vector<std::optional<size_t>> clade_by_row;
    for (const uint64_t id : state.kinds[kind].ids)
      clade_by_row.push_back(tree.clade_of(clades, kind, id));
    for (const auto& [name, values] : trait_columns(simulation, kind, state.kinds[kind])) {
      CladeTrait& trait = by_name.try_emplace(name, CladeTrait{name, zeros, zeros}).first->second;
      for (size_t row = 0; row < values.size(); ++row) {
        const std::optional<size_t> clade = clade_by_row[row];
        if (!clade) continue;
        trait.sums[*clade] += values[row];
        trait.counts[*clade] += 1;
        trait.squares += static_cast<double>(values[row]) * values[row];
      }
    }
  }
  std::vector<CladeTrait> traits;
  for (auto& [name, trait] : by_name) {
    if (trait.distinctness() > 0) traits.push_back(std::move(trait));
  }
  std::ranges::stable_sort(traits, std::greater(), &CladeTrait::distinctness);
  traits.resize(std::min(traits.size(), kTraitsInTable));
  return traits;
}

std::string clade_name(size_t index) { return {static_cast<char>('A' + index)}; }

/// From the clade's first agent on.
TreeLane clade_lane(const FamilyTree::Clade& clade, std::span<const uint32_t> times) {
  TreeLane lane = {clade.parent, {}, {}};
  for (size_t i = 0; i < times.size(); ++i) {
    if (times[i] < clade.since) continue;
    if (lane.times.empty() && times[i] != clade.since) {
      lane.times.push_back(clade.since);
      lane.sizes.push_back(1);
    }
    lane.times.push_back(times[i]);
    lane.sizes.push_back(clade.sizes[i]);
  }
  return lane;
}

/// It ends where the last of them does.
void add_grey_lane(std::vector<TreeLane>& lanes, std::vector<uint32_t> times,
                   std::vector<uint64_t> sizes, const char* label) {
  if (std::ranges::max(sizes) == 0) return;
  while (sizes.back() == 0 && sizes[sizes.size() - 2] == 0) sizes.pop_back();
  times.resize(sizes.size());
  const uint64_t alive = sizes.back();
  lanes.push_back({.parent = {},
                   .times = std::move(times),
                   .sizes = std::move(sizes),
                   .label = label,
                   .note = alive == 0 ? "" : fmt::format("{} alive", alive),
                   .is_faint = alive == 0,
                   .is_grey = true});
}

void add_clades(Page& page, const std::string& species, const FamilyTree& tree,
                const Simulation& simulation, const WorldState& state) {
  const FamilyTree::Clades clades = tree.clades(kMostClades, state.clock.tick);
  const std::vector<CladeTrait> traits = clade_traits(tree, clades, simulation, state);
  std::vector<TreeLane> lanes;
  TextTable table = {{"clade", "first agent", "branches from", "at tick", "alive"}};
  for (const CladeTrait& trait : traits) table[0].push_back("mean " + trait.name);
  for (size_t i = 0; i < clades.largest.size(); ++i) {
    const FamilyTree::Clade& clade = clades.largest[i];
    TreeLane& lane = lanes.emplace_back(clade_lane(clade, clades.times));
    lane.label = clade_name(i);
    lane.note = fmt::format("{} alive", clade.sizes.back());
    table.push_back({lane.label,
                     fmt::format("{} {}", simulation.model().kinds[clade.kind].name, clade.id),
                     clade.parent ? clade_name(*clade.parent) : "",
                     clade.since == tree.first_time() ? "" : std::to_string(clade.since - 1),
                     std::to_string(clade.sizes.back())});
    for (size_t t = 0; t < traits.size(); ++t) {
      table.back().push_back(traits[t].mean_text(i));
      if (t < kTraitsInLabel)
        lane.note += fmt::format(", {} {}", traits[t].name, table.back().back());
    }
  }
  add_grey_lane(lanes, clades.times, clades.others, "Other lines");
  add_grey_lane(lanes, clades.times, clades.extinct, "Lines that died out");
  page.section(
      "Family tree of " + species,
      fmt::format("{} lived. Each band is a clade: one agent and its descendants by first parent, "
                  "as thick as their number. A thin line shows where it branched off. The clades "
                  "with the most survivors are drawn, and smaller branches count in the band that "
                  "they came from.",
                  counted(tree.agents(), "agent")));
  page.drawing(tree_svg(lanes, tree.first_time(), state.clock.tick));
  if (table.size() > 1) page.table(table, "<<<" + std::string(table[0].size() - 3, '>'));
}

void add_members(Page& page, const std::string& species, const FamilyTree& tree, const Model& model,
                 uint32_t now) {
  std::vector<TreeLane> lanes;
  for (const auto& [birth, parent, death] : tree.members()) {
    std::string note;
    if (birth.mate != 0) note = fmt::format("of {} and {}", birth.parent_id, birth.mate - 1);
    if (death && death->death <= model.causes.size())
      note += fmt::format("{}died: {}", note.empty() ? "" : ", ", model.causes[death->death - 1]);
    lanes.push_back({parent,
                     {birth.time, death ? death->time : now},
                     {1, 1},
                     fmt::format("{} {}", model.kinds[birth.kind].name, birth.id),
                     note,
                     death.has_value()});
  }
  page.section("Family tree of " + species,
               fmt::format("{} lived. Each bar is a life, and a thin line leads up to its first "
                           "parent. The dead are paler.",
                           counted(tree.agents(), "agent")));
  page.drawing(tree_svg(lanes, tree.first_time(), now));
}

}  // namespace

void add_family_trees(Page& page, std::span<const FamilyTree> trees, const Simulation& simulation) {
  const Model& model = simulation.model();
  const WorldState state = simulation.state();
  for (const FamilyTree& tree : trees) {
    std::vector<std::string> names;
    for (const KindId kind : tree.kinds()) names.push_back(model.kinds[kind].name);
    if (!tree.members().empty()) {
      add_members(page, listed(names), tree, model, state.clock.tick);
    } else if (tree.agents() != 0) {
      add_clades(page, listed(names), tree, simulation, state);
    }
  }
  if (!trees.empty()) return;
  page.section("Family tree");
  page.paragraph("No kind in this scenario has descendants of its own kind, so there is no tree.");
}

}  // namespace droves::report
