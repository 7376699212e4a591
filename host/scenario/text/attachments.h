// Attachments: the images, maps and CSV files that a scenario reads. Its resolved text carries them
// in base 64 in comments at its end, so whatever keeps or sends that text has the whole scenario.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/scenario/diagnostics.h"
#include "host/scenario/text/document.h"

namespace droves::loader {

struct Attachment {
  std::string name;  ///< For messages.
  std::string_view bytes;
  bool is_stored = false;  ///< It came with the text, as in a snapshot, so nobody can mend it.
};

class Attachments {
 public:
  /// Takes any that are there off the end of the text. Throws an InputError if they are damaged.
  Attachments(std::string& text, const std::string& file);

  /// The file that this string names: the attached one or else, relative to the string's own file,
  /// that on disk. Reports one that cannot be read.
  std::optional<Attachment> open(const Value& name, Diagnostics& diagnostics);
  /// A file that another names, as a map does its tileset. `owner` has been opened, and `relative`
  /// leads from its folder. If it was attached, this one must be too. Empty, with the reason in
  /// `cause`, if it cannot be read.
  std::optional<Attachment> open_dependency(const Value& owner, const std::string& relative,
                                            std::string& cause);
  /// The text to append to the scenario, which holds the files that were opened.
  std::string appendix() const;
  /// The paths of those that came from disk.
  const std::vector<std::string>& paths_read() const { return paths_read_; }

 private:
  std::map<std::string, std::string> given_;  ///< By the path of the key that names each.
  std::map<std::string, std::string> opened_;
  std::vector<std::string> paths_read_;
  size_t bytes_opened_ = 0;
};

/// Where on disk a string points: it is relative to its own file.
std::string path_named(const Value& name);

/// The text less its attachments.
std::string_view without_attachments(std::string_view text);

/// What attaches one file to a text. `path` is that of the key which names it.
std::string attached(std::string_view path, std::string_view bytes);

}  // namespace droves::loader
