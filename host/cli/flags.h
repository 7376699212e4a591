// How a command declares its flags. arguments.cpp defines all this, so that only it needs CLI11.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "host/cli/commands.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace droves::cli {

using Text = const std::string&;
using Job = std::function<Exit()>;

/// One command's flags, each of which hands its text to a function.
class Flags {
 public:
  using Parser = std::function<void(Text)>;

  Flags(CLI::App& program, Text name, Text purpose, Text examples);

  CLI::Option* positional(Text name, std::string& value, Text help);
  void optional_positional(Text name, std::string& value, Text help);
  void toggle(Text flag, bool& value, Text help);
  CLI::Option* value(Text flag, Text form, Text help, const Parser& parser);
  void required(Text flag, Text form, Text help, const Parser& parser);
  void repeated(Text flag, Text form, Text help, const Parser& parser);
  /// The help gains the value that it has now, as its default.
  void whole(Text flag, uint64_t& number, uint64_t least, uint64_t most, Text help);
  /// For a flag whose number has no fixed default.
  CLI::Option* whole(Text flag, std::optional<uint64_t>& number, uint64_t least, uint64_t most,
                     Text help);
  CLI::Option* file(Text flag, std::optional<std::string>& path, Text help);

  /// If this is the command that is given, `job` is set to run it.
  void choose(Job& job, const Job& command);
  /// Once the command line has been read.
  bool is_given(Text flag) const;

 private:
  CLI::App* command_;
};

void add_run_setup(Flags& flags, RunSetup& setup);
void add_overrides(Flags& flags, Overrides& overrides);
void add_threads(Flags& flags, SimulationOptions& options);
void add_backend(Flags& flags, SimulationOptions& options);
void add_backends(Flags& flags, std::vector<BackendRequest>& backends);
void add_report(Flags& flags, std::optional<std::string>& report);

// Each of these is in the file of its command.
void add_compare(CLI::App& program, Job& job);
void add_test(CLI::App& program, Job& job);
void add_sweep(CLI::App& program, Job& job);
void add_stress(CLI::App& program, Job& job);
void add_tune(CLI::App& program, Job& job);
void add_generate(CLI::App& program, Job& job);

}  // namespace droves::cli
