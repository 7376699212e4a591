// What an agent would pass on, by name, so that it can outlive its world.
#pragma once

#include <cstdint>
#include <map>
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

/// Throws an InputError, with the nearest name, if the model has no such kind.
KindId kind_named(const Model& model, const std::string& name);

/// Throws an InputError unless an agent of this model could have it. The message names `file`.
void check_genome(const Model& model, const Genome& genome, const std::string& file = {});

/// Between letters worth 0 to 3 and their text, which must be of A, C, G and T.
std::string dna_text(std::span<const uint8_t> letters);
std::vector<uint8_t> dna_letters(const std::string& text);

}  // namespace droves
