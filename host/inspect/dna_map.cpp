// Finds what each letter of a kind's DNA does, by trying all four in its place.
#include <algorithm>
#include <tuple>
#include <utility>

#include "host/inspect/agent_info.h"

namespace droves {
namespace {

std::vector<std::string> changes_of(const Model& model, const Setup& setup,
                                    const AgentInfo& founder, size_t place) {
  std::vector<AgentInfo> mutants;
  Genome genome = founder.genome;
  for (const char letter : {'A', 'C', 'G', 'T'}) {
    genome.dna[place] = letter;
    mutants.push_back(preview_agent(model, setup, genome));
  }
  const auto varies = [&](const auto& part) {
    return std::ranges::any_of(
        mutants, [&](const AgentInfo& mutant) { return part(mutant) != part(mutants.front()); });
  };
  std::vector<std::string> changes;
  for (size_t i = 0; i < founder.values.size(); ++i) {
    if (!varies([i](const AgentInfo& agent) { return agent.values[i].value; })) continue;
    changes.push_back(founder.values[i].name);
  }
  const auto look = [](const AgentInfo& agent) {
    return std::tuple(agent.size, agent.color, agent.frame);
  };
  if (changes.empty() && varies(look)) changes.emplace_back("look");
  return changes;
}

}  // namespace

std::vector<DnaRegion> map_dna(const Model& model, const Setup& setup, const std::string& kind) {
  const AgentInfo founder = preview_agent(model, setup, {kind});
  std::vector<DnaRegion> stretches;
  for (size_t place = 0; place < founder.genome.dna.size(); ++place) {
    std::vector<std::string> changes = changes_of(model, setup, founder, place);
    if (stretches.empty() || stretches.back().changes != changes) {
      stretches.push_back({place, 0, std::move(changes)});
    }
    ++stretches.back().count;
  }
  return stretches;
}

}  // namespace droves
