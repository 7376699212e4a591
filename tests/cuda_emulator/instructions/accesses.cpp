// Loads, stores and atomics, and the checks that each must pass.
#include <algorithm>

#include "tests/cuda_emulator/error.h"
#include "tests/cuda_emulator/instructions/lanewise.h"

namespace droves::emulator {
namespace {

/// Finds and checks the bytes that each lane of one instruction touches.
template <Access kAccess>
class Accessor {
 public:
  Accessor(Warp& warp, const Instruction& in, std::uint32_t size)
      : warp_(warp), block_(warp.block), in_(in), size_(size) {}

  [[gnu::always_inline]] std::byte* locate(unsigned lane) const {
    std::uint64_t address = warp_.get(in_.operands[kLastOperand], lane) + in_.offset;
    Space space = in_.space;
    if (space == Space::Generic) {
      space = space_at(address);
      address -= window_of(space);
    }
    if ((address & (size_ - 1)) != 0) {
      violation(CUDA_ERROR_MISALIGNED_ADDRESS,
                "thread {} {} {} bytes at {:#x}, which is misaligned", warp_.thread(lane),
                verb_of(kAccess), size_, address);
    }
    return space == Space::Global ? global(address, lane) : on_chip(space, address, lane);
  }

 private:
  template <Space kSpace>
  [[gnu::always_inline]] void track(Shadow& shadow, std::uint64_t offset, unsigned lane) const {
    for (std::uint64_t word = offset / 4; word * 4 < offset + size_; ++word) {
      block_.races.template track<kSpace>(shadow, word, kAccess, lane, in_.line);
    }
  }

  [[gnu::always_inline]] std::byte* global(std::uint64_t address, unsigned lane) const {
    Allocation* allocation = block_.memory.find(address, size_);
    if (allocation == nullptr || allocation->last_use[writes(kAccess)] != block_.origin.started) {
      first_use(allocation, address, lane);
    }
    const std::uint64_t offset = address - allocation->address;
    track<Space::Global>(allocation->shadow, offset, lane);
    return allocation->bytes.get() + offset;
  }

  [[gnu::noinline]] void first_use(Allocation* allocation, std::uint64_t address,
                                   unsigned lane) const {
    if (allocation == nullptr) {
      violation(CUDA_ERROR_ILLEGAL_ADDRESS, "thread {} {} {}", warp_.thread(lane), verb_of(kAccess),
                block_.memory.explain(address, size_));
    }
    try {
      allocation->use(block_.origin, writes(kAccess));
    } catch (const Error& error) {
      violation(error.code, "thread {}: {}", warp_.thread(lane), error.what());
    }
    if (allocation->shadow.empty()) allocation->shadow = Shadow(allocation->size);
  }

  void check_bounds(std::uint64_t offset, std::uint32_t limit, const char* space,
                    unsigned lane) const {
    if (offset < limit && offset + size_ <= limit) return;
    violation(CUDA_ERROR_ILLEGAL_ADDRESS,
              "thread {} {} {} bytes out of bounds, at byte {} of {} bytes of {}",
              warp_.thread(lane), verb_of(kAccess), size_, static_cast<std::int64_t>(offset), limit,
              space);
  }

  std::byte* on_chip(Space space, std::uint64_t address, unsigned lane) const {
    const Kernel& kernel = warp_.kernel();
    if (space == Space::Shared) {
      // A 32-bit register and a displacement wrap together.
      if (in_.operands[kLastOperand].width == Width::Narrow) address &= UINT32_MAX;
      if (address < kMostSharedBytes) {
        check_bounds(address, kernel.shared_bytes, "static shared memory", lane);
      } else {
        check_bounds(address - kDynamicShared, block_.launch->shared_bytes, "dynamic shared memory",
                     lane);
      }
      track<Space::Shared>(block_.shared_shadow, address, lane);
      return block_.shared.data() + address;
    }
    if (kAccess == Access::Atomic || (space == Space::Param && writes(kAccess))) {
      violation(CUDA_ERROR_INVALID_ADDRESS_SPACE, "thread {} {} {}", warp_.thread(lane),
                verb_of(kAccess), space == Space::Param ? "a parameter" : "local memory");
    }
    if (space == Space::Local) {
      check_bounds(address, kernel.local_bytes, "local memory", lane);
      return warp_.local_memory(lane) + address;
    }
    check_bounds(address, kernel.parameter_bytes, "parameters", lane);
    return const_cast<std::byte*>(block_.launch->parameters.data()) + address;
  }

