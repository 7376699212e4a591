#include "host/inspect/lineage.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

#include "host/format/text.h"
#include "host/sim/tables.h"
#include "model/float_mode.h"

namespace droves {
namespace {

constexpr auto kLineageColumns = std::to_array<std::string_view>(
    {"tick", "day", "event", "kind", "id", "parent_kind", "parent", "second_parent_kind",
     "second_parent", "generation", "age", "cause", "x", "y"});

}  // namespace

Lineage::Lineage(Simulation& simulation, RowSink sink)
    : simulation_(simulation),
      model_(simulation.model()),
      sink_(std::move(sink)),
      clock_(simulation.clock()) {
  std::set<std::string> names;
  for (const Kind& kind : model_.kinds) {
    if (kind.grid) continue;
    has_dna_ = has_dna_ || !kind.dna.start.empty();
    for (const Slot& slot : kind.slots) {
      if (slot.role == Slot::Role::Gene) names.insert(slot.name);
    }
  }
  genes_.assign(names.begin(), names.end());
  for (const Kind& kind : model_.kinds) add_kind(kind);
  simulation_.take_events();
  simulation_.engine().take_births();
}

void Lineage::add_kind(const Kind& kind) {
  const std::vector<Field> all = fields_of(model_, kind);
  KindColumns& own =
      kinds_.emplace_back(KindColumns{csv_text(kind.name), birth_fields(kind, all), {}});
  for (const size_t index : own.indices) own.fields.push_back(all[index]);
  own.generation = field_for(own.fields, Field::Role::Generation);
  own.dna = field_for(own.fields, Field::Role::Dna);
  for (uint32_t i = 0; i < kind.slots.size() && !kind.grid; ++i) {
    const Slot& slot = kind.slots[i];
    if (slot.role != Slot::Role::Gene) continue;
    const size_t low = field_for(own.fields, Field::Role::SlotLow, i);
    own.genes.push_back(
        {static_cast<size_t>(std::ranges::lower_bound(genes_, slot.name) - genes_.begin()),
         slot.list, field_for(own.fields, Field::Role::Slot, i),
         low < own.fields.size() ? std::optional(low) : std::nullopt});
  }
  std::ranges::sort(own.genes, {}, &KindColumns::Gene::column);
}

std::string Lineage::header() const {
  std::string line;
  for (const std::string_view name : kLineageColumns) line.append(name).push_back(',');
  for (const std::string& gene : genes_) {
    const bool clashes = gene == "dna" || std::ranges::count(kLineageColumns, gene) != 0;
    line += csv_text(clashes ? "genes." + gene : gene) + ",";
  }
  if (has_dna_) line += "dna,";
  line.back() = '\n';
  return line;
}

void Lineage::write_living() {
  const WorldState state = simulation_.state();
  const FloatMode mode;
  for (KindId kind = 0; kind < kinds_.size(); ++kind) {
    if (model_.kinds[kind].grid) continue;
    const Population& agents = state.kinds[kind];
    const std::vector<uint32_t>& ages =
        agents.columns[field_for(fields_of(model_, model_.kinds[kind]), Field::Role::Age)];
    BirthRecord agent = {.tick = clock_.tick, .kind = kind};
    for (size_t row = 0; row < agents.ids.size(); ++row) {
      agent.id = agents.ids[row];
      agent.values.clear();
      for (const size_t field : kinds_[kind].indices)
        agent.values.push_back(agents.columns[field][row]);
      write_birth(clock_.tick == 0 ? "founder" : "alive", agent, std::to_string(ages[row]),
                  clock_.tick);
    }
  }
}

void Lineage::write_tick(std::span<const AgentEvent> events) {
  const FloatMode mode;
  for (const BirthRecord& birth : simulation_.engine().take_births())
    write_birth("birth", birth, "0", birth.tick + 1);
  for (const AgentEvent& event : events) {
    if (event.type == AgentEvent::Type::Died) write_death(event);
  }
  clock_ = simulation_.clock();
}

void Lineage::write_birth(std::string_view event, const BirthRecord& birth, std::string_view age,
                          uint32_t time) {
  const KindColumns& own = kinds_[birth.kind];
  const bool has_parent = birth.parent_kind != kNoKind;
  line_.clear();
  fmt::format_to(
      std::back_inserter(line_), "{},{},{},{},{},{},{},{},{},{},{},,{},{}", birth.tick, clock_.day,
      event, own.name, birth.id, has_parent ? kinds_[birth.parent_kind].name : "",
      has_parent ? std::to_string(birth.parent_id) : "", birth.has_mate ? own.name : "",
      birth.mate != 0 ? std::to_string(birth.mate - 1) : "", birth.values[own.generation], age,
      number_text(from_bits(birth.values[kX])), number_text(from_bits(birth.values[kY])));
  add_heredity(birth);
  line_ += '\n';
  sink_(line_, {birth.id, birth.parent_id, birth.mate, birth.kind, birth.parent_kind, time});
}

void Lineage::add_heredity(const BirthRecord& birth) {
  const KindColumns& own = kinds_[birth.kind];
  size_t cells = 0;
  for (const auto& [column, list, high, low] : own.genes) {
    line_.append(column + 1 - cells, ',');
    cells = column + 1;
    line_ += value_cell(model_, list,
                        {from_bits(birth.values[high]), low ? from_bits(birth.values[*low]) : 0});
  }
  line_.append(genes_.size() - cells + (has_dna_ ? 1 : 0), ',');
  const Kind& kind = model_.kinds[birth.kind];
  const size_t end = line_.size() + kind.dna.start.size();
  for (size_t word = own.dna; line_.size() < end; ++word)
    line_ += field_text(kind, own.fields[word], birth.values[word]);
  line_.resize(end);
}

void Lineage::write_death(const AgentEvent& death) {
  line_.clear();
  fmt::format_to(
      std::back_inserter(line_), "{},{},death,{},{},,,,,{},{},{},{},{}", death.tick, clock_.day,
      kinds_[death.kind].name, death.id, death.generation, death.age,
      csv_text(death.which < model_.causes.size() ? model_.causes[death.which] : "killed"),
      number_text(death.x), number_text(death.y));
  line_.append(genes_.size() + (has_dna_ ? 1 : 0), ',').push_back('\n');
  sink_(line_,
        {.id = death.id, .kind = death.kind, .time = death.tick + 1, .death = death.which + 1});
}

}  // namespace droves
