// Reads and writes a genome as a TOML file that people can edit. docs/generations.md has the
// format.
#pragma once

#include <string>
#include <string_view>

#include "host/save/genome.h"

namespace droves {

/// Throws an InputError with the line of the first fault. With a model, it must fit that too.
Genome read_agent(const std::string& path, const Model* model = nullptr);
/// The same from a file's bytes. Messages name `file`.
Genome parse_agent(std::string_view bytes, const std::string& file, const Model* model = nullptr);

/// Throws an InputError if the text would not read back.
std::string agent_text(const Genome& genome);

}  // namespace droves
