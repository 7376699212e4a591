#include "host/save/genome.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "cpu_ref/edits.h"
#include "host/format/text.h"
#include "host/scenario/diagnostics.h"
#include "host/scenario/scenario.h"
#include "model/maths.h"

namespace droves {
namespace {

constexpr std::string_view kLetters = "ACGT";

std::string no_such_kind(const Model& model, const std::string& name) {
  const loader::Words known = loader::names_of(model.kinds);
  return fmt::format("there is no kind '{}'{}", name, loader::suggestion(name, known));
}

std::optional<std::string> gene_fault(const Kind& kind, const std::string& name, float value) {
  loader::Words known;
  for (const Slot& slot : kind.slots) {
    if (slot.role == Slot::Role::Gene) known.emplace_back(slot.name);
  }
  if (!loader::contains(known, name)) {
    return fmt::format("'{}' has no gene '{}'{}", kind.name, name, loader::suggestion(name, known));
  }
  if (!maths::is_finite(value)) return fmt::format("the gene '{}' cannot be {}", name, value);
  return std::nullopt;
}

std::optional<std::string> dna_fault(const Kind& kind, const std::string& dna) {
  if (dna.find_first_not_of(kLetters) != std::string::npos) {
    return "DNA has only the letters A, C, G and T";
  }
  if (dna.empty() || dna.size() == kind.dna.start.size()) return std::nullopt;
  return fmt::format("the DNA has {}, but that of '{}' has {}", counted(dna.size(), "letter"),
                     kind.name, kind.dna.start.size());
}

}  // namespace

KindId kind_named(const Model& model, const std::string& name) {
  if (const auto kind = index_named(model.kinds, name)) return *kind;
  throw InputError({}, no_such_kind(model, name));
}

std::optional<GenomeFault> first_genome_fault(const Model& model, const Genome& genome) {
  const Kind* kind = find_named(model.kinds, genome.kind);
  if (kind == nullptr) return GenomeFault{{"kind"}, no_such_kind(model, genome.kind)};
  for (const auto& [name, value] : genome.genes) {
    if (auto message = gene_fault(*kind, name, value))
      return GenomeFault{{"genes", name}, *message};
  }
  if (auto message = dna_fault(*kind, genome.dna)) return GenomeFault{{"dna"}, *message};
  return std::nullopt;
}

void add_newborns(const Model& model, const Genome& genome, uint32_t count, WorldState& state) {
  if (const auto fault = first_genome_fault(model, genome)) throw InputError({}, fault->message);
  ref::SpawnRequest request = {kind_named(model, genome.kind), count, {}, dna_letters(genome.dna)};
  for (const auto& [name, value] : genome.genes)
    request.slots[index_named(model.kinds[request.kind].slots, name).value()] = value;
  ref::spawn_agents(model, request, state);
}

std::string dna_text(std::span<const uint8_t> letters) {
  std::string text;
  for (const uint8_t letter : letters) text += kLetters[letter];
  return text;
}

std::vector<uint8_t> dna_letters(const std::string& text) {
  std::vector<uint8_t> letters(text.size());
  std::ranges::transform(text, letters.begin(),
                         [](char letter) { return static_cast<uint8_t>(kLetters.find(letter)); });
  return letters;
}

}  // namespace droves
