// The 64-bit hash of a world's state, by which runs are compared, and the XXH3 checksums of files.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "model/state.h"

struct XXH3_state_s;

namespace droves {

/// Covers the clock, the world's vars, and each kind's ids, lasting columns and targets.
/// Everything goes in under its name, and what is all zero stays out, so that a var, kind, action
/// or feature that is not in use leaves the hash as it was.
uint64_t hash_state(const Model& model, const WorldState& state);

/// Sixteen hexadecimal digits.
std::string hash_text(uint64_t hash);

/// The 64-bit XXH3 of bytes that come in parts.
class Hasher {
 public:
  Hasher();
  void add(std::string_view bytes);
  uint64_t value() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

uint64_t hash_bytes(std::string_view bytes);
/// Whether the last eight bytes, which must be there, are the `hash_bytes` of all the others.
bool ends_with_checksum(std::string_view bytes);

}  // namespace droves
