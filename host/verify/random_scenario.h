// A grammar-based fuzzer, which writes random scenarios that use the whole language, to test that
// the back ends agree.
#pragma once

#include <cstdint>
#include <string>

namespace droves {

/// TOML text, the same on every platform. It always loads, and never has more than 370 agents.
std::string random_scenario(uint64_t seed);

}  // namespace droves
