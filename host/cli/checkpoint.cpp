#include "host/cli/checkpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <iterator>
#include <system_error>

#include "host/cli/console.h"
#include "host/platform/output_file.h"
#include "host/platform/read_file.h"
#include "host/save/serialise.h"
#include "model/float_mode.h"

namespace droves::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCheckpointSignature = "droves checkpoint 1\n";
constexpr const char* kRecordName = "progress";
constexpr std::array kLogNames = {"rows.csv", "directors.csv", "report.rows", "lineage.csv",
                                  "report.lineage"};

constexpr double kSecondsBetweenCheckpoints = 10;
/// So that saving a large world takes no more than a fiftieth of the run.
constexpr double kRunningPerSaving = 50;
constexpr size_t kLogBlockBytes = 1U << 22U;

/// Stands for all that decides the run's outputs, except for a saved world that it begins with.
uint32_t command_fingerprint(const RunOptions& options, const InitialState& initial,
                             std::span<const Command> commands) {
  const RunSetup& setup = options.setup;
  Hasher hasher;
  Encoder out([&](std::string_view bytes) { hasher.add(bytes); });
  out(initial.scenario.text, initial.saved ? fs::path(setup.scenario).filename().string() : "",
      setup.seed.value_or(initial.inputs.seed), setup.overrides);
  for (const Command& command : commands) out(command);
  out(setup.length.amount, options.every.value_or(0), setup.length.unit == Length::Unit::Days,
      setup.simulation.strict, options.activity, options.csv.has_value(),
      options.director_log.has_value(), options.report.has_value());
  if (options.lineage) out(true);
  out.flush();
  return static_cast<uint32_t>(hasher.value());
}

uint64_t world_fingerprint(const Model& model, const WorldState& state) {
  const FloatMode mode;
  return hash_bytes(to_bytes(hash_state(model, state), state.setup.seed, state.setup.params));
}

void read_in_blocks(const LogFile& file, const ByteSink& sink) {
  for (uint64_t offset = 0; offset < file.size(); offset += kLogBlockBytes)
    sink(file.read(offset, kLogBlockBytes));
}

}  // namespace

Checkpoint::Checkpoint(const RunOptions& options, const InitialState& initial,
                       std::span<const Command> commands, const fs::path& stem)
    : options_(options.checkpoints.value_or(CheckpointOptions{})),
      is_enabled_(options.checkpoints.has_value()),
      warm_up_ticks_(options.activity ? kFlipTicks + 1 : 0) {
  record_.first_clock = initial.clock();
  if (!is_enabled_) return;
  std::error_code absent;
  replaces_initial_snapshot_ =
      options.save && fs::equivalent(*options.save, options.setup.scenario, absent);
  record_.initial_states = {initial.saved ? world_fingerprint(initial.model(), *initial.saved) : 0};
  folder_ = stem;
  folder_ += fmt::format(".{:08x}.checkpoint", command_fingerprint(options, initial, commands));
  has_record_ = fs::exists(folder_ / kRecordName, absent);
  if (has_record_) try_writing([&] { open_folder(); });
  if (has_record_ && is_enabled_) load_earlier_run();
  if (is_resumed_) {
    note(fmt::format("resuming at tick {}, from '{}'", record_.tick, folder_.string()));
  } else if (options_.resume) {
    note("this command has no checkpoint to resume, so it starts from the beginning");
  }
}

Checkpoint::~Checkpoint() {
  if (!has_record_) remove();
}

