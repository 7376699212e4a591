#include "host/sim/carry_over.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "cpu_ref/edits.h"
#include "host/format/text.h"
#include "host/save/named_state.h"
#include "host/sim/renames.h"
#include "host/sim/slot_migration.h"
#include "host/sim/state_editor.h"
#include "model/dna.h"

namespace droves {
namespace {

/// All that decides what a running action of this kind, or its brain, keeps from tick to tick.
auto shape_of_actions(const Model& model, const Kind& kind) {
  const auto shape_of = [&](const Action& action) {
    std::string targets;
    for (const Sense& part : target_senses(kind, action))
      targets += model.kinds[part.of].name + " ";
    return std::tuple(action.name, targets, fixes_target(action), can_last(model, action),
                      draws_at_choice(model, action), action.patience.has_value(),
                      pursues(kind, action), action.seat, claims_to_begin(action),
                      action.undo.empty(), action.is_external);
  };
  std::set<decltype(shape_of(kind.actions[0]))> actions;
  for (const Action& action : kind.actions) actions.insert(shape_of(action));
  std::vector<std::string> goals;
  goals.reserve(kind.brain.goals.size());
  for (const Goal& goal : kind.brain.goals) goals.push_back(goal.name);
  std::vector<std::tuple<std::string, bool, bool, std::string>> branches;
  for (const TreeNode& node : kind.brain.nodes) {
    for (const auto [is_node, index] : node.children) {
      branches.emplace_back(node.path, node.is_sequence, is_node,
                            is_node ? kind.brain.nodes[index].path : kind.actions[index].name);
    }
  }
  return std::tuple(actions, kind.brain.pick == Brain::Pick::Best, goals, branches);
}

/// All that `conceive` keeps a copy of.
auto shape_of_genome(const Kind& kind) {
  std::vector<std::string> genes;
  for (const Slot& slot : kind.slots) {
    if (slot.role == Slot::Role::Gene) genes.push_back(slot.name);
  }
  std::ranges::sort(genes);
  return std::pair(genes, kind.dna.start.size());
}

bool ends_with_action(const Field& field) {
  using Role = Field::Role;
  return field.role == Role::Status || field.role == Role::Performed ||
         field.role == Role::Waited || field.role == Role::Lag || field.role == Role::ChosenTick ||
         field.role == Role::ChosenDay || field.role == Role::Leader ||
         field.role == Role::Seated || field.role == Role::Goal || field.role == Role::Cursor ||
         field.role == Role::TargetPart || field.role == Role::Ordered ||
         field.role == Role::LastAction || field.role == Role::Headway ||
         field.role == Role::Detour;
}

/// Keeps the first `kept` letters, and takes the rest from `start`.
void refill_dna_word(std::vector<uint32_t>& column, uint32_t word, size_t kept,
                     const std::vector<uint8_t>& start) {
  uint32_t mask = 0;
  uint32_t fresh = 0;
  for (uint32_t i = 0; i < dna::kLettersPerWord; ++i) {
    const size_t letter = size_t{word} * dna::kLettersPerWord + i;
    if (letter >= start.size()) break;
    if (letter < kept) {
      mask |= 3U << 2 * i;
    } else {
      fresh |= uint32_t{start[letter]} << 2 * i;
    }
  }
  for (uint32_t& bits : column) bits = (bits & mask) | fresh;
}

/// A var has a low part only if its scenario can give it more digits than a float32 holds.
void report_rounding(const NamedState& named, const Model& to, std::vector<std::string>& resets) {
  for (const Kind& kind : to.kinds) {
    const auto agents = named.kinds.find(kind.name);
    if (agents == named.kinds.end()) continue;
    const std::vector<Field> fields = fields_of(to, kind);
    for (uint32_t slot = 0; slot < kind.slots.size(); ++slot) {
      const auto low = agents->second.columns.find(std::string(kLowPrefix) + fields[slot].name);
      if (low == agents->second.columns.end() ||
          field_for(fields, Field::Role::SlotLow, slot) < fields.size() ||
          std::ranges::all_of(low->second, [](uint32_t bits) { return from_bits(bits) == 0; }))
        continue;
      resets.push_back(fmt::format("'{}' of '{}' now keeps about 7 digits, and has been rounded",
                                   kind.slots[slot].name, kind.name));
    }
  }
}

/// Completes a state that `restore_state` has matched by name, in which all that is new is zero.
class Migration {
 public:
  Migration(const Model& from, Setup earlier, const Model& to, WorldState& state,
            std::vector<std::string>& resets)
      : from_(from), earlier_(std::move(earlier)), to_(to), state_(state), resets_(resets) {}

