// The lab's data as bytes, for the journal and for other ranks. An outcome's form is part of the
// journal's format: see docs/lab.md.
#pragma once

#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "host/lab/batch_workers.h"
#include "host/save/codec.h"

namespace droves::lab {

/// What a rank needs before its first task.
struct WorkerInit {
  std::string bytes;
  bool is_snapshot = false;
  std::string file;
  Overrides fixed;
  uint64_t agents = 0;
};

/// Lists each type's members once, so that writing and reading cannot drift apart.
template <class Thing, class Visit>
void for_members(Thing& a, Visit visit) {
  using Type = std::remove_const_t<Thing>;
  if constexpr (std::same_as<Type, Clock>) {
    visit(a.tick, a.day, a.since_dawn);
  } else if constexpr (std::same_as<Type, MetricRow>) {
    visit(a.clock, a.counts, a.metrics);
  } else if constexpr (std::same_as<Type, Warning>) {
    visit(a.site, a.tick, a.id);
  } else if constexpr (std::same_as<Type, Verdict>) {
    visit(a.result, a.clock, a.values, a.shortfall);
  } else if constexpr (std::same_as<Type, Outcome>) {
    visit(a.run, a.seed, a.exploded, a.hash, a.last, a.verdicts, a.series, a.warnings,
          a.agent_ticks, a.peak, a.revision, a.incidents, a.digest);
  } else if constexpr (std::same_as<Type, Diagnostic>) {
    visit(a.location.file, a.location.line, a.location.column, a.message);
  } else if constexpr (std::same_as<Type, JobOptions>) {
    visit(a.length.amount, a.length.unit, a.every, a.most_agents, a.hashes, a.fits_expectations);
  } else if constexpr (std::same_as<Type, Job>) {
    visit(a.run, a.seed, a.setting, a.detail);
  } else if constexpr (std::same_as<Type, Task>) {
    visit(a.terms, a.jobs, a.threads);
  } else if constexpr (std::same_as<Type, WorkerResults>) {
    visit(a.outcomes, a.tasks_done, a.failure, a.is_bad_input, a.under_way);
  } else if constexpr (std::same_as<Type, BatchLimits>) {
    visit(a.batches, a.fewest_worlds, a.most_worlds, a.agents);
  } else if constexpr (std::same_as<Type, WorkerInit>) {
    visit(a.bytes, a.is_snapshot, a.file, a.fixed, a.agents);
  } else {
    visit(a.first, a.second);
  }
}

template <class Thing>
concept Byte = std::same_as<Thing, bool> || std::same_as<Thing, char> || std::is_enum_v<Thing>;
template <class Thing>
concept List = requires(Thing list) { list.size(); };
template <class Thing>
concept Maybe = requires(Thing maybe) { maybe.has_value(); };
template <std::floating_point Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;

template <class Thing>
void pack(std::string& bytes, const Thing& thing) {
  if constexpr (Byte<Thing>) {
    bytes += static_cast<char>(thing);
  } else if constexpr (std::unsigned_integral<Thing>) {
    append_word(bytes, thing);
  } else if constexpr (std::floating_point<Thing>) {
    append_word(bytes, bit_cast<BitsOf<Thing>>(thing));
  } else if constexpr (Maybe<Thing>) {
    pack(bytes, thing.has_value());
    if (thing) pack(bytes, *thing);
  } else if constexpr (List<Thing>) {
    append_word<uint64_t>(bytes, thing.size());
    for (const auto& item : thing) pack(bytes, item);
  } else {
    for_members(thing, [&](const auto&... members) { (pack(bytes, members), ...); });
  }
}

template <class Thing>
std::string packed(const Thing& thing) {
  std::string bytes;
  pack(bytes, thing);
  return bytes;
}

template <std::unsigned_integral Word>
Word take_word(std::string_view& bytes) {
  if (bytes.size() < sizeof(Word)) throw MachineError("a record of the lab's is cut short");
  const auto word = word_at<Word>(bytes);
  bytes.remove_prefix(sizeof(Word));
  return word;
}

template <class Thing>
struct ItemOf {
  using Type = typename Thing::value_type;
};
template <class Key, class Value>
struct ItemOf<std::map<Key, Value>> {
  using Type = std::pair<Key, Value>;
};

/// Takes it off the front of `bytes`.
template <class Thing>
Thing unpack(std::string_view& bytes) {
  Thing thing = {};
  if constexpr (Byte<Thing>) {
    thing = static_cast<Thing>(take_word<uint8_t>(bytes));
  } else if constexpr (std::unsigned_integral<Thing>) {
    thing = take_word<Thing>(bytes);
  } else if constexpr (std::floating_point<Thing>) {
    thing = bit_cast<Thing>(take_word<BitsOf<Thing>>(bytes));
  } else if constexpr (Maybe<Thing>) {
    if (unpack<bool>(bytes)) thing = unpack<typename Thing::value_type>(bytes);
  } else if constexpr (List<Thing>) {
    for (auto left = take_word<uint64_t>(bytes); left > 0; --left)
      thing.insert(thing.end(), unpack<typename ItemOf<Thing>::Type>(bytes));
  } else {
    for_members(thing, [&]<class... Members>(Members&... members) {
      ((members = unpack<Members>(bytes)), ...);
    });
  }
  return thing;
}

template <class Thing>
Thing unpacked(std::string_view bytes) {
  return unpack<Thing>(bytes);
}

}  // namespace droves::lab
