// Reads one agent's values, bags, genome and look, or previews those of a genome.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/inspect/render_state.h"
#include "host/save/genome.h"

namespace droves {
namespace ref {
struct Body;
}

struct NeedReport {
  float threshold = 0;
  bool unmet_above = true;
  bool unmet = false;
};

struct NamedValue {
  enum class Role : uint8_t { Gene, Var, Derived };

  std::string name;
  Role role = Role::Var;
  double value = 0;
  float min = 0;  ///< Infinite where there is no bound, as is `max`.
  float max = 0;
  std::optional<std::string> label = {};  ///< If its values are labels.
  std::optional<NeedReport> need = {};
  bool in_bag = false;
};

struct BagReport {
  struct Item {
    std::string name;
    float amount = 0;
    float stack = 0;
    float slots = 0;  ///< Those that it fills.
  };

  std::string name;
  float slots = 0;
  float used = 0;
  std::vector<Item> goods = {};
};

struct AgentInfo {
  AgentId agent;
  float x = 0, y = 0, heading = 0;
  uint32_t age = 0;
  uint32_t generation = 0;
  std::vector<NamedValue> values;  ///< Genes, vars, then derived values.
  std::vector<BagReport> bags;
  bool conceived = false;
  Genome genome;
  std::string dna_hash;  ///< Eight hexadecimal digits; empty if it has no DNA.
  Look::Shape shape = Look::Shape::Disc;
  float size = 0;
  std::array<float, 3> color = {};
  float frame = 0;
};

AgentInfo agent_info_of(const Model& model, const Kind& kind, uint64_t id, const ref::Body& body);

/// The agent as it is now. Empty if it is not alive.
std::optional<AgentInfo> agent_info(const Model& model, const WorldState& state,
                                    const AgentId& agent);

/// The newborn that this genome would give, alone in a world at tick 0. It takes microseconds.
/// Throws an InputError if the genome does not fit the model.
AgentInfo preview_agent(const Model& model, const Setup& setup, const Genome& genome);

/// Neighbouring letters that change the same things.
struct DnaRegion {
  size_t first = 0;
  size_t count = 0;
  std::vector<std::string> changes;  ///< Values by name; "look" if only that changes.
  bool operator==(const DnaRegion&) const = default;
};

/// What changes in a newborn founder when one letter does. A letter that only actions or later
/// rules read changes nothing here. Throws an InputError if there is no such kind.
std::vector<DnaRegion> map_dna(const Model& model, const Setup& setup, const std::string& kind);

}  // namespace droves
