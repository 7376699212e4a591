// What the environment says about the emulated machine. It is read at each use, so that a test can
// change it while it runs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace droves::emulator::settings {

int cards();                    ///< DROVES_EMULATOR_CARDS
std::uint64_t memory();         ///< DROVES_EMULATOR_MEMORY, in bytes for each card.
std::uint64_t hidden_memory();  ///< DROVES_EMULATOR_HIDDEN_MEMORY, which only seems to be free.
int driver_version();           ///< DROVES_EMULATOR_DRIVER
/// Whether the list in DROVES_EMULATOR_REFUSE has this word: `ptx`, `graph` or `interop`.
bool refuses(std::string_view feature);
/// For planting a fault in a module that is given as text: each line, with whatever matches the
/// regular expression DROVES_EMULATOR_REPLACE put as DROVES_EMULATOR_WITH says.
std::string with_planted_fault(std::string ptx);

}  // namespace droves::emulator::settings
