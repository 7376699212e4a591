// What each letter of a kind's DNA does, found by trying them.
#pragma once

#include <string>
#include <vector>

#include "model/model.h"
#include "model/state.h"

namespace droves {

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
