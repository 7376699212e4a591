#include "host/save/hash.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <new>

#include "host/save/serialise.h"

namespace droves {
namespace {

/// Precedes each part, so that no two states run together into the same bytes.
enum class Tag : uint8_t { Var = 1, Kind = 2, Column = 3, Targets = 4 };

template <class Word>
bool all_zero(const std::vector<Word>& column) {
  return std::ranges::all_of(column, [](Word word) { return word == 0; });
}

// An action's index shifts when another action is added, and its name does not.
void add_actions(Encoder& out, const Kind& kind, const std::vector<uint32_t>& column) {
  std::vector<uint64_t> names = {0};
  for (const Action& action : kind.actions) names.push_back(hash_bytes(action.name));
  std::vector<uint64_t> named(column.size());
  std::ranges::transform(column, named.begin(), [&](uint32_t action) {
    return action < names.size() ? names[action] : action;
  });
  out(named);
}

void add_population(Encoder& out, const Model& model, const Kind& kind, const Population& agents) {
  if (agents.next_id == 0 && agents.refused == 0) return;
  out(Tag::Kind, kind.name, agents.next_id, agents.refused, agents.ids);
  const std::vector<Field> fields = fields_of(model, kind);
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].span != Field::Span::Lasting || all_zero(agents.columns[i])) continue;
    out(Tag::Column, fields[i].name);
    if (fields[i].type == Field::Type::Action) {
      add_actions(out, kind, agents.columns[i]);
    } else {
      out(agents.columns[i]);
    }
  }
  if (!all_zero(agents.targets)) out(Tag::Targets, "", agents.targets);
}

}  // namespace

uint64_t hash_state(const Model& model, const WorldState& state) {
  Hasher hasher;
  Encoder out([&](std::string_view bytes) { hasher.add(bytes); });
  out(state.clock);
  for (size_t i = 0; i < state.vars.size(); ++i) {
    if (state.vars[i] != 0) out(Tag::Var, model.world.vars[i].name, state.vars[i]);
  }
  for (size_t i = 0; i < state.kinds.size(); ++i) {
    add_population(out, model, model.kinds[i], state.kinds[i]);
  }
  out.flush();
  return hasher.value();
}

std::string hash_text(uint64_t hash) { return fmt::format("{:016x}", hash); }

Hasher::Hasher() : state_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_64bits_reset(state_.get());
}

void Hasher::add(std::string_view bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

uint64_t Hasher::value() const { return XXH3_64bits_digest(state_.get()); }

uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

bool ends_with_checksum(std::string_view bytes) {
  const size_t checked = bytes.size() - sizeof(uint64_t);
  return hash_bytes(bytes.substr(0, checked)) == from_bytes<uint64_t>(bytes.substr(checked));
}

}  // namespace droves
