// Validation of a world that comes from a file, since the engines trust the state that they load.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "host/format/text.h"
#include "host/sim/initial_state.h"
#include "model/dna.h"
#include "model/limits.h"

namespace droves {
namespace {

using Fault = std::optional<std::string>;

// Far above what a run can reach, and far enough below 2^64 that ids cannot wrap round.
constexpr uint64_t kMostIds = uint64_t{1} << 62U;

bool is_possible(const Clock& clock, uint32_t day_length) {
  return clock.tick <= limits::kTicks && clock.since_dawn < day_length &&
         uint64_t{clock.day} + clock.since_dawn <= clock.tick;
}

template <class Test>
size_t first_failing(const std::vector<uint32_t>& column, Test test) {
  return static_cast<size_t>(std::ranges::find_if_not(column, test) - column.begin());
}

class PopulationCheck {
 public:
  PopulationCheck(const Model& model, const WorldState& state, KindId kind)
      : model_(model),
        state_(state),
        kind_(model.kinds[kind]),
        agents_(state.kinds[kind]),
        fields_(fields_of(model, kind_)) {}

  Fault first_fault() const {
    Fault fault = fault_in_ids();
    for (size_t i = 0; !fault && i < fields_.size(); ++i) fault = fault_in_column(i);
    if (!fault && !kind_.actions.empty()) fault = fault_in_actions();
    for (uint32_t i = 0; !fault && i < kind_.links.size(); ++i) fault = fault_in_link(i);
    return fault;
  }

 private:
  Fault fault_in_ids() const {
    const std::vector<uint64_t>& ids = agents_.ids;
    if (std::ranges::adjacent_find(ids, std::greater_equal()) != ids.end()) {
      return fmt::format("the ids of '{}' do not ascend", kind_.name);
    }
    if (agents_.next_id > kMostIds || (!ids.empty() && ids.back() >= agents_.next_id)) {
      return fmt::format("the next id of '{}' cannot be {}", kind_.name, agents_.next_id);
    }
    const uint64_t cells = kind_.grid ? cells_of(model_, *kind_.grid, state_.setup.params) : 0;
    if (kind_.grid && (ids.size() != cells || agents_.next_id != cells)) {
      return fmt::format("the grid '{}' must have {} cells", kind_.name, cells);
    }
    return std::nullopt;
  }

  Fault fault_in_column(size_t index) const {
    const Field& field = fields_[index];
    const std::vector<uint32_t>& column = agents_.columns[index];
    if (field.span == Field::Span::MidTick) return std::nullopt;
    if (column.size() != agents_.ids.size()) return wrong_length(field.name, column.size());
    const size_t row =
        std::min(first_out_of_range(field, column), first_bad_low_part(field, column));
    if (row == column.size()) return std::nullopt;
    return at(row,
              fmt::format("'{}' cannot be {}", field.name, field_text(kind_, field, column[row])));
  }

  // This and the next give the column's length if all its rows are right.
  size_t first_out_of_range(const Field& field, const std::vector<uint32_t>& column) const {
    if (field.type != Field::Type::Float)
      return first_failing(column, [most = most_in(field)](uint32_t bits) { return bits <= most; });
    if (field.role != Field::Role::Slot || field.index > kY)
      return first_failing(column, [](uint32_t bits) { return maths::is_finite(from_bits(bits)); });
    const float side = field.index == kX ? state_.setup.width : state_.setup.height;
    const float most = model_.world.wraps ? std::nextafter(side, 0.0F) : side;
    return first_failing(
        column, [most](uint32_t bits) { return from_bits(bits) >= 0 && from_bits(bits) <= most; });
  }

  /// A low part is no more than a rounding error. Only a position or a var has one while it is
  /// small.
  size_t first_bad_low_part(const Field& field, const std::vector<uint32_t>& column) const {
    if (!field.name.starts_with(kLowPrefix)) return column.size();
    const auto own = std::ranges::find(fields_, field.name.substr(kLowPrefix.size()), &Field::name);
    const std::vector<uint32_t>& highs =
        agents_.columns[static_cast<size_t>(own - fields_.begin())];
    const bool is_slot = field.role == Field::Role::SlotLow;
    for (size_t row = 0; row < column.size(); ++row) {
      if (column[row] == 0) continue;
      const float size = maths::abs(from_bits(column[row]));
      const float high = maths::abs(from_bits(highs[row]));
      const bool fits = is_slot && field.index <= kY
                            ? size <= 1
                            : (high >= kExtendedFrom || is_slot) && size <= high * 0x1p-20F;
      if (size == 0 || !fits) return row;
    }
    return column.size();
  }

  /// Of a field that is not a float.
  uint32_t most_in(const Field& field) const {
    switch (field.type) {
      case Field::Type::Action: return static_cast<uint32_t>(kind_.actions.size());
      case Field::Type::Status: return static_cast<uint32_t>(Status::Finished) - 1;
      case Field::Type::Letters: return low_word((uint64_t{1} << (2 * letters_in(field))) - 1);
      case Field::Type::Float:
      case Field::Type::Whole: break;
    }
    return field.most;
  }

