#include "host/lab/journal.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/format/text.h"
#include "host/lab/wire.h"
#include "host/save/hash.h"

namespace droves::lab {
namespace {

constexpr FileHeader kJournalHeader = {"droves journal\r\n", 2};
constexpr uint64_t kFrameBytes = 2 * sizeof(uint64_t);  ///< A record's length and checksum.
constexpr double kSecondsBetweenSyncs = 10;

}  // namespace

Journal::Journal(const std::optional<std::string>& path, const Identity& identity, bool resume)
    : path_(path.value_or("")), file_(path) {
  check_signature();
  const uint64_t end = scan(identity, resume);
  if (resume && end > kJournalHeader.size()) {
    file_.truncate(end);
    return;
  }
  file_.truncate(0);
  file_.append(kJournalHeader.bytes());
  append(Record::Opening, to_bytes(identity));
}

void Journal::check_signature() const {
  const std::string head = file_.read(0, kJournalHeader.size());
  if (!kJournalHeader.matches(head)) {
    throw InputError({path_}, "this is not a sweep's journal, and is in the way of one");
  }
  if (!kJournalHeader.has_unknown_version(head)) return;
  throw InputError({path_}, fmt::format("the journal has format {}, and this version of Droves "
                                        "reads formats 1 to {}",
                                        kJournalHeader.version_of(head), kJournalHeader.version));
}

uint64_t Journal::scan(const Identity& identity, bool resume) {
  uint64_t offset = kJournalHeader.size();
  uint64_t outcomes = 0;
  bool is_open = false;
  while (const std::optional<std::string> record = record_at(offset)) {
    Decoder in(*record);
    const auto type = in.next<Record>();
    is_open = type == Record::Run || type == Record::RunOfFormat1;
    outcomes += is_open ? 1 : 0;
    if (resume && type == Record::Opening) check_identity(in.next<Identity>(), identity);
    if (resume && is_open) note_entry(outcome_in(*record).value(), offset);
    offset += kFrameBytes + record->size();
  }
  if (resume || !is_open) return offset;
  throw InputError({path_}, fmt::format("this holds {} of a sweep that did not finish. Add "
                                        "--resume to go on with it, or delete it to start afresh",
                                        counted(outcomes, "run")));
}

void Journal::check_identity(const Identity& old, const Identity& now) const {
  std::string changed;
  for (const auto& [name, value] : now) {
    const auto before = old.find(name);
    if (before != old.end() && value.starts_with(before->second)) continue;
    changed += (changed.empty() ? "" : " and ") + name;
  }
  if (changed.empty()) return;
  throw InputError({path_},
                   fmt::format("cannot resume: {} changed since this sweep began. Put that "
                               "back, or delete this journal to start afresh",
                               changed));
}

std::optional<std::string> Journal::record_at(uint64_t offset) const {
  const std::string frame = file_.read(offset, kFrameBytes);
  if (frame.size() < kFrameBytes) return std::nullopt;
  const auto [length, checksum] = from_bytes<std::pair<uint64_t, uint64_t>>(frame);
  if (length == 0 || length > file_.size() - offset - kFrameBytes) return std::nullopt;
  std::string record = file_.read(offset + kFrameBytes, length);
  if (hash_bytes(record) != checksum) return std::nullopt;
  return record;
}

void Journal::append(Record type, const std::string& body) {
  const std::string record = to_bytes(type) + body;
  file_.append(to_bytes(uint64_t{record.size()}, hash_bytes(record)) + record);
}

void Journal::add(const Outcome& outcome) {
  const uint64_t offset = file_.size();
  append(Record::Run, to_bytes(outcome));
  note_entry(outcome, offset);
  if (since_sync_.seconds() < kSecondsBetweenSyncs) return;
  file_.sync();
  since_sync_ = {};
}

void Journal::note_entry(const Outcome& outcome, uint64_t offset) {
  entries_.push_back(
      {outcome.run, offset, outcome.revision, outcome.incidents.contains(Incident::OutOfMemory)});
}

std::optional<Journal::Entry> Journal::find(uint64_t run) {
  if (sorted_ != entries_.size()) {
    const auto added = entries_.begin() + static_cast<std::ptrdiff_t>(sorted_);
    const auto by_run = [](const Entry& a, const Entry& b) { return a.run < b.run; };
    std::stable_sort(added, entries_.end(), by_run);
    std::inplace_merge(entries_.begin(), added, entries_.end(), by_run);
    sorted_ = entries_.size();
  }
  const auto found = std::ranges::equal_range(entries_, run, {}, &Entry::run);
  return found.empty() ? std::nullopt : std::optional(found.back());
}

bool Journal::is_done(uint64_t run) {
  const std::optional<Entry> entry = find(run);
  return entry && !entry->lacked_memory;
}

Outcome Journal::read(uint64_t run) {
  const std::optional<std::string> record = record_at(find(run).value().offset);
  std::optional<Outcome> outcome = record ? outcome_in(*record) : std::nullopt;
  if (!outcome) throw MachineError(fmt::format("'{}' changed while the study ran", path_));
  outcome->warnings.clear();
  return std::move(*outcome);
}

std::optional<Outcome> Journal::outcome_in(std::string_view record) {
  const auto type = from_bytes<Record>(record);
  if (type != Record::Run && type != Record::RunOfFormat1) return std::nullopt;
  return Decoder(record.substr(sizeof type), type == Record::Run ? 2 : 1).next<Outcome>();
}

void Journal::close_sweep() { append(Record::End, ""); }

}  // namespace droves::lab
