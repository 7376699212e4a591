#include "host/save/snapshot.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "host/platform/file_source.h"
#include "host/platform/output_file.h"
#include "host/platform/read_file.h"
#include "host/platform/utf8_path.h"
#include "host/save/serialise.h"
#include "model/limits.h"

namespace droves {

void serialise(auto& archive, NamedPopulation& agents) {
  archive(agents.next_id, agents.refused, agents.ids, agents.actions, agents.columns,
          agents.targets);
}

void serialise(auto& archive, Snapshot& snapshot) {
  NamedState& state = snapshot.state;
  archive(snapshot.scenario, snapshot.inputs, state.clock, state.vars, state.kinds);
}

namespace {

bool could_lead_to(const std::vector<RevisionChange>& revisions, const Clock& clock) {
  return !revisions.empty() && revisions.front().tick == 0 && revisions.back().tick <= clock.tick &&
         std::ranges::is_sorted(revisions, {}, &RevisionChange::tick) &&
         std::ranges::count(revisions, 0U, &RevisionChange::revision) == 0;
}

}  // namespace

void encode_snapshot(const Snapshot& snapshot, const ByteSink& sink, Compression compression) {
  write_envelope(sink, [&](Encoder& out) { out(snapshot); }, compression);
}

Snapshot decode_snapshot(std::string_view bytes, const std::string& file, uint64_t memory_budget) {
  EnvelopeDecoder in(bytes, file, memory_budget);
  auto snapshot = in.next<Snapshot>();
  for (const auto& [kind, agents] : snapshot.state.kinds) {
    if (agents.actions.size() > limits::kActions) in.fail("a kind has too many actions");
  }
  in.finish();
  const std::vector<LoggedCommand>& log = snapshot.inputs.log;
  if (!log.empty() && log.back().tick > snapshot.state.clock.tick) {
    in.fail("its log runs ahead of its clock");
  }
  if (!could_lead_to(snapshot.inputs.revisions, snapshot.state.clock)) {
    in.fail("no run could have left its list of revisions");
  }
  return snapshot;
}

Snapshot read_snapshot(const std::string& path, uint64_t memory_budget) {
  if (const FileSource* source = FileSource::current())
    return decode_snapshot(source->read(path_from_utf8(path)).value_or(""), path, memory_budget);
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path_from_utf8(path), error);
  if (error) throw InputError({path}, "cannot read the snapshot: " + error.message());
  if (size > memory_budget) throw OutOfMemory("not enough memory to read '" + path + "'");
  const FileContents file = read_file(path_from_utf8(path), size);
  if (file.error) throw InputError({path}, "cannot read the snapshot");
  return decode_snapshot(file.bytes, path, memory_budget);
}

void write_snapshot(const Snapshot& snapshot, const std::string& path) {
  OutputFile file(path);
  encode_snapshot(snapshot, [&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

}  // namespace droves
