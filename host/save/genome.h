// An agent's genes and DNA, held by name so that they can be saved and used in another world.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/state.h"

namespace droves {

struct Genome {
  std::string kind;
  std::map<std::string, float> genes = {};  ///< One that is left out takes its start value.
  std::string dna = {};                     ///< A, C, G and T. Empty for the kind's start.
  bool operator==(const Genome&) const = default;
};

/// Throws an InputError, with any close name, if the model has no such kind.
KindId kind_named(const Model& model, const std::string& name);

struct GenomeFault {
  std::vector<std::string> key;  ///< "kind", "dna", or "genes" and a name.
  std::string message;
};

/// Why no agent of this model could have it, or nothing if one could.
std::optional<GenomeFault> first_genome_fault(const Model& model, const Genome& genome);

/// Appends newborns with this genome, where their kind's `place` puts them.
/// Throws an InputError if it does not fit the model. The caller holds a `FloatMode`.
void add_newborns(const Model& model, const Genome& genome, uint32_t count, WorldState& state);

/// Between letters worth 0 to 3 and their text, which must be of A, C, G and T.
std::string dna_text(std::span<const uint8_t> letters);
std::vector<uint8_t> dna_letters(const std::string& text);

}  // namespace droves
