// The half of the JIT compiler's back end that emits arithmetic, comparisons and choices, and moves
// values between registers and the frame. Only x86.cpp includes it.
#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>
// On Windows it includes windows.h, which defines these two words as nothing.
#undef near
#undef far

#include <optional>

#include "kernels/cpu/jit/jit.h"
#include "kernels/cpu/jit/registers.h"

namespace droves::kernels::cpu::x86 {

using Xbyak::Address;
using Xbyak::Label;
using Xbyak::Operand;
using Xbyak::Opmask;
using Xbyak::Reg64;
using Xbyak::Ymm;
using Op = LaneOp;

constexpr Reg64 kFrame = Xbyak::util::rbx;
constexpr int kMasks = 6;  ///< k1 to k6. k7 is for scratch.

class ArithmeticWriter : public Xbyak::CodeGenerator, RegisterAllocator::Mover {
 protected:
  ArithmeticWriter(const std::vector<LaneStep>& steps, const JitProgram& jit)
      : CodeGenerator(code_capacity(steps.size()), Xbyak::DontSetProtectRWE),
        steps_(steps),
        lanes_(static_cast<int>(jit.lanes)),
        vectors_(avx512() ? 30 : 14),
        allocator_(steps, *this, vectors_, avx512() ? kMasks : 0,
                   kFirstSum + 2 * static_cast<uint32_t>(jit.sums.size())),
        constants_(steps.size()) {}

  bool avx512() const { return lanes_ == 16; }
  bool is_opmask(StepId value) const { return avx512() && steps_[value].is_mask(); }
  Ymm vector(uint32_t reg) const {
    return avx512() ? Xbyak::Zmm(static_cast<int>(reg)) : Ymm(static_cast<int>(reg));
  }
  Xbyak::Xmm half(const Operand& whole) const {
    return avx512() ? Ymm(whole.getIdx()) : Xbyak::Xmm(whole.getIdx());
  }
  static Xbyak::Xmm quarter(const Operand& whole) { return Xbyak::Xmm(whole.getIdx()); }
  static Opmask opmask(uint32_t reg) { return Opmask(static_cast<int>(reg) + 1); }
  Ymm scratch(uint32_t nth = 0) const { return vector(vectors_ + nth); }

  Address field(size_t offset) const { return ptr[kFrame + offset]; }
  Address slot(uint64_t number) const {
    return field(sizeof(JitFrame) + number * sizeof(JitVector));
  }
  void zero(const Ymm& out) { vxorps(quarter(out), quarter(out), quarter(out)); }

  // AVX-512 can broadcast an operand from memory, so its literals take little room in the cache.
  void write_constants(const std::vector<StepId>& order) {
    for (const StepId id : order) {
      for (const StepId arg : steps_[id].args) {
        if (arg == kNoStep || !steps_[arg].is_constant() || constants_[arg] != nullptr) continue;
        constants_[arg] = getCurr();
        const bool is_iota = steps_[arg].op == Op::Iota;
        for (uint32_t lane = 0; lane < static_cast<uint32_t>(avx512() && !is_iota ? 2 : lanes_);
             lane += 2)
          dq(is_iota ? join_words(lane, lane + 1) : steps_[arg].word);
      }
    }
    if (avx512() || live_masks_ != nullptr) return;
    live_masks_ = getCurr();
    for (int i = 0; i < 2 * lanes_; ++i) dd(i < lanes_ ? 0xffffffffU : 0);
  }

  Address address_of(StepId value, Place place) const {
    if (!steps_[value].is_constant()) return slot(place.slot);
    return (avx512() && steps_[value].op == Op::Literal ? ptr_b : ptr)[rip + constants_[value]];
  }