void Checkpoint::load_earlier_run() {
  Record found = read_record();
  const uint64_t initial = record_.initial_states.front();
  const bool is_current = found.revision == kRulesRevision;
  // Without the flag, the command means what it does with no checkpoint: a run under today's rules,
  // from the snapshot as it is now.
  is_resumed_ = options_.resume ? std::ranges::count(found.initial_states, initial) != 0 &&
                                      (is_current || found.world_tick)
                                : found.initial_states.front() == initial && is_current;
  if (!is_resumed_) {
    remove();
    return;
  }
  record_ = std::move(found);
  for (size_t i = 0; i < logs_.size(); ++i) {
    const auto [length, checksum] = record_.logs[i];
    LogFile& file = logs_[i].file.value();
    if (file.size() < length) refuse_as_damaged();
    file.truncate(length);
    read_in_blocks(file, [&](std::string_view bytes) { logs_[i].checksum.add(bytes); });
    if (logs_[i].checksum.value() != checksum) refuse_as_damaged();
  }
}

Checkpoint::Record Checkpoint::read_record() const {
  const std::string whole = read_file(folder_ / kRecordName, UINT64_MAX).bytes;
  std::string_view bytes = whole;
  if (!bytes.starts_with(kCheckpointSignature) ||
      bytes.size() < kCheckpointSignature.size() + sizeof(uint64_t)) {
    refuse_as_damaged();
  }
  bytes.remove_prefix(kCheckpointSignature.size());
  const auto checksum = from_bytes<uint64_t>(bytes);
  bytes.remove_prefix(sizeof checksum);
  if (hash_bytes(bytes) != checksum) refuse_as_damaged();
  auto record = from_bytes<Record>(bytes);
  if (record.initial_states.empty() || record.logs.size() > kLogCount) refuse_as_damaged();
  record.logs.resize(kLogCount, {0, Hasher().value()});  // One that it does not list is empty.
  return record;
}

void Checkpoint::refuse_as_damaged() const {
  throw InputError({folder_.string()},
                   "this checkpoint is damaged, or is from a newer Droves. Delete the folder to "
                   "start afresh");
}

fs::path Checkpoint::world_file(uint32_t tick) const {
  return folder_ / fmt::format("tick-{}.snap", tick);
}

bool Checkpoint::restore_world(InitialState& initial, uint64_t memory_budget) const {
  if (!record_.world_tick) return false;
  const std::string file = world_file(*record_.world_tick).string();
  initial.saved.reset();
  initial = resumed_state(read_snapshot(file, memory_budget), file, initial.scenario);
  return true;
}

void Checkpoint::catch_up(Simulation& simulation, report::RunSummary& summary) {
  if (is_resumed_) {
    while (simulation.clock().tick < record_.tick) simulation.step();
    simulation.set_totals(record_.totals);
    summary.restore(record_.summary);
    const std::vector<uint64_t> again = activity_counts(simulation);
    if (again.size() != record_.activity_counts.size()) refuse_as_damaged();
    earlier_activity_ = record_.activity_counts;
    for (size_t i = 0; i < again.size(); ++i) earlier_activity_[i] -= again[i];
  }
  since_saved_ = {};
}

void Checkpoint::replay(Log log, const ByteSink& sink) const {
  if (is_resumed_) read_in_blocks(logs_[static_cast<size_t>(log)].file.value(), sink);
}

std::vector<uint64_t> Checkpoint::activity_counts(const Simulation& simulation) const {
  const FloatMode mode;
  std::vector<uint64_t> all = simulation.engine().activity_counts(0);
  for (size_t i = 0; i < earlier_activity_.size(); ++i) all[i] += earlier_activity_[i];
  return all;
}

void Checkpoint::append(Log log, std::string_view bytes) {
  if (!is_enabled_) return;
  std::string& unwritten = logs_[static_cast<size_t>(log)].unwritten;
  unwritten += bytes;
  if (unwritten.size() >= kLogBlockBytes) try_writing([&] { write_logs(); });
}

bool Checkpoint::is_due() const {
  const double usual = std::max(kSecondsBetweenCheckpoints, kRunningPerSaving * seconds_to_save_);
  return since_saved_.seconds() >=
         (options_.seconds ? static_cast<double>(*options_.seconds) : usual);
}

