// Floating-point arithmetic, of which only the correctly rounded instructions are known.
#include <cfenv>

#include "tests/cuda_emulator/instructions/lanewise.h"

namespace droves::emulator {
namespace {

template <class T>
struct Real {
  static T add(T a, T b) { return canonical(a + b); }
  static T sub(T a, T b) { return canonical(a - b); }
  static T mul(T a, T b) { return canonical(a * b); }
  static T div(T a, T b) { return canonical(a / b); }
  static T rcp(T a) { return canonical(1 / a); }
  static T sqrt(T a) { return canonical(std::sqrt(a)); }
  static T neg(T a) { return canonical(-a); }
  static T abs(T a) { return canonical(std::abs(a)); }
  static T copysign(T sign, T size) { return std::copysign(size, sign); }

  // A NaN loses to a number, and -0 is less than +0.
  static T min(T a, T b) {
    if (a == b) return std::bit_cast<T>(to_cell(a) | to_cell(b));
    return canonical(a < b || std::isnan(b) ? a : b);
  }
  static T max(T a, T b) {
    if (a == b) return std::bit_cast<T>(to_cell(a) & to_cell(b));
    return canonical(a > b || std::isnan(b) ? a : b);
  }
};

void run_with_rounding(Warp& warp, const Instruction& in, Mask mask) {
  std::fesetround(in.mode);
  in.inner(warp, in, mask);
  std::fesetround(FE_TONEAREST);
}

template <class T>
Opcode float_opcode_of(Mnemonic& mnemonic) {
  using R = Real<T>;
  const std::string_view name = mnemonic.name;
  if (name == "add") return with_rounding(mnemonic, lanewise<R::add>());
  if (name == "sub") return with_rounding(mnemonic, lanewise<R::sub>());
  if (name == "mul") return with_rounding(mnemonic, lanewise<R::mul>());
  if (name == "div") return with_rounding(mnemonic, lanewise<R::div>());
  if (name == "rcp") return with_rounding(mnemonic, lanewise<R::rcp>());
  if (name == "sqrt") return with_rounding(mnemonic, lanewise<R::sqrt>());
  if (name == "neg") return lanewise<R::neg>();
  if (name == "abs") return lanewise<R::abs>();
  if (name == "min") return lanewise<R::min>();
  if (name == "max") return lanewise<R::max>();
  if (name == "copysign") return lanewise<R::copysign>();
  return {};
}

}  // namespace

Opcode with_rounding(Mnemonic& mnemonic, Opcode opcode) {
  const int mode = mnemonic.take_any({"rn", "rz", "rm", "rp"});
  if (mode < 0) return {};
  if (mode > 0) {
    opcode.prototype.inner = std::exchange(opcode.prototype.run, run_with_rounding);
    opcode.prototype.mode = std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[mode];
  }
  return opcode;
}

Opcode float_opcode(Mnemonic& mnemonic) {
  return for_type<float, double>(mnemonic.type(),
                                 [&]<class T>(T) { return float_opcode_of<T>(mnemonic); });
}

}  // namespace droves::emulator