  void load_into(const Ymm& to, StepId value, Place place) {
    if (avx512() && steps_[value].op == Op::Literal)
      return vpbroadcastq(to, ptr[rip + constants_[value]]);
    vmovups(to, address_of(value, place));
  }
  void load(StepId value, Place place) override {
    is_opmask(value) ? kmovw(opmask(place.reg), slot(place.slot))
                     : load_into(vector(place.reg), value, place);
  }
  void spill(StepId value, Place place) override {
    is_opmask(value) ? kmovw(slot(place.slot), opmask(place.reg))
                     : vmovups(slot(place.slot), vector(place.reg));
  }

  Ymm fetch(StepId value) { return vector(allocator_.fetch(value)); }
  Ymm result(StepId step) { return vector(allocator_.result_register(step)); }
  /// A register or an address, which is good until the next call.
  const Operand& operand(StepId value) {
    const Place place = allocator_.place_of(value);
    if (place.reg != kNowhere) return register_operand_ = vector(place.reg);
    return address_operand_.emplace(address_of(value, place));
  }
  /// Moves nothing but the scratch register, so it may be used in code that is jumped over.
  Ymm peek(StepId value) {
    const Place place = allocator_.place_of(value);
    if (place.reg != kNowhere) return vector(place.reg);
    load_into(scratch(), value, place);
    return scratch();
  }

  void write_binary(StepId id, const LaneStep& step) {
    StepId a = step.args[0];
    StepId b = step.args[1];
    const bool commutes = step.op <= Op::WholeAdd || step.op == Op::WholeMultiply ||
                          step.op == Op::Add || step.op == Op::Multiply || step.op == Op::WideAdd ||
                          step.op == Op::WideMultiply;
    if (commutes && allocator_.place_of(a).reg == kNowhere) std::swap(a, b);
    const Ymm first = fetch(a);
    const Operand& second = operand(b);
    if (step.args[kMaskArgument] == kNoStep)
      return write_binary(step.op, result(id), first, second);
    const Opmask mask = opmask(allocator_.fetch(step.args[kMaskArgument]));
    const StepId rest = step.args[kMaskArgument + 1];
    if (rest == kNoStep) return write_binary(step.op, result(id) | mask | T_z, first, second);
    const Ymm others = peek(rest);
    const Ymm out = result(id);
    const Ymm merged = out == others || (out != first && out != second) ? out : scratch();
    if (merged != others) vmovaps(merged, others);
    write_binary(step.op, merged | mask, first, second);
    if (merged != out) vmovaps(out, merged);
  }

  void write_binary(Op op, const Ymm& out, const Ymm& a, const Operand& b) {
    // A literal that is broadcast from memory may have 64 bits, unless there is a mask.
    const bool is_long = avx512() && out.getOpmaskIdx() == 0;
    switch (op) {
      case Op::And: return is_long ? vpandq(out, a, b) : vandps(out, a, b);
      case Op::Or: return is_long ? vporq(out, a, b) : vorps(out, a, b);
      case Op::Xor: return is_long ? vpxorq(out, a, b) : vxorps(out, a, b);
      case Op::WholeAdd: return vpaddd(out, a, b);
      case Op::WholeSubtract: return vpsubd(out, a, b);
      case Op::WholeMultiply: return vpmulld(out, a, b);
      case Op::WholeMax: return vpmaxud(out, a, b);
      case Op::SignedMin: return vpminsd(out, a, b);
      case Op::ShiftLeft: return vpsllvd(out, a, b);
      case Op::ShiftRight: return vpsrlvd(out, a, b);
      case Op::SignedShiftRight: return vpsravd(out, a, b);
      case Op::LongAdd: return vpaddq(out, a, b);
      case Op::LongMultiply: return vpmullq(out, a, b);
      case Op::LongProductOfLows: return vpmuludq(out, a, b);
      case Op::LongShiftLeft: return vpsllvq(out, a, b);
      case Op::LongShiftRight: return vpsrlvq(out, a, b);
      case Op::Add: return vaddps(out, a, b);
      case Op::Subtract: return vsubps(out, a, b);
      case Op::Multiply: return vmulps(out, a, b);
      case Op::Divide: return vdivps(out, a, b);
      case Op::Lesser: return vminps(out, a, b);
      case Op::Greater: return vmaxps(out, a, b);
      case Op::WideAdd: return vaddpd(out, a, b);
      case Op::WideSubtract: return vsubpd(out, a, b);
      case Op::WideMultiply: return vmulpd(out, a, b);
      default: return vdivpd(out, a, b);
    }
  }

