#include "host/cli/lab/checkpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "host/lab/wire.h"
#include "host/sim/hash.h"
#include "host/sim/text.h"

namespace droves::cli {
namespace {

lab::Identity search_identity(const Study& study, std::span<const lab::Axis> axes) {
  lab::Identity identity = study.identity();
  identity["--seeds"] = lab::packed(study.seeds().count);
  for (const lab::Axis& axis : axes)
    identity["--vary " + axis.name()] = lab::packed(std::pair(axis.low(), axis.high()));
  return identity;
}

class Checkpoints {
 public:
  Checkpoints(Study& study, std::string_view command, const lab::Identity& identity)
      : study_(study),
        path_(fmt::format("droves-{}-{}.journal", command,
                          hash_text(hash_bytes(lab::packed(identity))))) {
    try {
      study.lab().keep_runs_in(&journal_.emplace(path_, identity, true));
      say_what_is_there();
    } catch (const MachineError& error) {
      note(fmt::format("{}, so this search cannot be resumed if it is cut short", error.what()));
    }
  }
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  ~Checkpoints() { study_.lab().keep_runs_in(nullptr); }

  /// `when` ends the advice on how to go on.
  void keep(std::string_view when) {
    if (!journal_ || journal_->entries().empty()) {
      discard();
      return;
    }
    note(fmt::format("the finished runs are kept in {}. The same command goes on from them{}",
                     path_, when));
  }

  void discard() {
    if (!journal_) return;
    study_.lab().keep_runs_in(nullptr);
    journal_.reset();
    std::error_code unused;
    std::filesystem::remove(path_, unused);
  }

 private:
  void say_what_is_there() const {
    const auto entries = journal_.value().entries();
    const auto usable = static_cast<uint64_t>(
        std::ranges::count(entries, kRulesRevision, &lab::Journal::Entry::revision));
    if (usable != 0) note(fmt::format("resuming: {} has {}", path_, counted(usable, "run")));
    if (usable == entries.size()) return;
    note(
        fmt::format("{} has {} by another revision of the rules than this one, {}. A search "
                    "cannot mix revisions, so those are not used",
                    path_, counted(entries.size() - usable, "run"), kRulesRevision));
  }

  Study& study_;
  std::string path_;
  std::optional<lab::Journal> journal_;
};

}  // namespace

Exit with_checkpoints(Study& study, std::string_view command, std::span<const lab::Axis> axes,
                      const std::function<Exit()>& search) {
  Checkpoints checkpoints(study, command, search_identity(study, axes));
  try {
    const Exit exit = search();
    if (study.all_runs().runs_with(lab::Incident::OutOfMemory) == 0) {
      checkpoints.discard();
    } else {
      checkpoints.keep(", and with more --memory it does those again that did not fit");
    }
    return exit;
  } catch (const InputError&) {
    checkpoints.discard();
    throw;
  } catch (...) {
    study.end_progress();
    checkpoints.keep("");
    throw;
  }
}

}  // namespace droves::cli
