// The output files of one command, with the checks that keep them from overwriting its inputs or a
// user's edits.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "host/platform/output_file.h"
#include "host/scenario/scenario.h"

namespace droves::report {

/// Whether a file with these bytes is still as the command wrote it, and so may be replaced.
using IsUnedited = std::function<bool(const std::string& bytes)>;

/// By its name, in any case.
bool is_toml(const std::filesystem::path& file);

/// The scenario, as a file in that place must name it.
std::string name_from(const OutputFile& out, const std::string& scenario);

/// None of them may replace an input or any scenario, or share a file or the standard output with
/// another. One that users may go on to edit comes with an `IsUnedited`, and replaces only what
/// that allows, be it a scenario or not.
class OutputSet {
 public:
  /// Keeps the standard output for `--json`, if that was given.
  void reserve_stdout_for_json(bool given);
  void protect(const std::string& input);
  /// The scenario's own file, and all others that it reads.
  void protect_inputs(const std::string& file, const Scenario& scenario);
  /// `flag` is for messages.
  OutputFile& open(const std::string& flag, const std::string& path,
                   const IsUnedited& is_unedited = {});
  /// Null if there is no path.
  OutputFile* open_if(const std::string& flag, const std::optional<std::string>& path) {
    return path ? &open(flag, *path) : nullptr;
  }
  /// For a file that the caller writes by other means.
  void reserve(const std::string& flag, const std::string& path,
               const IsUnedited& is_unedited = {});
  /// Throws as `open` would, but takes nothing.
  void check(const std::string& flag, const std::string& path, const std::filesystem::path& file,
             const IsUnedited& is_unedited = {}) const;

  bool use_standard_output() const;
  /// Of those that were opened and are not streams. Empty if there is none.
  std::filesystem::path first_file() const;

 private:
  void take(const std::string& flag, const std::string& path, const std::filesystem::path& file,
            const IsUnedited& is_unedited);

  /// Files that must not be written, and what each is.
  std::vector<std::pair<std::filesystem::path, std::string>> taken_;
  std::string stdout_flag_;  ///< The flag that has the standard output, if any.
  std::list<OutputFile> files_;
};

/// A checksum in a last comment, by which a command knows that nobody has edited a file of its own.
struct ChecksumFooter {
  enum class Syntax : uint8_t { Toml, Xml };

  std::string_view command;
  Syntax syntax = Syntax::Toml;

  /// The text with that comment after it.
  std::string on(const std::string& text) const;
  /// Accepts a text that `on` gave, whatever has since become of its line ends.
  IsUnedited is_unedited() const;
};

inline constexpr ChecksumFooter kTunedFooter = {"tune"};

}  // namespace droves::report
