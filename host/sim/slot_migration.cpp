#include "host/sim/slot_migration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "cpu_ref/edits.h"
#include "host/scenario/scenario.h"
#include "host/scenario/topological_sort.h"

namespace droves {
namespace {

class SlotMigration {
 public:
  SlotMigration(const Model& model, std::optional<KindId> kind, WorldState& state,
                std::vector<std::string>& resets)
      : model_(model),
        kind_(kind),
        slots_(kind ? model.kinds[*kind].slots : model.world.vars),
        owner_(kind ? "'" + model.kinds[*kind].name + "'" : "the world"),
        state_(state),
        resets_(resets) {}

  bool run(const Model& from, const std::vector<Slot>& before) {
    std::map<std::string_view, const Slot*> unmatched;
    for (const Slot& slot : before) unmatched[slot.name] = &slot;
    std::set<uint32_t> fresh;
    bool genes_differ = false;
    for (uint32_t i = 0; i < slots_.size(); ++i) {
      const auto old = unmatched.extract(slots_[i].name);
      if (old.empty()) {
        fresh.insert(i);
      } else if (renumber_labels(from, old.mapped()->list, i)) {
        genes_differ = genes_differ || slots_[i].role == Slot::Role::Gene;
      }
    }
    for (const auto& [name, slot] : unmatched)
      resets_.push_back(fmt::format("'{}' of {} is gone", name, owner_));
    for (const uint32_t slot : fresh) {
      resets_.push_back(fmt::format("'{}' of {} is new, and has its {} value", slots_[slot].name,
                                    owner_, slots_[slot].updated ? "updated" : "start"));
    }
    give_start_values(fresh);
    for (const auto& [slot, rows] : orphans_) start_again(slot, rows);
    give_updated_values(fresh);
    return genes_differ;
  }

 private:
  size_t rows() const { return kind_ ? state_.kinds[*kind_].ids.size() : 1; }

  /// A label is a small whole number, and so has no low part.
  double label_at(uint32_t slot, size_t row) const {
    return kind_ ? from_bits(state_.kinds[*kind_].columns[slot][row]) : state_.vars[slot];
  }
  void set_label(uint32_t slot, size_t row, double value) {
    if (kind_) {
      state_.kinds[*kind_].columns[slot][row] = to_bits(static_cast<float>(value));
    } else {
      state_.vars[slot] = value;
    }
  }

  void assign(std::span<const Argument> values) {
    kind_ ? ref::assign_slots(model_, *kind_, values, state_)
          : ref::assign_world_vars(model_, values, state_);
  }

  /// Returns whether any label has moved or gone.
  bool renumber_labels(const Model& from, ListId earlier, uint32_t slot) {
    const ListId later = slots_[slot].list;
    if (!earlier || !later) return false;
    const std::vector<std::string>& old = from.lists[*earlier].labels;
    const std::vector<std::string>& now = model_.lists[*later].labels;
    if (now.size() >= old.size() && std::equal(old.begin(), old.end(), now.begin())) return false;
    std::vector<size_t> places;
    places.reserve(old.size());
    for (const std::string& label : old)
      places.push_back(static_cast<size_t>(std::ranges::find(now, label) - now.begin()));
    std::set<std::string_view> lost;
    for (size_t row = 0; row < rows(); ++row) {
      const double value = label_at(slot, row);
      if (value < 0 || value >= static_cast<double>(old.size()) || value != std::floor(value))
        continue;
      const auto label = static_cast<size_t>(value);
      if (places[label] < now.size()) {
        set_label(slot, row, static_cast<double>(places[label]));
      } else {
        lost.insert(old[label]);
        orphans_[slot].push_back(row);
      }
    }
    for (const std::string_view label : lost) {
      resets_.push_back(
          fmt::format("'{}' of {} has its start value where it was '{}', which is gone",
                      slots_[slot].name, owner_, label));
    }
    return true;
  }

  void start_again(uint32_t slot, std::span<const size_t> some) {
    std::vector<double> kept(rows());
    for (size_t row = 0; row < kept.size(); ++row) kept[row] = label_at(slot, row);
    assign(std::array{Argument{slot, slots_[slot].start}});
    for (const size_t row : some) kept[row] = label_at(slot, row);
    for (size_t row = 0; row < kept.size(); ++row) set_label(slot, row, kept[row]);
  }

  /// Each after those that its start and its bounds read.
  std::vector<uint32_t> start_order() const {
    if (kind_) return model_.kinds[*kind_].birth_order;
    std::vector<uint32_t> order;
    for (const Statement& statement : model_.world.start) {
      if (statement.type == Statement::Type::Assign) order.push_back(statement.index);
    }
    return order;
  }

  void give_start_values(const std::set<uint32_t>& fresh) {
    std::vector<Argument> values;
    for (const uint32_t slot : start_order()) {
      if (fresh.contains(slot)) values.push_back({slot, slots_[slot].start});
    }
    assign(values);
  }

  /// Where new slots' `updated` read each other in a cycle, which the loader cannot rule out since
  /// it does not know which are new, one reads a start value.
  void give_updated_values(std::set<uint32_t> fresh) {
    std::vector<Argument> values;
    const auto is_updated = [&](uint32_t slot) { return slots_[slot].updated.has_value(); };
    const std::function<void(uint32_t)> visit = [&](uint32_t index) {
      if (fresh.erase(index) == 0) return;
      const Slot& slot = slots_[index];
      const Formula value = slot.updated.value_or(slot.start);
      for (const uint32_t need : loader::indices_read(
               model_.exprs, {value.expr, slot.min, slot.max}, kind_ ? Form::Slot : Form::WorldVar))
        visit(need);
      values.push_back({index, value});
    };
    if (!orphans_.empty() || std::ranges::any_of(fresh, is_updated)) {
      for (const uint32_t slot : start_order()) visit(slot);
    }
    assign(values);
  }

  const Model& model_;
  std::optional<KindId> kind_;
  const std::vector<Slot>& slots_;
  std::string owner_;
  WorldState& state_;
  std::vector<std::string>& resets_;
  std::map<uint32_t, std::vector<size_t>> orphans_;  ///< By slot, the rows whose label is gone.
};

}  // namespace

bool migrate_slots(const Model& from, const std::vector<Slot>& before, const Model& to,
                   std::optional<KindId> kind, WorldState& state,
                   std::vector<std::string>& resets) {
  return SlotMigration(to, kind, state, resets).run(from, before);
}

}  // namespace droves
