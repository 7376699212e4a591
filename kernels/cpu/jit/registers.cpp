#include "kernels/cpu/jit/registers.h"

#include <algorithm>
#include <map>
#include <utility>

namespace droves::kernels::cpu {
namespace {

/// No step needs more vectors than this at once, or more masks.
constexpr uint32_t kLeastVectors = 5;
constexpr uint32_t kLeastMasks = 3;

template <class Visit>
void each_argument(const LaneStep& step, Visit visit) {
  for (size_t i = 0; i < step.args.size() && step.args[i] != kNoStep; ++i) visit(i, step.args[i]);
}

}  // namespace

RegisterAllocator::RegisterAllocator(const std::vector<LaneStep>& steps, Mover& mover,
                                     uint32_t vectors, uint32_t masks, uint32_t first_slot)
    : steps_(steps),
      mover_(mover),
      values_(steps.size()),
      vectors_(vectors),
      masks_(masks),
      slots_(first_slot) {}

void RegisterAllocator::keep_inputs_of(std::span<const StepId> order) {
  for (const StepId id : order) {
    each_argument(steps_[id], [&](size_t /*which*/, StepId arg) {
      if (steps_[arg].pace < steps_[id].pace) values_[arg].is_kept = true;
    });
  }
}

void RegisterAllocator::begin(std::span<const StepId> order) {
  for (std::vector<StepId>* file : {&vectors_, &masks_}) std::ranges::fill(*file, kNoStep);
  position_ = 0;
  if (!order.empty()) pace_ = steps_[order.front()].pace;
  next_uses_.resize(order.size());
  for (auto at = static_cast<uint32_t>(order.size()); at-- > 0;) {
    const LaneStep& step = steps_[order[at]];
    values_[order[at]].made_at = at;
    each_argument(step, [&](size_t i, StepId arg) { next_uses_[at][i] = values_[arg].next_use; });
    each_argument(step, [&](size_t /*which*/, StepId arg) { values_[arg].next_use = at; });
  }
}

uint32_t RegisterAllocator::most_live(std::span<const StepId> order) const {
  const auto counts = [&](StepId id) {
    return steps_[id].pace == pace_ && !steps_[id].is_effect() &&
           (masks_.empty() || !steps_[id].is_mask());
  };
  int live = 0;
  int most = 0;
  for (size_t at = 0; at < order.size(); ++at) {
    each_argument(steps_[order[at]], [&](size_t i, StepId arg) {
      const auto& args = steps_[order[at]].args;
      const bool is_first = std::ranges::find(args, arg) == args.begin() + static_cast<int>(i);
      if (counts(arg) && is_first && next_uses_[at][i] == kNowhere) --live;
    });
    if (counts(order[at])) most = std::max(most, ++live);
  }
  return static_cast<uint32_t>(most);
}

void RegisterAllocator::pin_for_loop(std::span<const StepId> order) {
  std::map<StepId, size_t> uses;
  for (const StepId id : order) {
    if (steps_[id].is_total()) uses[id] = order.size();
    each_argument(steps_[id], [&](size_t which, StepId arg) {
      if (which == 0 && steps_[id].is_total()) return;
      if (steps_[arg].pace < pace_ && &file_of(arg) == &vectors_ &&
          steps_[arg].op != LaneOp::Address)
        ++uses[arg];
    });
  }
  std::vector<std::pair<StepId, size_t>> busiest(uses.begin(), uses.end());
  std::ranges::stable_sort(busiest, std::greater(), &std::pair<StepId, size_t>::second);
  const uint32_t needed = std::max(most_live(order) + 1, kLeastVectors);
  for (size_t i = 0; i < busiest.size() && needed + i < vectors_.size(); ++i) {
    const StepId id = busiest[i].first;
    steps_[id].is_total() ? take_register(id) : fetch(id);
    values_[id].is_pinned = true;
  }
}

std::vector<StepId>& RegisterAllocator::file_of(StepId value) {
  return steps_[value].is_mask() && !masks_.empty() ? masks_ : vectors_;
}

void RegisterAllocator::store(StepId value) {
  Place& place = values_[value].place;
  if (place.slot != kNowhere || steps_[value].is_constant()) return;
  if (free_slots_.empty() || values_[value].is_kept) free_slots_.push_back(slots_++);
  place.slot = free_slots_.back();
  free_slots_.pop_back();
  mover_.spill(value, place);
}

void RegisterAllocator::release_register(StepId value) {
  Value& own = values_[value];
  if (own.place.reg != kNowhere) file_of(value)[std::exchange(own.place.reg, kNowhere)] = kNoStep;
  own.locked_at = 0;
}

bool RegisterAllocator::evict_from(std::vector<StepId>& file) {
  StepId furthest = kNoStep;
  for (const StepId held : file) {
    if (held == kNoStep || values_[held].is_pinned || values_[held].locked_at != 0) continue;
    if (furthest == kNoStep || values_[held].next_use > values_[furthest].next_use) furthest = held;
  }
  if (furthest == kNoStep) return false;
  store(furthest);
  release_register(furthest);
  return true;
}

uint32_t RegisterAllocator::take_register(StepId value) {
  std::vector<StepId>& file = file_of(value);
  if (std::ranges::find(file, kNoStep) == file.end()) evict_from(file);
  const auto free = static_cast<uint32_t>(std::ranges::find(file, kNoStep) - file.begin());
  file.at(free) = value;
  if (&file == &vectors_) vectors_used_ = std::max(vectors_used_, free + 1);
  return values_[value].place.reg = free;
}

uint32_t RegisterAllocator::fetch(StepId value) {
  const Place& place = values_[value].place;
  if (place.reg != kNowhere) return place.reg;
  take_register(value);
  mover_.load(value, place);
  return place.reg;
}

void RegisterAllocator::use_arguments(StepId step) {
  has_used_arguments_ = true;
  each_argument(steps_[step], [&](size_t i, StepId arg) {
    values_[arg].next_use = next_uses_[position_][i];
    if (values_[arg].next_use == kNowhere && !values_[arg].is_pinned) release_register(arg);
  });
}

uint32_t RegisterAllocator::result_register(StepId step) {
  use_arguments(step);
  return take_register(step);
}

void RegisterAllocator::finish_step(StepId step) {
  if (!has_used_arguments_) use_arguments(step);
  has_used_arguments_ = false;
  ++position_;
  // Only now, since the instruction may have read a slot after a spill made room for its result.
  each_argument(steps_[step], [&](size_t /*which*/, StepId arg) {
    Value& value = values_[arg];
    if (value.next_use == kNowhere && !value.is_kept && value.place.slot != kNowhere)
      free_slots_.push_back(std::exchange(value.place.slot, kNowhere));
  });
  if (!values_[step].is_kept) return;
  store(step);
  if (values_[step].next_use == kNowhere) release_register(step);
}

void RegisterAllocator::enter_branch(uint64_t length) {
  branches_.push_back(position_);
  for (std::vector<StepId>* file : {&vectors_, &masks_}) {
    const uint64_t least = file == &masks_ ? kLeastMasks : kLeastVectors;
    const auto wanted = std::max(least, std::min<uint64_t>(length / 4, file->size() / 2));
    while (static_cast<uint64_t>(std::ranges::count(*file, kNoStep)) < wanted &&
           evict_from(*file)) {
    }
    for (const StepId held : *file) {
      if (held != kNoStep && values_[held].locked_at == 0)
        values_[held].locked_at = static_cast<uint32_t>(branches_.size());
    }
  }
}

void RegisterAllocator::leave_branch() {
  for (std::vector<StepId>* file : {&vectors_, &masks_}) {
    for (const StepId held : *file) {
      if (held == kNoStep) continue;
      Value& value = values_[held];
      // If the branch was skipped, what it fetched is not there.
      const bool is_older = steps_[held].pace < pace_ || value.made_at < branches_.back();
      if (value.locked_at == 0 && is_older) release_register(held);
      if (value.locked_at == branches_.size()) value.locked_at = 0;
    }
  }
  branches_.pop_back();
}

}  // namespace droves::kernels::cpu
