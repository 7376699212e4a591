// The journal of a search, from which the same command goes on after it was cut short.
#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <optional>

#include "host/cli/console.h"
#include "host/cli/lab/study.h"
#include "host/format/text.h"
#include "host/save/codec.h"
#include "host/save/hash.h"
#include "host/save/revisions.h"

namespace droves::cli {
namespace {

lab::Identity search_identity(StudyCommand& command, std::span<const lab::Axis> axes) {
  lab::Identity identity = command.identity();
  identity["--seeds"] = to_bytes(command.study().seeds().count);
  for (const lab::Axis& axis : axes)
    identity["--vary " + axis.name()] = to_bytes(std::pair(axis.low(), axis.high()));
  return identity;
}

class SearchJournal {
 public:
  SearchJournal(lab::Study& study, std::string_view command, const lab::Identity& identity)
      : study_(study),
        path_(fmt::format("droves-{}-{}.journal", command,
                          hash_text(hash_bytes(to_bytes(identity))))) {
    try {
      study.lab().keep_runs_in(&journal_.emplace(path_, identity, true));
      say_what_is_there();
    } catch (const MachineError& error) {
      note(fmt::format("{}, so this search cannot be resumed if it is cut short", error.what()));
    }
  }
  SearchJournal(const SearchJournal&) = delete;
  SearchJournal& operator=(const SearchJournal&) = delete;
  ~SearchJournal() { study_.lab().keep_runs_in(nullptr); }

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
    std::map<uint32_t, uint64_t> by_revision;
    for (const lab::Journal::Entry& entry : journal_.value().entries())
      ++by_revision[entry.revision];
    for (const auto& [revision, runs] : by_revision) {
      note(
          revision == kRulesRevision
              ? fmt::format("resuming: {} has {}", path_, counted(runs, "run"))
              : fmt::format("{} has {} by {}. A search cannot mix revisions, so it does them again",
                            path_, counted(runs, "run"), against_current({revision})));
    }
  }

  lab::Study& study_;
  std::string path_;
  std::optional<lab::Journal> journal_;
};

}  // namespace

Exit with_journal(StudyCommand& command, std::string_view name, std::span<const lab::Axis> axes,
                  const std::function<Exit()>& search) {
  lab::Study& study = command.study();
  SearchJournal journal(study, name, search_identity(command, axes));
  try {
    const Exit exit = search();
    if (study.all_runs().runs_with(lab::Incident::OutOfMemory) == 0) {
      journal.discard();
    } else {
      journal.keep(", and with more --memory it does those again that did not fit");
    }
    return exit;
  } catch (const InputError&) {
    journal.discard();
    throw;
  } catch (...) {
    command.end_progress();
    journal.keep("");
    throw;
  }
}

}  // namespace droves::cli
