// An append-only log of a study's outcomes, from which an interrupted study resumes. docs/lab.md
// gives the format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/lab/job.h"
#include "host/platform/log_file.h"
#include "host/platform/stopwatch.h"

namespace droves::lab {

/// What must stay the same for a study to go on, each under the name that a user knows it by.
/// Journals hold these names, so none may change. A stored value matches one that begins with it,
/// so params are given as float32, which is all that format 1 has, and then in full.
using Identity = std::map<std::string, std::string>;

class Journal {
 public:
  struct Entry {
    uint64_t run = 0;
    uint64_t offset = 0;  ///< In the file.
    uint32_t revision = 0;
    bool lacked_memory = false;
  };

  /// With no path it lasts only as long as this object. Throws an InputError, and changes nothing,
  /// if going on would mix two studies or starting afresh would lose part of one.
  Journal(const std::optional<std::string>& path, const Identity& identity, bool resume);

  /// A run that was done again has more than one.
  std::span<const Entry> entries() const { return entries_; }
  /// The latest for this run.
  std::optional<Entry> find(uint64_t run);
  /// Not if it ran out of memory, since there may be more now.
  bool is_done(uint64_t run);
  void add(const Outcome& outcome);
  /// Without its warnings, whose sites only the build that ran it can name.
  Outcome read(uint64_t run);
  /// Says that the sweep's outputs are whole, so that another may take this journal's place.
  void close_sweep();

 private:
  enum class Record : uint8_t { Opening, RunOfFormat1, End, Run };

  /// Empty if the record is not of a run.
  static std::optional<Outcome> outcome_in(std::string_view record);
  /// Empty if there is none at this offset that is whole.
  std::optional<std::string> record_at(uint64_t offset) const;
  void append(Record type, const std::string& body);
  void note_entry(const Outcome& outcome, uint64_t offset);
  void check_signature() const;
  /// Returns where the whole records end.
  uint64_t scan(const Identity& identity, bool resume);
  void check_identity(const Identity& old, const Identity& now) const;

  std::string path_;
  LogFile file_;
  std::vector<Entry> entries_;
  size_t sorted_ = 0;  ///< So many entries are in the order of their runs.
  Stopwatch since_sync_;
};

}  // namespace droves::lab
