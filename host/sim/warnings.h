// Turns an engine's warnings into messages for the user, and gives each only once.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "host/sim/bands.h"
#include "model/engine.h"

namespace droves {

enum class WarningKind : uint8_t { NotFinite, CutSum, CutSearch };
WarningKind kind_of(const Model& model, const Warning& warning);

class WarningLog {
 public:
  /// `strict` makes a value that is NaN or infinite an error.
  explicit WarningLog(bool strict = false) : strict_(strict) {}

  /// Keeps those of sites that it has not seen before. Throws an InputError if it is strict.
  void note(const Model& model, std::span<const Warning> warnings);
  /// Keeps what there is to say of the ground, if there is any.
  void note(const Setup& setup);
  /// After a dusk: keeps what the directors have to say.
  void note(const Scenario& scenario, const Setup& setup, Engine& engine);
  /// Keeps what a GPU's driver has refused to do.
  void note_gpu();
  /// What has been noted since the last call.
  std::vector<Diagnostic> take();

 private:
  bool strict_;
  std::set<SiteId> seen_;
  BandAlarm alarm_;
  std::vector<Diagnostic> pending_;
};

}  // namespace droves
