#include "tests/cuda_emulator/card/warp.h"

#include <algorithm>
#include <utility>

#include "tests/cuda_emulator/error.h"

namespace droves::emulator {

void Warp::start(std::uint32_t index, unsigned lane_order) {
  const Launch& launch = *block.launch;
  const Kernel& code = kernel();
  index_ = index;
  lane_order_ = lane_order;
  const auto special = [&](Special which) -> auto& { return special_[static_cast<int>(which)]; };
  for (unsigned lane = 0; lane < kLanes; ++lane)
    special(Special::Thread)[lane] = index * kLanes + lane;
  special(Special::Warp).fill(index);
  special(Special::Block).fill(block.index);
  special(Special::BlockSize).fill(launch.threads);
  special(Special::GridSize).fill(launch.blocks);
  special(Special::SharedSize).fill(launch.shared_bytes);

  if (registers_.size() < code.register_bytes) {
    registers_.resize(code.register_bytes, std::byte{kPoison});
  }
  poisoned_.assign(code.poisoned_bytes, std::byte{kPoison});
  // The decoder never makes a constant a destination.
  banks_ = {registers_.data(), poisoned_.data(), const_cast<std::byte*>(code.constants.data()),
            reinterpret_cast<std::byte*>(special_.data())};
  local_ready_ = false;

  live_ = kAllLanes >> (kLanes - std::min(kLanes, launch.threads - index * kLanes));
  waiting_ = at_barrier_ = 0;
  barrier_ = nullptr;
  yielded_.clear();
  paths_.assign(1, {code.entry, live_});
}

void Warp::poison_local_memory() {
  const std::size_t size = std::size_t{kLanes} * kernel().local_bytes;
  if (local_.size() < size) local_.resize(size);
  std::memset(local_.data(), kPoison, size);
  local_ready_ = true;
}

void Warp::schedule(Mask mask, std::uint32_t pc) {
  auto place = paths_.end();
  while (place != paths_.begin() && place[-1].pc < pc) --place;
  if (place != paths_.begin() && place[-1].pc == pc) {
    place[-1].lanes |= mask;
  } else {
    paths_.insert(place, {pc, mask});
  }
}

void Warp::run_path() {
  pc_ = paths_.back().pc;
  active_ = paths_.back().lanes;
  paths_.pop_back();
  limit_ = paths_.empty() ? ~0U : paths_.back().pc;
  const Instruction* code = kernel().code.data();
  const int threads = std::popcount(active_);
  std::uint64_t steps = 0;
  do {
    const Instruction& instruction = code[pc_++];
    steps += instruction.counted;
    Mask mask = active_;
    if (instruction.guard.present()) mask &= predicate(instruction.guard);
    if (mask != 0) instruction.run(*this, instruction, mask);
  } while (pc_ < limit_);
  block.instructions += steps * threads;
  if (active_ != 0) schedule(active_, pc_);
}

void Warp::run() {
  block.races.begin_warp(block.index, index_);
  try {
    do {
      for (const Path& path : std::exchange(yielded_, {})) schedule(path.lanes, path.pc);
      while (!paths_.empty()) run_path();
    } while (!yielded_.empty());
    if (waiting_ != 0) {
      const unsigned lane = first_lane(waiting_);
      pc_ = waiting_at_[lane] + 1;
      violation(CUDA_ERROR_LAUNCH_FAILED,
                "thread {} waits for lanes {:#010x}, which can never all arrive", thread(lane),
                members(lane));
    }
  } catch (const Error& error) {
    violation(error.code, "kernel {}, PTX line {}, block {}: {}", kernel().name,
              kernel().code[pc_ - 1].line, block.index, error.what());
  }
}

void Warp::exit(Mask mask) {
  suspend(mask);
  live_ &= ~mask;
  release_complete_groups();
}

void Warp::wait_for_members(const Instruction& instruction, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    members_[lane] = get(instruction.operands[kLastOperand], lane);
    waiting_at_[lane] = pc_ - 1;
    if ((members_[lane] & lane_bit(lane)) == 0) {
      violation(CUDA_ERROR_ILLEGAL_INSTRUCTION, "thread {} is not in its own mask {:#010x}",
                thread(lane), members_[lane]);
    }
  });
  suspend(mask);
  waiting_ |= mask;
  release_complete_groups();
}

// Members may meet at different instructions, so long as those are of the same sort.
void Warp::release_complete_groups() {
  const std::vector<Instruction>& code = kernel().code;
  for (Mask rest = waiting_; rest != 0;) {
    const unsigned leader = first_lane(rest);
    Mask group = members(leader);
    bool complete = (group & ~waiting_) == 0;
    for_lanes(group & waiting_, [&](unsigned lane) {
      const bool same = members_[lane] == members_[leader] &&
                        code[waiting_at_[lane]].inner == code[waiting_at_[leader]].inner;
      complete = complete && same;
      if (same) rest &= ~lane_bit(lane);
    });
    if (!complete) continue;
    waiting_ &= ~group;
    while (group != 0) {
      const std::uint32_t pc = waiting_at_[first_lane(group)];
      Mask here = 0;
      for_lanes(group,
                [&](unsigned lane) { here |= waiting_at_[lane] == pc ? lane_bit(lane) : 0; });
      code[pc].inner(*this, code[pc], here);
      schedule(here, pc + 1);
      group &= ~here;
    }
  }
}

void Warp::wait_at_barrier(const Instruction& instruction, Mask mask) {
  if (barrier_ != nullptr && barrier_ != &instruction) {
    violation(CUDA_ERROR_LAUNCH_FAILED,
              "thread {} waits at this barrier, but thread {} at the one at line {}",
              thread(first_lane(mask)), thread(first_lane(at_barrier_)), barrier_->line);
  }
  suspend(mask);
  barrier_ = &instruction;
  at_barrier_ |= mask;
}

void Warp::leave_barrier() {
  schedule(at_barrier_, barrier_ - kernel().code.data() + 1);
  at_barrier_ = 0;
  barrier_ = nullptr;
}

}  // namespace droves::emulator