  void run(uint64_t memory_budget) {
    migrate_slots(from_, from_.world.vars, to_, std::nullopt, state_, resets_);
    for (const Kind& old : from_.kinds) {
      if (find_named(to_.kinds, old.name) != nullptr) continue;
      resets_.push_back(fmt::format("the kind '{}' is gone, with its agents", old.name));
    }
    std::vector<KindId> fresh;
    for (KindId kind = 0; kind < to_.kinds.size(); ++kind) {
      if (const Kind* old = kept(to_.kinds[kind])) {
        migrate_kind(*old, kind);
      } else {
        fresh.push_back(kind);
      }
    }
    // Other kinds' birth rules may read the cells of a grid.
    std::ranges::stable_partition(fresh,
                                  [&](KindId kind) { return to_.kinds[kind].grid.has_value(); });
    for (const KindId kind : fresh) add_kind(kind, memory_budget);
    for (const KindId kind : fresh) ref::link_founders(to_, kind, state_);
    ref::recount_tallies(to_, state_);
  }

 private:
  /// Null for a kind that is new, or is a grid with other cells than it had.
  const Kind* kept(const Kind& now) const {
    const Kind* old = find_named(from_.kinds, now.name);
    const bool is_relaid = old != nullptr && now.grid &&
                           grid_shape(from_, *old, earlier_) != grid_shape(to_, now, state_.setup);
    return is_relaid ? nullptr : old;
  }

  template <class Test>
  void clear_fields(KindId kind, Test test) {
    const std::vector<Field> fields = fields_of(to_, to_.kinds[kind]);
    for (size_t i = 0; i < fields.size(); ++i) {
      if (test(fields[i])) std::ranges::fill(state_.kinds[kind].columns[i], 0);
    }
  }

  void migrate_links(const Kind& old, KindId kind) {
    const Kind& now = to_.kinds[kind];
    for (const Link& link : old.links) {
      if (link.part != 0 || !link.is_stored() || link.is_hidden ||
          std::ranges::count(now.links, link.declared_name(), &Link::declared_name) != 0)
        continue;
      resets_.push_back(
          fmt::format("the link '{}' of '{}' is gone", link.declared_name(), now.name));
    }
    for (uint32_t i = 0; i < now.links.size(); ++i) {
      const Link& link = now.links[i];
      const Link* was = find_named(old.links, link.name);
      // A trait has gone from one kind to several, or back.
      const auto namesake =
          std::ranges::find(old.links, link.declared_name(), &Link::declared_name);
      if (was == nullptr && link.part == 0 && namesake != old.links.end() &&
          (namesake->parts == 1 || link.parts == 1))
        was = &*namesake;
      if (!link.is_stored() || was == nullptr) continue;
      const bool holds_same = was->name == link.name &&
                              from_.kinds[was->of].name == to_.kinds[link.of].name &&
                              kept(to_.kinds[link.of]) != nullptr;
      if (holds_same && (was->type == link.type || link.type == Link::Type::Plain)) continue;
      clear_fields(kind, [&](const Field& field) {
        return (field.role == Field::Role::Link || field.role == Field::Role::LinkHigh) &&
               field.index == i;
      });
      resets_.push_back(fmt::format("the link '{}' of '{}' has changed, and is empty",
                                    link.declared_name(), now.name));
    }
  }

  void forget_mates(KindId kind) {
    clear_fields(kind, [](const Field& field) { return is_mate_field(field.role); });
    resets_.push_back(
        fmt::format("the genes of '{}' have changed, so the next litters have one parent",
                    to_.kinds[kind].name));
  }