  void write_conversion(StepId id, const LaneStep& step) {
    constexpr uint8_t kDownQuietly = 9;
    constexpr uint8_t kEvenOnes = 0b1000;
    const Ymm a = fetch(step.args[0]);
    const Ymm b = step.args[1] != kNoStep ? fetch(step.args[1]) : a;
    const Ymm out = result(id);
    switch (step.op) {
      case Op::Sqrt: return vsqrtps(out, a);
      case Op::Floor:
        return avx512() ? vrndscaleps(out, a, kDownQuietly) : vroundps(out, a, kDownQuietly);
      case Op::WideSqrt: return vsqrtpd(out, a);
      case Op::WideFloor:
        return avx512() ? vrndscalepd(out, a, kDownQuietly) : vroundpd(out, a, kDownQuietly);
      case Op::SignedToFloat: return vcvtdq2ps(out, a);
      case Op::WholeToFloat: return vcvtudq2ps(out, a);
      case Op::Truncate: return vcvttps2dq(out, a);
      case Op::FloatToWide: return vcvtps2pd(out, half(a));
      case Op::SignedToWide: return vcvtdq2pd(out, half(a));
      case Op::WholeToLong: return vpmovzxdq(out, half(a));
      case Op::SignedToLong: return vpmovsxdq(out, half(a));
      case Op::WideToFloat: return vcvtpd2ps(half(out), a);
      case Op::WideTruncate: return vcvttpd2dq(half(out), a);
      case Op::LowWords:
        if (avx512()) return vpmovqd(half(out), a);
        vpshufd(out, a, kEvenOnes);
        return vpermq(out, out, kEvenOnes);
      case Op::UpperHalf:
        return avx512() ? vextractf64x4(half(out), Xbyak::Zmm(a.getIdx()), 1)
                        : vextractf128(half(out), a, 1);
      case Op::JoinHalves:
        if (!avx512()) return vinsertf128(out, a, half(b), 1);
        return vinsertf64x4(Xbyak::Zmm(out.getIdx()), Xbyak::Zmm(a.getIdx()), half(b), 1);
      case Op::FirstLane: return vpbroadcastd(out, quarter(a));
      default: return vpermd(out, a, b);
    }
  }

  void write_choice(StepId id, const LaneStep& step) {
    const uint32_t mask = allocator_.fetch(step.args[0]);
    const bool keeps = step.op == Op::Keep;
    const Ymm first = keeps && !avx512() ? vector(mask) : fetch(step.args[keeps ? 1 : 2]);
    const Operand& yes = operand(step.args[1]);
    const Ymm out = result(id);
    if (!avx512()) return keeps ? vpand(out, first, yes) : vblendvps(out, first, yes, vector(mask));
    const Ymm masked = out | opmask(mask);
    if (keeps)
      return step.word != 0 ? vmovdqa64(masked | T_z, first) : vmovdqa32(masked | T_z, first);
    step.word != 0 ? vpblendmq(masked, first, yes) : vpblendmd(masked, first, yes);
  }

  void write_opmask(StepId id, const LaneStep& step) {
    const uint32_t first = allocator_.fetch(step.args[0]);
    const auto out = [&] { return opmask(allocator_.result_register(id)); };
    if (step.op >= Op::Not) {
      const Opmask a = opmask(first);
      const Opmask b = step.args[1] != kNoStep ? opmask(allocator_.fetch(step.args[1])) : a;
      switch (step.op) {
        case Op::Not: return knotw(out(), a);
        case Op::Both: return kandw(out(), a, b);
        case Op::FirstOnly: return kandnw(out(), b, a);
        case Op::Either: return korw(out(), a, b);
        case Op::JoinMasks: return kunpckbw(out(), b, a);
        default: return kshiftrw(out(), a, 8);
      }
    }
    const Operand& b = operand(step.args[1]);
    const StepId only = step.args[kMaskArgument];
    const Opmask mask = only != kNoStep ? opmask(allocator_.fetch(only)) : k0;
    write_comparison(step, out() | mask, vector(first), b);
  }

