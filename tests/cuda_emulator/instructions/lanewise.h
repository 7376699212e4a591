// Makes an opcode from a function of one lane's values, whose signature gives the operands' types.
#pragma once

#include <cmath>
#include <limits>
#include <utility>

#include "tests/cuda_emulator/card/warp.h"
#include "tests/cuda_emulator/instructions/opcode.h"

namespace droves::emulator {

template <class T>
constexpr int kBits = sizeof(T) * 8;

/// Each lane's bit. Reading them from a table lets a loop over lanes be vectorised.
inline constexpr auto kLaneBits = [] {
  std::array<Mask, kLanes> bits{};
  for (unsigned lane = 0; lane < kLanes; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

template <class T>
constexpr Type type_of() {
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::F32 : Type::F64;
  const Type smallest = std::is_signed_v<T> ? Type::S8 : Type::U8;
  return static_cast<Type>(static_cast<int>(smallest) + std::countr_zero(sizeof(T)));
}

/// Calls `make` with a value of whichever of these C++ types is `type`.
template <class... Types, class Make>
Opcode for_type(Type type, Make make) {
  Opcode opcode;
  ((type == type_of<Types>() ? void(opcode = make(Types{})) : void()), ...);
  return opcode;
}

template <class Make>
Opcode for_integer(Type type, Make make) {
  return for_type<std::uint16_t, std::uint32_t, std::uint64_t, std::int16_t, std::int32_t,
                  std::int64_t>(type, make);
}

template <class Make>
Opcode for_any_type(Type type, Make make) {
  return for_type<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t,
                  std::int16_t, std::int32_t, std::int64_t, float, double>(type, make);
}

/// Gives the destination `value_of(lane)` in each lane of the mask.
template <class T, class Value>
[[gnu::always_inline]] inline void write_lanes(std::byte* destination, Mask mask, Value value_of) {
  if (mask != kAllLanes) {
    return for_lanes(mask,
                     [&](unsigned lane) { write_lane<T>(destination, lane, value_of(lane)); });
  }
  std::array<Cell<T>, kLanes> results;
  for (unsigned lane = 0; lane < kLanes; ++lane) results[lane] = to_cell<T>(value_of(lane));
  std::memcpy(destination, results.data(), sizeof results);
}

template <auto kFunction, class Result, class... Args, std::size_t... kIndex>
Opcode make_lanewise(Result (*)(Args...), std::index_sequence<kIndex...>) {
  const Handler run = [](Warp& warp, const Instruction& in, Mask mask) {
    const std::array<const std::byte*, sizeof...(Args)> sources{
        warp.lanes(in.operands[kIndex + 1])...};
    write_lanes<Result>(warp.lanes(in.operands[0]), mask, [sources](unsigned lane) {
      return kFunction(read_lane<Args>(sources[kIndex], lane)...);
    });
  };
  return make_opcode(run, {type_of<Result>(), type_of<Args>()...});
}

template <class Result, class... Args>
constexpr auto indices_of(Result (*)(Args...)) {
  return std::index_sequence_for<Args...>();
}

template <auto kFunction>
Opcode lanewise() {
  return make_lanewise<kFunction>(kFunction, indices_of(kFunction));
}

/// A card has one NaN for results in single precision. In double precision it keeps payloads.
template <class T>
T canonical(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::isnan(value) ? std::bit_cast<float>(0x7fffffffU) : value;
  } else {
    return value;
  }
}

}  // namespace droves::emulator
