// Where the running program is, for the files that are shipped beside it.
#pragma once

#include <filesystem>

namespace droves {

/// Empty if the system does not say.
std::filesystem::path program_folder();

}  // namespace droves
