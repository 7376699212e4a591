// A sweep's outcomes on disk as they come, so that no finished run is lost. docs/lab.md gives the
// format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/lab/job.h"
#include "host/lab/log_file.h"
#include "host/sim/stopwatch.h"

namespace droves::lab {

inline constexpr uint32_t kJournalVersion = 1;

/// What must stay the same for a sweep to go on, each under the name that a user knows it by.
/// Journals hold these names, so none may change.
using Identity = std::map<std::string, std::string>;

class Journal {
 public:
  /// With no path it lasts only as long as this object. Throws an InputError, and changes nothing,
  /// if going on would mix two sweeps or starting afresh would lose part of one.
  Journal(const std::optional<std::string>& path, const Identity& identity, uint64_t runs,
          bool resume);

  bool has(uint64_t run) const { return places_[run] != 0; }
  void add(const Outcome& outcome);
  Outcome read(uint64_t run) const;
  /// Says that the sweep's outputs are whole, so that another may take this journal's place.
  void close_sweep();

 private:
  enum class Record : uint8_t { Opening, Run, End };

  /// Empty if there is none at this place that is whole.
  std::optional<std::string> record_at(uint64_t place) const;
  void append(Record type, const std::string& body);
  void check_signature() const;
  /// Returns where the whole records end.
  uint64_t scan(const Identity& identity, bool resume);
  void check_identity(const Identity& old, const Identity& now) const;

  std::string path_;
  LogFile file_;
  std::vector<uint64_t> places_;  ///< By run.
  Stopwatch since_sync_;
};

}  // namespace droves::lab