  void add_kind(KindId kind, uint64_t memory_budget) {
    state_.kinds[kind] = {};
    state_.kinds[kind].columns.resize(fields_of(to_, to_.kinds[kind]).size());
    ref::SpawnRequest founders = ref::founders_of(to_, state_, kind);
    const uint32_t count = founders.count =
        static_cast<uint32_t>(std::min<uint64_t>(founders.count, ref::limit_of(to_, state_, kind)));
    require_room_in_state(to_, kind, count, memory_budget);
    ref::spawn_agents(to_, founders, state_);
    const std::string& name = to_.kinds[kind].name;
    resets_.push_back(
        find_named(from_.kinds, name) != nullptr
            ? fmt::format("the grid '{}' has other cells, so all of its values start again", name)
            : fmt::format("the kind '{}' is new, and starts with {}", name,
                          counted(count, "agent")));
  }

  // Start values may read DNA, so that goes first.
  void migrate_kind(const Kind& old, KindId kind) {
    const Kind& now = to_.kinds[kind];
    if (old.dna.start.size() != now.dna.start.size()) resize_dna(old.dna.start.size(), kind);
    const bool lost_cells = std::ranges::any_of(now.senses, [&](const Sense& sense) {
      return to_.kinds[sense.of].grid && kept(to_.kinds[sense.of]) == nullptr;
    });
    if (shape_of_actions(from_, old) != shape_of_actions(to_, now) ||
        (lost_cells && !now.actions.empty()))
      end_actions(kind);
    migrate_links(old, kind);
    const bool has_new_labels = migrate_slots(from_, old.slots, to_, kind, state_, resets_);
    if (old.conceives && now.conceives &&
        (has_new_labels || shape_of_genome(old) != shape_of_genome(now)))
      forget_mates(kind);
  }

  void resize_dna(size_t old_length, KindId kind) {
    const Kind& now = to_.kinds[kind];
    const std::vector<Field> fields = fields_of(to_, now);
    for (size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].role != Field::Role::Dna) continue;
      refill_dna_word(state_.kinds[kind].columns[i], fields[i].index, old_length, now.dna.start);
    }
    resets_.push_back(fmt::format("the DNA of '{}' went from {} to {}", now.name, old_length,
                                  counted(now.dna.start.size(), "letter")));
  }

  void end_actions(KindId kind) {
    clear_fields(kind, ends_with_action);
    std::ranges::fill(state_.kinds[kind].targets, 0);
    resets_.push_back(fmt::format("the actions of '{}' have changed, so each decides anew",
                                  to_.kinds[kind].name));
  }

  const Model& from_;
  Setup earlier_;
  const Model& to_;
  WorldState& state_;
  std::vector<std::string>& resets_;
};

}  // namespace

WorldState carry_over(const Model& from, const Model& to, const Setup& setup, WorldState state,
                      uint64_t memory_budget, std::vector<std::string>& resets) {
  Setup earlier = state.setup;
  const Model renamed = with_later_names(from, to);
  NamedState named = name_state(renamed, std::move(state));
  report_rounding(named, to, resets);
  WorldState carried = restore_state(to, setup, std::move(named)).state;
  Migration(renamed, std::move(earlier), to, carried, resets).run(memory_budget);
  return carried;
}

void require_room_in_state(const Model& model, KindId kind, uint64_t count,
                           uint64_t memory_budget) {
  const size_t fields = fields_of(model, model.kinds[kind]).size();
  const uint64_t bytes_each = fields * sizeof(uint32_t) + sizeof(uint64_t) + sizeof(Reference);
  require_room(model.kinds[kind].name, count, count * bytes_each, memory_budget);
}

std::optional<std::array<float, 3>> grid_shape(const Model& model, const Kind& kind,
                                               const Setup& setup) {
  if (!kind.grid) return std::nullopt;
  return std::array{static_cast<float>(model.exprs.evaluate(kind.grid->side, setup.params)),
                    setup.width, setup.height};
}

}  // namespace droves
