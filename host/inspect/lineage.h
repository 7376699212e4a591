// A run's lineage: a row of CSV for every birth and death, given as the run goes.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/sim/simulation.h"

namespace droves {

/// As much of a row as a family tree needs. It has no padding, so it can be stored as its bytes.
struct Kinship {
  uint64_t id = 0;
  uint64_t parent_id = 0;
  Reference mate = 0;
  KindId kind = 0;
  KindId parent_kind = kNoKind;
  uint32_t time = 0;   ///< The number of ticks that are complete once it has happened.
  uint32_t death = 0;  ///< Its cause plus 1, or 0 for any other row.
};

/// What a simulation must watch, from before its first tick, to have a `Lineage`.
inline constexpr Watched kLineageEvents = {event_bit(AgentEvent::Type::Died), true};

/// It leaves out the cells of grids, and keeps nothing from one tick to the next.
class Lineage {
 public:
  using RowSink = std::function<void(std::string_view line, const Kinship&)>;

  /// It begins with the simulation's next tick.
  Lineage(Simulation& simulation, RowSink sink);

  std::string header() const;
  /// A row for each agent that is alive now.
  void write_living();
  /// After every tick, with its events: its births in the order that they happened, and then its
  /// deaths.
  void write_tick(std::span<const AgentEvent> events);

 private:
  /// Where a kind's values are among its `birth_fields`.
  struct KindColumns {
    struct Gene {
      size_t column = 0;  ///< Into `genes_`.
      ListId list = {};
      size_t high = 0;
      std::optional<size_t> low = {};
    };

    std::string name;  ///< As a cell.
    std::vector<size_t> indices;
    std::vector<Field> fields;
    std::vector<Gene> genes = {};
    size_t generation = 0;
    size_t dna = 0;
  };

  void add_kind(const Kind& kind);
  void write_birth(std::string_view event, const BirthRecord& birth, std::string_view age,
                   uint32_t time);
  void add_heredity(const BirthRecord& birth);
  void write_death(const AgentEvent& death);

  Simulation& simulation_;
  const Model& model_;
  RowSink sink_;
  Clock clock_;                     ///< As the next tick to be written began.
  std::vector<std::string> genes_;  ///< The names of all kinds' genes, sorted.
  bool has_dna_ = false;
  std::vector<KindColumns> kinds_;
  std::string line_;
};

}  // namespace droves