  Warp& warp_;
  BlockState& block_;
  const Instruction& in_;
  std::uint32_t size_;
};

/// Extends a signed value to fill whichever register takes it.
template <class T>
std::uint64_t fetch(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<std::int64_t>(value);
}

template <class T>
void deposit(std::byte* bytes, std::uint64_t bits) {
  const auto value = static_cast<T>(bits);
  std::memcpy(bytes, &value, sizeof value);
}

template <class T>
void broadcast(Warp& warp, const Operand& destination, Mask mask, T value) {
  write_lanes<T>(warp.lanes(destination), mask, [value](unsigned) { return value; });
}

template <class T, Access kAccess>
void load_values(Warp& warp, const Instruction& in, Mask mask) {
  const Accessor<kAccess> accessor(warp, in, sizeof(T) * in.count);
  if (in.space == Space::Param && in.operands[kLastOperand].bank == Bank::Constants) {
    const std::byte* bytes = accessor.locate(first_lane(mask));
    for (unsigned i = 0; i < in.count; ++i) {
      const std::uint64_t value = fetch<T>(bytes + i * sizeof(T));
      if (in.operands[i].width == Width::Wide) {
        broadcast<std::uint64_t>(warp, in.operands[i], mask, value);
      } else {
        broadcast<std::uint32_t>(warp, in.operands[i], mask, value);
      }
    }
    return;
  }
  for (; mask != 0; mask &= mask - 1) {
    const unsigned lane = first_lane(mask);
    const std::byte* bytes = accessor.locate(lane);
    for (unsigned i = 0; i < in.count; ++i) {
      warp.set(in.operands[i], lane, fetch<T>(bytes + i * sizeof(T)));
    }
  }
}

template <class T, Access kAccess>
void store_values(Warp& warp, const Instruction& in, Mask mask) {
  const Accessor<kAccess> accessor(warp, in, sizeof(T) * in.count);
  for (; mask != 0; mask &= mask - 1) {
    const unsigned lane = first_lane(mask);
    std::byte* bytes = accessor.locate(lane);
    for (unsigned i = 0; i < in.count; ++i) {
      deposit<T>(bytes + i * sizeof(T), warp.get(in.operands[i], lane));
    }
  }
}

enum class Update { Add, Min, Max, Exchange, CompareAndSwap, Or, And, Xor, Increment, Decrement };

template <class T>
T updated(Update update, T old, T b, T c) {
  switch (update) {
    case Update::Add: return Cell<T>(old) + Cell<T>(b);
    case Update::Min: return std::min(old, b);
    case Update::Max: return std::max(old, b);
    case Update::Exchange: return b;
    case Update::CompareAndSwap: return old == b ? c : old;
    case Update::Or: return old | b;
    case Update::And: return old & b;
    case Update::Xor: return old ^ b;
    case Update::Increment: return old >= b ? 0 : old + 1;
    case Update::Decrement: return old == 0 || old > b ? b : old - 1;
  }
  return old;
}

template <class T>
void update_atomically(Warp& warp, const Instruction& in, Mask mask) {
  const Accessor<Access::Atomic> accessor(warp, in, sizeof(T));
  const unsigned turn = warp.lane_order();
  for_lanes(std::rotr(mask, static_cast<int>(turn)), [&](unsigned turned) {
    const unsigned lane = (turned + turn) % kLanes;
    std::byte* bytes = accessor.locate(lane);
    const T old = fetch<T>(bytes);
    const T b = warp.get(in.operands[1], lane);
    const T c = in.operands[2].present() ? warp.get(in.operands[2], lane) : 0;
    deposit<T>(bytes, updated(static_cast<Update>(in.mode), old, b, c));
    if (in.operands[0].present()) warp.set(in.operands[0], lane, old);
  });
}

/// An exchange that acquires takes a lock if it finds 0. A lane that does not gives way to the
/// others.
void try_lock(Warp& warp, const Instruction& in, Mask mask) {
  std::array<std::uint32_t, kLanes> locks{};
  for_lanes(mask, [&](unsigned lane) {
    locks[lane] = warp.get(in.operands[kLastOperand], lane) + in.offset + 1;
  });
  update_atomically<std::uint32_t>(warp, in, mask);
  Mask failed = 0;
  for_lanes(mask, [&](unsigned lane) {
    if (warp.get(in.operands[0], lane) == 0) return warp.block.races.hold(lane, locks[lane]);
    failed |= lane_bit(lane);
  });
  if (failed != 0) warp.give_way(failed);
}

void unlock(Warp& warp, const Instruction& in, Mask mask) {
  for_lanes(mask, [&](unsigned lane) { warp.block.races.hold(lane, 0); });
  update_atomically<std::uint32_t>(warp, in, mask);
}

void convert_address(Warp& warp, const Instruction& in, Mask mask) {
  const std::byte* source = warp.lanes(in.operands[1]);
  write_lanes<std::uint64_t>(warp.lanes(in.operands[0]), mask,
                             [source, offset = in.offset](unsigned lane) {
                               return read_lane<std::uint64_t>(source, lane) + offset;
                             });
}

void test_space(Warp& warp, const Instruction& in, Mask mask) {
  Mask result = 0;
  for_lanes(mask, [&](unsigned lane) {
    if (space_at(warp.get(in.operands[1], lane)) == in.space) result |= lane_bit(lane);
  });
  warp.set_predicate(in.operands[0], mask, result);
}

/// Constant memory is global memory that cannot be written.
Space take_space(Mnemonic& mnemonic) {
  if (mnemonic.take("const")) return Space::Global;
  return static_cast<Space>(1 + mnemonic.take_any({"global", "shared", "local", "param"}));
}

bool take_ordering(Mnemonic& mnemonic) {
  mnemonic.take_any({"cta", "gpu", "sys"});
  return mnemonic.take_any({"volatile", "relaxed", "acquire", "release", "acq_rel"}) >= 0;
}

template <class T>
Opcode transfer_opcode(Mnemonic& mnemonic) {
  using enum Access;
  using Bits = std::make_unsigned_t<T>;
  const bool strong = take_ordering(mnemonic);
  mnemonic.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  if (mnemonic.name == "st") {
    return make_opcode(strong ? store_values<Bits, StrongWrite> : store_values<Bits, Write>,
                       {Type::None, mnemonic.type()}, Form::Store);
  }
  Handler run = strong ? load_values<T, StrongRead> : load_values<T, Read>;
  if (mnemonic.take("nc") || mnemonic.name == "ldu") run = load_values<T, NonCoherent>;
  return make_opcode(run, {mnemonic.type()}, Form::Load);
}

Opcode load_or_store_opcode(Mnemonic& mnemonic) {
  Type type = mnemonic.type();
  if (type == Type::F32) type = Type::U32;
  if (type == Type::F64 || type == Type::S64) type = Type::U64;
  Opcode opcode =
      for_type<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t, std::int16_t,
               std::int32_t>(type, [&]<class T>(T) { return transfer_opcode<T>(mnemonic); });
  opcode.prototype.count = 1U << (1 + mnemonic.take_any({"v2", "v4"}));
  return opcode;
}

Opcode atomic_opcode(Mnemonic& mnemonic) {
  const int order = mnemonic.take_any({"acquire", "release"});
  take_ordering(mnemonic);
  const Type type = mnemonic.type();
  const int update =
      mnemonic.take_any({"add", "min", "max", "exch", "cas", "or", "and", "xor", "inc", "dec"});
  if (update < 0) return {};
  Opcode opcode = for_type<std::uint32_t, std::uint64_t, std::int32_t, std::int64_t>(
      type,
      [&]<class T>(T) { return make_opcode(update_atomically<T>, {type, type}, Form::Atomic); });
  opcode.prototype.mode = update;
  if (static_cast<Update>(update) == Update::Exchange && order >= 0 && type == Type::U32)
    opcode.prototype.run = order == 0 ? try_lock : unlock;
  if (mnemonic.name == "red") opcode.types[0] = Type::None;
  if (static_cast<Update>(update) == Update::CompareAndSwap) opcode.types[2] = type;
  return opcode;
}

}  // namespace

Opcode memory_opcode(Mnemonic& mnemonic) {
  const std::string_view name = mnemonic.name;
  const Space space = take_space(mnemonic);
  Opcode opcode;
  if (name == "ld" || name == "ldu" || name == "st") {
    opcode = load_or_store_opcode(mnemonic);
  } else if (name == "atom" || name == "red") {
    opcode = atomic_opcode(mnemonic);
  } else if (name == "cvta" && mnemonic.type() == Type::U64) {
    opcode = make_opcode(convert_address, {Type::U64, Type::U64});
    const auto window = static_cast<std::int64_t>(window_of(space));
    opcode.prototype.offset = mnemonic.take("to") ? -window : window;
  } else if (name == "isspacep") {
    opcode = make_opcode(test_space, {Type::Pred, Type::U64});
  } else if (name == "membar" || name == "fence") {
    take_ordering(mnemonic);
    mnemonic.take_any({"gl", "sc"});
    opcode = make_opcode(do_nothing);
  }
  opcode.prototype.space = space;
  return opcode;
}

}  // namespace droves::emulator
