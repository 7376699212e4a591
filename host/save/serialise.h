// The parts that snapshots and recordings share. docs/snapshots.md gives their form.
// A `Reader` has the `version`, `word`, `count`, `text`, `column` and `fail` of an
// `EnvelopeReader`.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "host/format/text.h"
#include "host/save/codec.h"
#include "host/save/inputs.h"

namespace droves::stored {

// Commands are stored under these names, so that a later version can add others.
inline constexpr std::string_view kSetParam = "set";
inline constexpr std::string_view kReseed = "reseed";
inline constexpr std::string_view kDropAgent = "drop";
inline constexpr std::string_view kRemoveAgent = "remove";
inline constexpr std::string_view kPopulate = "populate";
inline constexpr std::string_view kChangeScenario = "scenario";
inline constexpr std::string_view kOrder = "order";
inline constexpr std::string_view kSetVar = "var";
inline constexpr std::string_view kSetValue = "value";
inline constexpr std::string_view kMoveAgent = "move";
inline constexpr std::string_view kSpawn = "spawn";
inline constexpr std::string_view kKill = "kill";
inline constexpr std::string_view kGap = "gap";

inline constexpr size_t kCountBytes = sizeof(uint64_t);

template <class Value, class Put>
void put_map(Encoder& out, const std::map<std::string, Value>& values, Put put_value) {
  out.count(values.size());
  for (const auto& [name, value] : values) {
    out.text(name);
    put_value(value);
  }
}

template <class Reader, class Get>
auto get_map(Reader& in, Get get_value) {
  std::map<std::string, decltype(get_value())> values;
  for (size_t left = in.count(kCountBytes); left > 0; --left) {
    std::string name = in.text();
    if (values.contains(name)) in.fail("it has '" + name + "' twice");
    values.emplace(std::move(name), get_value());
  }
  return values;
}

template <class Reader>
float get_real(Reader& in) {
  return from_bits(in.template word<uint32_t>());
}

template <class Reader>
double get_wide(Reader& in) {
  return bit_cast<double>(in.template word<uint64_t>());
}

/// The value of a param, or of a var in an order. Version 1 has these as float32.
template <class Reader>
double get_setting(Reader& in) {
  return in.version() == 1 ? as_written(get_real(in)) : get_wide(in);
}

inline void put_settings(Encoder& out, const std::map<std::string, double>& values) {
  put_map(out, values, [&](double value) { out.real(value); });
}

template <class Reader>
std::map<std::string, double> get_settings(Reader& in) {
  return get_map(in, [&] { return get_setting(in); });
}

inline void put_genome(Encoder& out, const Genome& genome) {
  out.text(genome.kind);
  put_map(out, genome.genes, [&](float value) { out.real(value); });
  out.text(genome.dna);
}

template <class Reader>
Genome get_genome(Reader& in) {
  return {in.text(), get_map(in, [&] { return get_real(in); }), in.text()};
}

inline void put_command(Encoder& out, const Command& command) {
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
                     put_settings(out, change.overrides);
                   },
                   [&](const Order& order) {
                     out.text(kOrder);
                     out.text(order.kind);
                     out.word(order.id);
                     out.text(order.action);
                     put_settings(out, order.vars);
                   },
                   [&](const SetVar& set) {
                     out.text(kSetVar);
                     out.text(set.name);
                     out.real(set.value);
                   },
                   [&](const SetValue& set) {
                     out.text(kSetValue);
                     out.text(set.kind);
                     out.word(set.id);
                     out.text(set.name);
                     out.real(set.value);
                   },
                   [&](const MoveAgent& move) {
                     out.text(kMoveAgent);
                     out.text(move.kind);
                     out.word(move.id);
                     out.real(move.x);
                     out.real(move.y);
                   },
                   [&](const Spawn& spawn) {
                     out.text(kSpawn);
                     out.text(spawn.kind);
                     put_settings(out, spawn.values);
                     out.text(spawn.dna);
                   },
                   [&](const Kill& kill) {
                     out.text(kKill);
                     out.text(kill.kind);
                     out.column(kill.ids);
                   },
                   [&](const Gap&) { out.text(kGap); }},
             command);
}

// Braces, unlike a call, work out their items in order.
template <class Reader>
Command get_command(Reader& in) {
  const std::string type = in.text();
  const auto id = [&] { return in.template word<uint64_t>(); };
  if (type == kSetParam) return SetParam{in.text(), get_setting(in)};
  if (type == kReseed) return Reseed{in.template word<uint64_t>()};
  if (type == kDropAgent) return DropAgent{get_genome(in), get_real(in), get_real(in)};
  if (type == kRemoveAgent) return RemoveAgent{in.text(), id()};
  if (type == kPopulate) return Populate{get_genome(in), in.template word<uint32_t>()};
  if (type == kChangeScenario) return ChangeScenario{in.text(), get_settings(in)};
  if (type == kOrder) return Order{in.text(), id(), in.text(), get_settings(in)};
  if (type == kSetVar) return SetVar{in.text(), get_wide(in)};
  if (type == kSetValue) return SetValue{in.text(), id(), in.text(), get_wide(in)};
  if (type == kMoveAgent) return MoveAgent{in.text(), id(), get_real(in), get_real(in)};
  if (type == kSpawn) return Spawn{in.text(), get_map(in, [&] { return get_wide(in); }), in.text()};
  if (type == kKill) return Kill{in.text(), in.template column<uint64_t>()};
  if (type == kGap) return Gap{};
  in.fail("its log has the unknown command '" + type + "'");
}

inline void put_log(Encoder& out, std::span<const LoggedCommand> log) {
  out.count(log.size());
  for (const LoggedCommand& entry : log) {
    out.word(entry.tick);
    out.word<uint8_t>(entry.joined ? 1 : 0);
    put_command(out, entry.command);
  }
}

template <class Reader>
std::vector<LoggedCommand> get_log(Reader& in) {
  std::vector<LoggedCommand> log;
  for (size_t left = in.count(kCountBytes); left > 0; --left) {
    const auto tick = in.template word<uint32_t>();
    if (!log.empty() && tick < log.back().tick) in.fail("its log is out of order");
    const bool joined = in.template word<uint8_t>() != 0;
    log.push_back({tick, get_command(in), joined});
  }
  return log;
}

}  // namespace droves::stored
