#include "host/lab/journal.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/format/text.h"
#include "host/lab/wire.h"
#include "host/save/hash.h"

namespace droves::lab {
namespace {

constexpr std::string_view kSignature = "droves journal\r\n";
constexpr uint64_t kFirstRecord = kSignature.size() + sizeof kJournalVersion;
constexpr uint64_t kFrameBytes = 2 * sizeof(uint64_t);  ///< A record's length and checksum.
constexpr double kSecondsBetweenSyncs = 10;

/// Its verdicts hold float32 values, and it ends before the revision, the incidents and the digest.
Outcome outcome_of_format1(std::string_view bytes) {
  const auto take = [&]<class... Members>(Members&... members) {
    ((members = unpack<Members>(bytes)), ...);
  };
  Outcome run = {.revision = 1};
  take(run.run, run.seed, run.exploded, run.hash, run.last);
  for (auto left = unpack<uint64_t>(bytes); left > 0; --left) {
    Verdict& verdict = run.verdicts.emplace_back();
    std::vector<float> values;
    take(verdict.result, verdict.clock, values, verdict.shortfall);
    verdict.values.assign(values.begin(), values.end());
  }
  take(run.series, run.warnings, run.agent_ticks, run.peak);
  return run;
}

}  // namespace

Journal::Journal(const std::optional<std::string>& path, const Identity& identity, bool resume)
    : path_(path.value_or("")), file_(path) {
  check_signature();
  const uint64_t end = scan(identity, resume);
  if (resume && end > kFirstRecord) {
    file_.cut(end);
    return;
  }
  file_.cut(0);
  file_.append(std::string(kSignature) + packed(kJournalVersion));
  append(Record::Opening, packed(identity));
}

void Journal::check_signature() const {
  const std::string head = file_.read(0, kFirstRecord);
  if (!kSignature.starts_with(head.substr(0, kSignature.size()))) {
    throw InputError({path_}, "this is not a sweep's journal, and is in the way of one");
  }
  if (head.size() < kFirstRecord) return;
  const auto version = unpacked<uint32_t>(head.substr(kSignature.size()));
  if (version >= 1 && version <= kJournalVersion) return;
  throw InputError({path_}, fmt::format("the journal has format {}, and this version of Droves "
                                        "reads formats 1 to {}",
                                        version, kJournalVersion));
}

uint64_t Journal::scan(const Identity& identity, bool resume) {
  uint64_t place = kFirstRecord;
  uint64_t outcomes = 0;
  bool is_open = false;
  while (const std::optional<std::string> record = record_at(place)) {
    std::string_view body = *record;
    const auto type = unpack<Record>(body);
    is_open = type == Record::Run || type == Record::RunOfFormat1;
    outcomes += is_open ? 1 : 0;
    if (resume && type == Record::Opening) check_identity(unpack<Identity>(body), identity);
    if (resume && is_open) note_entry(outcome_in(*record).value(), place);
    place += kFrameBytes + record->size();
  }
  if (resume || !is_open) return place;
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

std::optional<std::string> Journal::record_at(uint64_t place) const {
  const std::string frame = file_.read(place, kFrameBytes);
  if (frame.size() < kFrameBytes) return std::nullopt;
  const auto [length, checksum] = unpacked<std::pair<uint64_t, uint64_t>>(frame);
  if (length == 0 || length > file_.size() - place - kFrameBytes) return std::nullopt;
  std::string record = file_.read(place + kFrameBytes, length);
  if (hash_bytes(record) != checksum) return std::nullopt;
  return record;
}

void Journal::append(Record type, const std::string& body) {
  const std::string record = packed(type) + body;
  file_.append(packed(std::pair<uint64_t, uint64_t>(record.size(), hash_bytes(record))) + record);
}

void Journal::add(const Outcome& outcome) {
  const uint64_t place = file_.size();
  append(Record::Run, packed(outcome));
  note_entry(outcome, place);
  if (since_sync_.seconds() < kSecondsBetweenSyncs) return;
  file_.sync();
  since_sync_ = {};
}

void Journal::note_entry(const Outcome& outcome, uint64_t place) {
  entries_.push_back(
      {outcome.run, place, outcome.revision, outcome.incidents.contains(Incident::OutOfMemory)});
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
  const std::optional<std::string> record = record_at(find(run).value().place);
  std::optional<Outcome> outcome = record ? outcome_in(*record) : std::nullopt;
  if (!outcome) throw MachineError(fmt::format("'{}' changed while the study ran", path_));
  outcome->warnings.clear();
  return std::move(*outcome);
}

std::optional<Outcome> Journal::outcome_in(std::string_view record) {
  const auto type = unpack<Record>(record);
  if (type == Record::Run) return unpacked<Outcome>(record);
  return type == Record::RunOfFormat1 ? std::optional(outcome_of_format1(record)) : std::nullopt;
}

void Journal::close_sweep() { append(Record::End, ""); }

}  // namespace droves::lab