void Checkpoint::after_tick(const Simulation& simulation, const report::RunSummary& summary) {
  if (!is_enabled_ || (!next_world_tick_ && !is_due())) return;
  try_writing([&] {
    if (!next_world_tick_) write_world(simulation);
    if (simulation.clock().tick - next_world_tick_.value() >= warm_up_ticks_)
      write_record(simulation, summary);
  });
}

void Checkpoint::on_interruption(const Simulation& simulation, const report::RunSummary& summary) {
  if (!is_enabled_ || !(has_record_ || replaces_initial_snapshot_ || is_due())) return;
  try_writing([&] {
    if (warm_up_ticks_ == 0) write_world(simulation);
    if (replaces_initial_snapshot_ && (warm_up_ticks_ == 0 || record_.world_tick))
      record_.initial_states.push_back(world_fingerprint(simulation.model(), simulation.state()));
    write_record(simulation, summary);
  });
  if (has_record_) {
    note(fmt::format("the same command with --resume carries on from '{}'", folder_.string()));
  }
  is_enabled_ = false;
}

void Checkpoint::remove() {
  if (!logs_.front().file) return;
  std::error_code ignored;
  fs::remove(folder_ / kRecordName, ignored);
  for (GrowingFile& log : logs_) log.file.reset();
  fs::remove_all(folder_, ignored);
  has_record_ = false;
}

void Checkpoint::try_writing(const std::function<void()>& write) {
  try {
    write();
  } catch (const std::exception& error) {
    is_enabled_ = false;
    note(fmt::format("warning: the run goes on without checkpoints: {}", error.what()));
  }
}

// The first log's lock keeps out another process that runs the same command.
void Checkpoint::open_folder() {
  if (logs_.front().file) return;
  fs::create_directory(folder_);
  for (size_t i = 0; i < logs_.size(); ++i)
    logs_[i].file.emplace((folder_ / kLogNames[i]).string());
}

void Checkpoint::write_logs() {
  if (!logs_.front().file) {
    open_folder();
    fs::remove(folder_ / kRecordName);
    for (GrowingFile& log : logs_) log.file.value().truncate(0);
  }
  for (GrowingFile& log : logs_) {
    log.file.value().append(log.unwritten);
    log.checksum.add(log.unwritten);
    log.unwritten.clear();
  }
}

void Checkpoint::write_world(const Simulation& simulation) {
  const Stopwatch stopwatch;
  write_logs();
  const uint32_t tick = simulation.clock().tick;
  write_snapshot(simulation.snapshot(), world_file(tick).string());
  next_world_tick_ = tick;
  seconds_to_save_ = stopwatch.seconds();
}

void Checkpoint::write_record(const Simulation& simulation, const report::RunSummary& summary) {
  write_logs();
  record_.logs.clear();
  for (GrowingFile& log : logs_) {
    const LogFile& file = log.file.value();
    if (file.size() != 0) file.sync();
    record_.logs.emplace_back(file.size(), log.checksum.value());
  }
  record_.tick = simulation.clock().tick;
  if (next_world_tick_ && record_.tick - *next_world_tick_ >= warm_up_ticks_)
    record_.world_tick = next_world_tick_;
  record_.totals = simulation.totals();
  record_.summary = summary.saved();
  record_.activity_counts = activity_counts(simulation);

  const std::string bytes = to_bytes(record_);
  OutputFile file((folder_ / kRecordName).string());
  file.write(std::string(kCheckpointSignature) + to_bytes(hash_bytes(bytes)) + bytes);
  file.commit();
  has_record_ = true;
  next_world_tick_.reset();
  remove_other_worlds();
  since_saved_ = {};
}

void Checkpoint::remove_other_worlds() const {
  const fs::path kept = record_.world_tick ? world_file(*record_.world_tick) : fs::path();
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == ".snap" && entry.path() != kept) fs::remove(entry.path());
  }
}

}  // namespace droves::cli
