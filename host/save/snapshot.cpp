#include "host/save/snapshot.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "host/platform/output_file.h"
#include "host/platform/read_file.h"
#include "host/platform/utf8_path.h"
#include "host/save/envelope.h"
#include "host/save/serialise.h"
#include "model/limits.h"

namespace droves {
namespace {

using namespace stored;

void put_inputs(Encoder& out, const Inputs& inputs) {
  out.word(inputs.seed);
  put_settings(out, inputs.overrides);
  out.text(inputs.first_scenario);
  put_log(out, inputs.log);
  out.count(inputs.revisions.size());
  for (const RevisionChange& change : inputs.revisions) {
    out.word(change.tick);
    out.word(change.revision);
  }
}

std::vector<RevisionChange> get_revisions(EnvelopeReader& in) {
  if (in.version() == 1) return {{.revision = 1}};
  std::vector<RevisionChange> revisions(in.count(2 * sizeof(uint32_t)));
  for (RevisionChange& change : revisions) change = {in.word<uint32_t>(), in.word<uint32_t>()};
  return revisions;
}

bool could_lead_to(const std::vector<RevisionChange>& revisions, const Clock& clock) {
  return !revisions.empty() && revisions.front().tick == 0 && revisions.back().tick <= clock.tick &&
         std::ranges::is_sorted(revisions, {}, &RevisionChange::tick) &&
         std::ranges::count(revisions, 0U, &RevisionChange::revision) == 0;
}

Inputs get_inputs(EnvelopeReader& in) {
  Inputs inputs;
  inputs.seed = in.word<uint64_t>();
  inputs.overrides = get_settings(in);
  inputs.first_scenario = in.text();
  inputs.log = get_log(in);
  inputs.revisions = get_revisions(in);
  return inputs;
}

void put_population(Encoder& out, const NamedPopulation& agents) {
  out.word(agents.next_id);
  out.word(agents.refused);
  out.column(agents.ids);
  out.count(agents.actions.size());
  for (const std::string& action : agents.actions) out.text(action);
  put_map(out, agents.columns, [&](const std::vector<uint32_t>& column) { out.column(column); });
  out.column(agents.targets);
}

NamedPopulation get_population(EnvelopeReader& in) {
  NamedPopulation agents;
  agents.next_id = in.word<uint64_t>();
  agents.refused = in.word<uint64_t>();
  agents.ids = in.column<uint64_t>();
  const size_t actions = in.count(kCountBytes);
  if (actions > limits::kActions) in.fail("a kind has too many actions");
  while (agents.actions.size() < actions) agents.actions.push_back(in.text());
  agents.columns = get_map(in, [&] { return in.column<uint32_t>(); });
  agents.targets = in.column<Reference>();
  return agents;
}

void put_state(Encoder& out, const NamedState& state) {
  out.word(state.clock.tick);
  out.word(state.clock.day);
  out.word(state.clock.since_dawn);
  put_map(out, state.vars, [&](double value) { out.real(value); });
  put_map(out, state.kinds, [&](const NamedPopulation& agents) { put_population(out, agents); });
}

NamedState get_state(EnvelopeReader& in) {
  NamedState state;
  state.clock.tick = in.word<uint32_t>();
  state.clock.day = in.word<uint32_t>();
  state.clock.since_dawn = in.word<uint32_t>();
  state.vars = get_map(in, [&] { return bit_cast<double>(in.word<uint64_t>()); });
  state.kinds = get_map(in, [&] { return get_population(in); });
  return state;
}

}  // namespace

void encode_snapshot(const Snapshot& snapshot, const ByteSink& sink) {
  write_envelope(sink, [&](Encoder& out) {
    out.text(snapshot.scenario);
    put_inputs(out, snapshot.inputs);
    put_state(out, snapshot.state);
  });
}

Snapshot decode_snapshot(std::string_view bytes, const std::string& file, uint64_t memory_budget) {
  EnvelopeReader in(bytes, file, memory_budget);
  Snapshot snapshot;
  snapshot.scenario = in.text();
  snapshot.inputs = get_inputs(in);
  snapshot.state = get_state(in);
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