  void write_comparison(const LaneStep& step, const Opmask& out, const Ymm& a, const Operand& b) {
    const uint8_t flip = step.word != 0 ? kNegated : 0;
    switch (step.op) {
      case Op::IsLess: return vcmpps(out, a, b, kLess ^ flip);
      case Op::IsAtMost: return vcmpps(out, a, b, kAtMost ^ flip);
      case Op::IsEqual: return vcmpps(out, a, b, kEqual ^ flip);
      case Op::IsLessOrGreater: return vcmpps(out, a, b, kLessOrGreater ^ flip);
      case Op::WideIsLess: return vcmppd(out, a, b, kLess ^ flip);
      case Op::WideIsAtMost: return vcmppd(out, a, b, kAtMost ^ flip);
      case Op::WholeIsEqual: return vpcmpd(out, a, b, kEqual ^ flip);
      case Op::WholeIsGreater: return vpcmpud(out, a, b, kNotAtMost ^ flip);
      case Op::SignedIsGreater: return vpcmpd(out, a, b, kNotAtMost ^ flip);
      default: return flip != 0 ? vptestnmd(out, a, b) : vptestmd(out, a, b);
    }
  }

  void write_vector_mask(StepId id, const LaneStep& step) {
    const bool swaps = step.op == Op::FirstOnly;
    const Ymm a = fetch(step.args[swaps ? 1 : 0]);
    if (step.op == Op::Not) vpcmpeqd(scratch(), scratch(), scratch());
    const Operand& b =
        step.op == Op::Not ? register_operand_ = scratch() : operand(step.args[swaps ? 0 : 1]);
    const Ymm out = result(id);
    switch (step.op) {
      case Op::IsLess: return vcmpps(out, a, b, kLess);
      case Op::IsAtMost: return vcmpps(out, a, b, kAtMost);
      case Op::IsEqual: return vcmpps(out, a, b, kEqual);
      case Op::IsLessOrGreater: return vcmpps(out, a, b, kLessOrGreater);
      case Op::WideIsLess: return vcmppd(out, a, b, kLess);
      case Op::WideIsAtMost: return vcmppd(out, a, b, kAtMost);
      case Op::WholeIsEqual: return vpcmpeqd(out, a, b);
      case Op::SignedIsGreater: return vpcmpgtd(out, a, b);
      case Op::Not: return vpxor(out, a, b);
      case Op::Both: return vpand(out, a, b);
      case Op::FirstOnly: return vpandn(out, a, b);
      default: return vpor(out, a, b);
    }
  }

  const std::vector<LaneStep>& steps_;
  int lanes_;
  uint32_t vectors_;  ///< Those that can be allocated. The next two are for scratch.
  RegisterAllocator allocator_;
  const uint8_t* live_masks_ = nullptr;  ///< For AVX2: a vector of ones, and then one of zeros.

 private:
  // The predicates of comparisons. Those of reals are false for NaN.
  static constexpr uint8_t kEqual = 0;
  static constexpr uint8_t kLess = 0x11;
  static constexpr uint8_t kAtMost = 0x12;
  static constexpr uint8_t kLessOrGreater = 0xc;
  static constexpr uint8_t kNotAtMost = 6;
  static constexpr uint8_t kNegated = 4;  ///< To be toggled.

  std::vector<const uint8_t*> constants_;  ///< By step.
  Ymm register_operand_;
  std::optional<Address> address_operand_;
};

}  // namespace droves::kernels::cpu::x86
