// The viewer's saved agents and generations, on disk. Each entry has files of its own, which are
// renamed into place once they are complete, so a failed write cannot harm another entry.
#pragma once

#include <string>
#include <vector>

#include "host/save/genome.h"
#include "host/sim/initial_state.h"

namespace droves {

struct SavedAgent {
  std::string name;
  Genome genome;
};

struct SavedAgents {
  std::vector<SavedAgent> agents;  ///< In name order.
  std::vector<Diagnostic> faults;  ///< For the files that could not be read.
};

/// The log of `end` goes on from that of `start`.
struct Generation {
  InitialState start;
  InitialState end;
};

/// As much of this text as can begin the name of a file or an entry. Never empty.
std::string plain_name(const std::string& text);

/// A bad name or a damaged entry is an InputError, and a failed write a MachineError. The folder
/// is made by the first write.
class Library {
 public:
  /// Empty for `droves` in the user's data directory.
  explicit Library(std::string folder = {});

  const std::string& folder() const { return folder_; }

  SavedAgents agents() const;
  /// Replaces one of the same name.
  void save_agent(const std::string& name, const Genome& genome) const;

  /// In name order, with runs of digits taken as numbers.
  std::vector<std::string> generation_names() const;
  Generation load_generation(const std::string& name) const;
  /// Never replaces one: if the name is taken it adds a number. Returns the name that it used.
  std::string save_generation(const std::string& name, const Generation& generation) const;

 private:
  std::string folder_;
};

}  // namespace droves