  size_t letters_in(const Field& field) const {
    const size_t before = size_t{field.index} * dna::kLettersPerWord;
    return std::min<size_t>(dna::kLettersPerWord, kind_.dna.start.size() - before);
  }

  Fault fault_in_actions() const {
    const std::vector<uint32_t>& actions = column_for(Field::Role::Action);
    const std::vector<uint32_t>& statuses = column_for(Field::Role::Status);
    const std::vector<uint32_t>& seats = column_for(Field::Role::Seated);
    const std::vector<uint32_t>& goals = column_for(Field::Role::Goal);
    const std::vector<uint32_t>& orders = column_for(Field::Role::Ordered);
    const std::vector<uint32_t>& parts = column_for(Field::Role::TargetPart);
    const TargetKinds kinds(kind_, fields_, agents_);
    const bool has_targets = holds_targets(model_, kind_);
    if (has_targets && agents_.targets.size() != agents_.ids.size()) {
      return wrong_length("target", agents_.targets.size());
    }
    for (size_t row = 0; row < actions.size(); ++row) {
      const bool running = statuses[row] != static_cast<uint32_t>(Status::Idle);
      if (running && actions[row] == 0) return at(row, "it is busy, but has no action");
      if (!seats.empty() && seats[row] != 0 &&
          (!running || kind_.actions[actions[row] - 1].seat == Seat::None)) {
        return at(row, "it has a seat, but no action that takes one");
      }
      if (!goals.empty() && goals[row] != 0 && !running) {
        return at(row, "it has a goal, but is idle");
      }
      if (orders[row] != 0 && !running) return at(row, "it is under orders, but is idle");
      if (!parts.empty() && parts[row] != 0 && !(running && kinds[row]))
        return at(row, "its target is of no kind");
      const Reference target = has_targets ? agents_.targets[row] : 0;
      if (target != 0 &&
          !(running && may_target(kind_.actions[actions[row] - 1], kinds[row], target))) {
        return at(row, fmt::format("its target cannot be {}", target - 1));
      }
    }
    return std::nullopt;
  }

  // The target may have died since, but it must have been born.
  bool may_target(const Action& action, std::optional<KindId> of, Reference target) const {
    return of && (fixes_target(action) || action.seat != Seat::None) &&
           target <= state_.kinds[*of].next_id;
  }

  bool points_back(size_t field, size_t row, Reference linked) const {
    const std::optional<size_t> partner = row_in(agents_, linked - 1);
    if (!partner) return true;
    return *partner != row && linked_in(agents_, field, *partner) == agents_.ids[row] + 1;
  }

  // A linked agent may be gone too, if a command removed it.
  Fault fault_in_link(uint32_t index) const {
    const Link& link = kind_.links[index];
    const size_t field = field_for(fields_, Field::Role::Link, index);
    for (size_t row = 0; link.is_stored() && row < agents_.ids.size(); ++row) {
      const Reference linked = linked_in(agents_, field, row);
      const bool is_one_sided = link.type == Link::Type::Mutual && !points_back(field, row, linked);
      // Each part of a link has two fields, and follows the part before it.
      bool is_second = false;
      for (size_t back = 1; linked != 0 && back <= link.part; ++back)
        is_second = is_second || linked_in(agents_, field - 2 * back, row) != 0;
      if (linked > state_.kinds[link.of].next_id || is_one_sided || is_second) {
        return at(row, fmt::format("its link '{}' cannot hold {}", link.name, linked - 1));
      }
    }
    return std::nullopt;
  }

  /// Empty if the kind has no such field.
  const std::vector<uint32_t>& column_for(Field::Role role) const {
    static const std::vector<uint32_t> kNone;
    const auto field = std::ranges::find(fields_, role, &Field::role);
    if (field == fields_.end()) return kNone;
    return agents_.columns[static_cast<size_t>(field - fields_.begin())];
  }

  std::string wrong_length(const std::string& column, size_t length) const {
    return fmt::format("'{}' has {} agents but {} values of '{}'", kind_.name, agents_.ids.size(),
                       length, column);
  }

  std::string at(size_t row, const std::string& fault) const {
    return fmt::format("{} {}: {}", kind_.name, agents_.ids[row], fault);
  }

  const Model& model_;
  const WorldState& state_;
  const Kind& kind_;
  const Population& agents_;
  std::vector<Field> fields_;
};

}  // namespace

Fault first_fault(const Model& model, const WorldState& state) {
  if (!is_possible(state.clock, state.setup.day_length)) {
    return "the clock cannot be at " + clock_text(state.clock);
  }
  for (size_t i = 0; i < state.vars.size(); ++i) {
    if (maths::is_finite(state.vars[i])) continue;
    return fmt::format("the world's var '{}' cannot be {}", model.world.vars[i].name,
                       state.vars[i]);
  }
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    if (Fault fault = PopulationCheck(model, state, kind).first_fault()) return fault;
  }
  return std::nullopt;
}

}  // namespace droves
