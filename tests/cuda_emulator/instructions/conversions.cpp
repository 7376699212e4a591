// The cvt instruction.
#include "tests/cuda_emulator/instructions/lanewise.h"

namespace droves::emulator {
namespace {

/// The modes are those of `.rni`, `.rzi`, `.rmi` and `.rpi`, in that order.
template <class T>
T round_to_whole(T value, int mode) {
  switch (mode) {
    case 0: return std::rint(value);
    case 1: return std::trunc(value);
    case 2: return std::floor(value);
    default: return std::ceil(value);
  }
}

template <class To, class From>
To cast_value(From value) {
  if constexpr (std::is_integral_v<To>) {
    return static_cast<To>(to_cell<std::int64_t>(value));
  } else {
    return canonical(static_cast<To>(value));
  }
}

template <class To, class From>
To saturate(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<From>) {
    if (std::isnan(value)) {
      return sizeof(From) == 8 || sizeof(To) == 8 ? To(Cell<To>{1} << (kBits<To> - 1)) : To{0};
    }
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
  } else {
    if (std::cmp_less(value, Limits::min())) return Limits::min();
    if (std::cmp_greater(value, Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

template <class To, class From>
void convert_whole(Warp& warp, const Instruction& in, Mask mask) {
  const std::byte* source = warp.lanes(in.operands[1]);
  std::byte* destination = warp.lanes(in.operands[0]);
  for_lanes(mask, [&, mode = in.mode](unsigned lane) {
    const From whole = round_to_whole(read_lane<From>(source, lane), mode);
    if constexpr (std::is_integral_v<To>) {
      write_lane(destination, lane, saturate<To>(whole));
    } else {
      write_lane(destination, lane, canonical(whole));
    }
  });
}

/// Runs the conversion, then clamps its result to the range from 0 to 1.
template <class T>
void convert_and_clamp(Warp& warp, const Instruction& in, Mask mask) {
  in.inner(warp, in, mask);
  std::byte* results = warp.lanes(in.operands[0]);
  for_lanes(mask, [&](unsigned lane) {
    const T value = read_lane<T>(results, lane);
    write_lane(results, lane, value > 0 ? std::fmin(value, T{1}) : T{0});
  });
}

template <class To, class From>
Opcode unclamped_conversion(Mnemonic& mnemonic, bool saturating) {
  constexpr bool kFromFloat = std::is_floating_point_v<From>;
  if constexpr (kFromFloat && (std::is_integral_v<To> || std::is_same_v<To, From>)) {
    Opcode opcode = make_opcode(convert_whole<To, From>, {type_of<To>(), type_of<From>()});
    opcode.prototype.mode = mnemonic.take_any({"rni", "rzi", "rmi", "rpi"});
    if (opcode.prototype.mode >= 0) return opcode;
  }
  if constexpr (std::is_floating_point_v<To>) {
    const Opcode opcode = lanewise<cast_value<To, From>>();
    return kFromFloat && sizeof(To) >= sizeof(From) ? opcode : with_rounding(mnemonic, opcode);
  } else if constexpr (!kFromFloat) {
    return saturating ? lanewise<saturate<To, From>>() : lanewise<cast_value<To, From>>();
  }
  return {};
}

template <class To, class From>
Opcode conversion_of(Mnemonic& mnemonic) {
  const bool saturating = mnemonic.take("sat");
  Opcode opcode = unclamped_conversion<To, From>(mnemonic, saturating);
  opcode.form = Form::Convert;
  if constexpr (std::is_floating_point_v<To>) {
    if (saturating && opcode.known()) {
      if (opcode.prototype.inner != nullptr) return {};
      opcode.prototype.inner = std::exchange(opcode.prototype.run, convert_and_clamp<To>);
    }
  }
  return opcode;
}

}  // namespace

Opcode conversion_opcode(Mnemonic& mnemonic) {
  if (mnemonic.name != "cvt") return {};
  return for_any_type(mnemonic.type(0), [&]<class To>(To) {
    return for_any_type(mnemonic.type(1),
                        [&]<class From>(From) { return conversion_of<To, From>(mnemonic); });
  });
}

}  // namespace droves::emulator
