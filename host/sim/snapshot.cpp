#include "host/sim/snapshot.h"

#include <filesystem>
#include <fstream>
#include <utility>

#include "host/sim/envelope.h"
#include "host/sim/system.h"
#include "model/limits.h"

namespace droves {
namespace {

// Commands are stored under these names, so that a later version can add others.
constexpr std::string_view kSetParam = "set";
constexpr std::string_view kReseed = "reseed";
constexpr std::string_view kDropAgent = "drop";
constexpr std::string_view kRemoveAgent = "remove";
constexpr std::string_view kPopulate = "populate";
constexpr std::string_view kChangeScenario = "scenario";
constexpr std::string_view kOrder = "order";

constexpr size_t kCountBytes = sizeof(uint64_t);

template <class Value, class Put>
void put_map(Encoder& out, const std::map<std::string, Value>& values, Put put_value) {
  out.count(values.size());
  for (const auto& [name, value] : values) {
    out.text(name);
    put_value(value);
  }
}

template <class Get>
auto get_map(EnvelopeReader& in, Get get_value) {
  std::map<std::string, decltype(get_value())> values;
  for (size_t left = in.count(kCountBytes); left > 0; --left) {
    std::string name = in.text();
    if (values.contains(name)) in.fail("it has '" + name + "' twice");
    values.emplace(std::move(name), get_value());
  }
  return values;
}

float get_real(EnvelopeReader& in) { return from_bits(in.word<uint32_t>()); }

void put_reals(Encoder& out, const std::map<std::string, float>& values) {
  put_map(out, values, [&](float value) { out.real(value); });
}

std::map<std::string, float> get_reals(EnvelopeReader& in) {
  return get_map(in, [&] { return get_real(in); });
}

void put_genome(Encoder& out, const Genome& genome) {
  out.text(genome.kind);
  put_reals(out, genome.genes);
  out.text(genome.dna);
}

Genome get_genome(EnvelopeReader& in) { return {in.text(), get_reals(in), in.text()}; }

void put_command(Encoder& out, const Command& command) {
  std::visit(Match{[&](const SetParam& set) {
                     out.text(kSetParam);
                     out.text(set.name);
                     out.real(set.value);
                   },
                   [&](const Reseed& reseed) {
                     out.text(kReseed);
                     out.word(reseed.seed);
                   },
                   [&](const DropAgent& drop) {
                     out.text(kDropAgent);
                     put_genome(out, drop.genome);
                     out.real(drop.x);
                     out.real(drop.y);
                   },
                   [&](const RemoveAgent& remove) {
                     out.text(kRemoveAgent);
                     out.text(remove.kind);
                     out.word(remove.id);
                   },
                   [&](const Populate& populate) {
                     out.text(kPopulate);
                     put_genome(out, populate.genome);
                     out.word(populate.copies);
                   },
                   [&](const ChangeScenario& change) {
                     out.text(kChangeScenario);
                     out.text(change.text);
                     put_reals(out, change.overrides);
                   },
                   [&](const Order& order) {
                     out.text(kOrder);
                     out.text(order.kind);
                     out.word(order.id);
                     out.text(order.action);
                     put_reals(out, order.vars);
                   }},
             command);
}

// Braces, unlike a call, work out their items in order.
Command get_command(EnvelopeReader& in) {
  const std::string type = in.text();
  if (type == kSetParam) return SetParam{in.text(), get_real(in)};
  if (type == kReseed) return Reseed{in.word<uint64_t>()};
  if (type == kDropAgent) return DropAgent{get_genome(in), get_real(in), get_real(in)};
  if (type == kRemoveAgent) return RemoveAgent{in.text(), in.word<uint64_t>()};
  if (type == kPopulate) return Populate{get_genome(in), in.word<uint32_t>()};
  if (type == kChangeScenario) return ChangeScenario{in.text(), get_reals(in)};
  if (type == kOrder) return Order{in.text(), in.word<uint64_t>(), in.text(), get_reals(in)};
  in.fail("its log has the unknown command '" + type + "'");
}

void put_inputs(Encoder& out, const Inputs& inputs) {
  out.word(inputs.seed);
  put_reals(out, inputs.overrides);
  out.text(inputs.first_scenario);
  out.count(inputs.log.size());
  for (const LoggedCommand& entry : inputs.log) {
    out.word(entry.tick);
    out.word<uint8_t>(entry.joined ? 1 : 0);
    put_command(out, entry.command);
  }
}

Inputs get_inputs(EnvelopeReader& in) {
  Inputs inputs;
  inputs.seed = in.word<uint64_t>();
  inputs.overrides = get_reals(in);
  inputs.first_scenario = in.text();
  for (size_t left = in.count(kCountBytes); left > 0; --left) {
    const auto tick = in.word<uint32_t>();
    if (!inputs.log.empty() && tick < inputs.log.back().tick) in.fail("its log is out of order");
    const bool joined = in.word<uint8_t>() != 0;
    inputs.log.push_back({tick, get_command(in), joined});
  }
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
  return snapshot;
}

Snapshot read_snapshot(const std::string& path, uint64_t memory_budget) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError({path}, "cannot read the snapshot: " + error.message());
  if (size > memory_budget) throw OutOfMemory("not enough memory to read '" + path + "'");
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw InputError({path}, "cannot read the snapshot");
  }
  return decode_snapshot(bytes, path, memory_budget);
}

void write_snapshot(const Snapshot& snapshot, const std::string& path) {
  OutputFile file(path);
  encode_snapshot(snapshot, [&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

}  // namespace droves
