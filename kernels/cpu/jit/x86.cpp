// The JIT compiler's back end: emits each step as AVX-512 or AVX2 instructions, with Xbyak.
#include "kernels/cpu/jit/jit.h"

#if (defined(__x86_64__) || defined(_M_X64)) && __has_include(<xbyak/xbyak.h>)

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <string_view>

#include "kernels/cpu/jit/registers.h"
#include "kernels/cpu/simd.h"

namespace droves::kernels::cpu {
namespace {

using Xbyak::Address;
using Xbyak::Label;
using Xbyak::Operand;
using Xbyak::Opmask;
using Xbyak::Reg64;
using Xbyak::Ymm;
using Op = LaneOp;

// The first two arguments of a function, and the first of the vectors that it must preserve.
#ifdef _WIN32
constexpr std::array kArguments = {Xbyak::util::rcx, Xbyak::util::rdx};
constexpr int kFirstPreserved = 6;
#else
constexpr std::array kArguments = {Xbyak::util::rdi, Xbyak::util::rsi};
constexpr int kFirstPreserved = 16;
#endif
// Calls preserve these.
constexpr Reg64 kFrame = Xbyak::util::rbx;
constexpr Reg64 kRegisters = Xbyak::util::rbp;
constexpr Reg64 kRow = Xbyak::util::r12;
constexpr Reg64 kIndex = Xbyak::util::r13;  ///< The row, less the first.
constexpr Reg64 kEnd = Xbyak::util::r14;    ///< A whole vector can begin at any row before this.
constexpr Reg64 kColumns = Xbyak::util::r15;
constexpr std::array kSaved = {kFrame, kRegisters, kRow, kIndex, kEnd, kColumns};

constexpr int kMasks = 6;  ///< k1 to k6. k7 is for scratch.
constexpr int kFollowedStreams = 4;
constexpr int kWord = sizeof(uint32_t);

/// Writes the two functions of a `JitProgram`. The memory is never writable and executable at once.
class X86Writer final : public Xbyak::CodeGenerator, RegisterAllocator::Mover {
 public:
  X86Writer(const std::vector<LaneStep>& steps, const JitProgram& jit)
      : CodeGenerator(code_capacity(steps.size()), Xbyak::DontSetProtectRWE),
        steps_(steps),
        lanes_(static_cast<int>(jit.lanes)),
        vectors_(avx512() ? 30 : 14),
        allocator_(steps, *this, vectors_, avx512() ? kMasks : 0,
                   kFirstSum + 2 * static_cast<uint32_t>(jit.sums.size())),
        constants_(steps.size()) {}

  void write(const std::array<std::vector<StepId>, 3>& order, JitProgram& jit) {
    for (const std::vector<StepId>& some : order) {
      allocator_.keep_inputs_of(some);
      write_constants(some);
    }
    jit.prologue = write_function([&] { write_steps(order[0]); });
    jit.body = write_function([&] {
      write_steps(order[1]);
      write_loop(order[2]);
    });
    if (!jit.calls.empty()) write_call_stub();
    jit.frame_bytes = sizeof(JitFrame) + allocator_.slots() * sizeof(JitVector);
    setProtectModeRE();
  }

 private:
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
  Address interpreters(uint64_t reg) const { return ptr[kRegisters + reg * sizeof(Register)]; }
  void point_at(uint64_t column) { mov(rax, ptr[kColumns + low_word(column) * sizeof(void*)]); }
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

  void test_mask(uint32_t mask) {
    avx512() ? kortestw(opmask(mask), opmask(mask)) : vtestps(vector(mask), vector(mask));
  }
  void jump_unless(uint32_t mask, const Label& to) {
    test_mask(mask);
    jz(to, T_NEAR);
  }

  template <class Body>
  JitProgram::Function write_function(Body body) {
    align(16);
    const auto entry = getCurr<JitProgram::Function>();
    const auto preserved = [&](int nth) { return field(offsetof(JitFrame, preserved) + nth * 16); };
    for (const Reg64& reg : kSaved) push(reg);
    mov(kFrame, kArguments[0]);
    for (int i = kFirstPreserved; i < 16; ++i) vmovups(preserved(i - 6), Xbyak::Xmm(i));
    mov(kRegisters, field(offsetof(JitFrame, registers)));
    mov(kColumns, field(offsetof(JitFrame, columns)));
    body();
    vzeroupper();
    for (int i = kFirstPreserved; i < 16; ++i) vmovups(Xbyak::Xmm(i), preserved(i - 6));
    for (size_t i = kSaved.size(); i-- > 0;) pop(kSaved[i]);
    ret();
    return entry;
  }

  /// Calls the interpreter with the number in eax, and leaves every register as it was.
  void write_call_stub() {
    const auto each_register = [&](auto on_vector, auto on_mask) {
      const auto saved = [&](size_t at) { return field(offsetof(JitFrame, saved) + at); };
      for (uint32_t i = 0; i < allocator_.vectors_used(); ++i)
        on_vector(vector(i), saved(i * sizeof(JitVector)));
      for (uint32_t i = 0; avx512() && i < kMasks; ++i)
        on_mask(opmask(i), saved(vectors_ * sizeof(JitVector) + i * kWord));
    };
    constexpr int kShadowSpace = 32;
    L(call_stub_);
    each_register([&](const Ymm& reg, const Address& at) { vmovups(at, reg); },
                  [&](const Opmask& reg, const Address& at) { kmovw(at, reg); });
    vzeroupper();
    mov(kArguments[0], field(offsetof(JitFrame, interpreter)));
    mov(kArguments[1].cvt32(), eax);
    sub(rsp, kShadowSpace);
    call(field(offsetof(JitFrame, call)));
    add(rsp, kShadowSpace);
    each_register([&](const Ymm& reg, const Address& at) { vmovups(reg, at); },
                  [&](const Opmask& reg, const Address& at) { kmovw(reg, at); });
    ret();
  }

  void write_steps(const std::vector<StepId>& order) {
    allocator_.begin(order);
    for (const StepId id : order) write_step(id);
  }

  template <class Visit>
  void each_step(const std::vector<StepId>& order, bool (*counts)(const LaneStep&), Visit visit) {
    for (const StepId id : order) {
      if (counts(steps_[id])) visit(steps_[id], allocator_.place_of(id).reg);
    }
  }

  /// The loop runs over all the whole vectors, and then once more if any rows are left.
  void write_live_lanes() {
    const Address live = field(offsetof(JitFrame, live));
    mov(eax, field(offsetof(JitFrame, end)));
    lea(kEnd, ptr[rax + 1 - lanes_]);
    sub(eax, kRow.cvt32());
    mov(ecx, lanes_);
    cmp(eax, ecx);
    cmovb(ecx, eax);
    if (avx512()) {
      mov(eax, 0xffff);
      bzhi(eax, eax, ecx);
      return mov(live, eax);
    }
    neg(rcx);
    lea(rax, ptr[rip + live_masks_]);
    vmovups(scratch(), ptr[rax + rcx * kWord + lanes_ * kWord]);
    vmovups(live, scratch());
  }

  void write_loop(const std::vector<StepId>& order) {
    const auto is_total = [](const LaneStep& step) { return step.is_total(); };
    allocator_.begin(order);
    allocator_.pin_for_loop(order);
    prefetches_ = std::ranges::count_if(order, [&](StepId id) {
                    return steps_[id].op == Op::LoadRows || steps_[id].op == Op::StoreRows;
                  }) > kFollowedStreams;
    zero(scratch());
    each_step(order, is_total, [&](const LaneStep& total, uint32_t reg) {
      reg != kNowhere ? zero(vector(reg)) : vmovups(slot(total.word), scratch());
    });
    mov(kRow.cvt32(), field(offsetof(JitFrame, begin)));
    xor_(kIndex, kIndex);
    Label start;
    Label top;
    Label next;
    L(start);
    write_live_lanes();
    align(32);
    L(top);
    for (const StepId id : order) write_step(id);
    if (idle_) {
      jmp(next, T_NEAR);
      L(*idle_);
      zero(scratch());
      each_step(
          order, [](const LaneStep& step) { return step.op == LaneOp::Put; },
          [&](const LaneStep& put, uint32_t /*reg*/) { write_put(put.word, scratch()); });
    }
    L(next);
    add(kIndex, lanes_);
    add(kRow, lanes_);
    cmp(kRow, kEnd);
    jl(top, T_NEAR);
    cmp(kRow.cvt32(), field(offsetof(JitFrame, end)));
    jb(start, T_NEAR);
    each_step(order, is_total, [&](const LaneStep& total, uint32_t reg) {
      if (reg != kNowhere) vmovups(slot(total.word), vector(reg));
    });
  }

  void write_put(uint64_t reg, const Ymm& value) {
    vmovups(ptr[kRegisters + kIndex * kWord + reg * sizeof(Register)], value);
  }

  void write_step(StepId id) {
    const LaneStep& step = steps_[id];
    if (step.op > Op::Blend && step.op != Op::LoadNear) in_flags_ = kNoStep;
    if (step.op == Op::Call || step.op == Op::CallForEffect || step.op == Op::EndSkip)
      has_candidate_ = false;
    if (step.op <= Op::WideDivide) {
      write_binary(id, step);
    } else if (step.op <= Op::Permute) {
      write_conversion(id, step);
    } else if (step.op <= Op::Blend) {
      write_choice(id, step);
    } else if (step.op <= Op::Gather) {
      write_read(id, step);
    } else if (step.op == Op::Live) {
      const Address live = field(offsetof(JitFrame, live));
      avx512() ? kmovw(opmask(allocator_.result_register(id)), live) : vmovups(result(id), live);
    } else if (step.is_mask()) {
      avx512() ? write_opmask(id, step) : write_vector_mask(id, step);
    } else if (step.op <= Op::CallForEffect) {
      write_call(id, step);
    } else {
      write_effect(id, step);
    }
    allocator_.finish_step(id);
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

  /// The element of a column, which `rax` points at, that these refs name.
  Address at_refs(uint64_t column, const Xbyak::Reg& refs) const {
    const int stride = (column >> kStrideShift & 1U) != 0 ? 2 * kWord : kWord;
    return ptr[rax + refs * stride - (stride - (column >> (kStrideShift + 1)) * kWord)];
  }

  void write_gather(StepId id, const LaneStep& step) {
    const uint32_t mask = allocator_.fetch(step.args[0]);
    const Ymm refs = fetch(step.args[1]);
    if (const Ymm rest = peek(step.args[2]); rest != scratch()) vmovaps(scratch(), rest);
    Label done;
    jump_unless(mask, done);
    point_at(step.word);
    if (avx512()) {
      kmovw(k7, opmask(mask));
      vpgatherdd(scratch() | k7, at_refs(step.word, refs));
    } else {
      vmovaps(scratch(1), vector(mask));
      vpgatherdd(scratch(), at_refs(step.word, refs), scratch(1));
    }
    L(done);
    vmovaps(result(id), scratch());
  }

  /// A masked load is very slow if its address is not mapped, even where the mask is empty. Those
  /// in a branch, which are for the edges of a grid, are often so.
  void write_load_shifted(StepId id, const LaneStep& step) {
    const uint32_t mask = allocator_.fetch(step.args[0]);
    mov(rax, slot(allocator_.place_of(step.args[1]).slot));
    if (!branch_ends_.empty()) {
      test_mask(mask);
      cmovz(rax, ptr[kColumns + step.word * sizeof(void*)]);
    }
    const Address rows = ptr[rax + kRow * kWord];
    avx512() ? vmovups(result(id) | opmask(mask) | T_z, rows)
             : vmaskmovps(result(id), vector(mask), rows);
  }

  /// If any lane is in the column, the rest are at worst in its padding, and so need no mask.
  void write_load_near(StepId id, const LaneStep& step) {
    if (std::exchange(in_flags_, step.args[0]) != step.args[0])
      test_mask(allocator_.fetch(step.args[0]));
    mov(rax, slot(allocator_.place_of(step.args[1]).slot));
    const Ymm out = result(id);
    Label done;
    jz(done);
    vmovups(out, ptr[rax + kRow * kWord]);
    L(done);
  }

  void write_load_one(StepId id, const LaneStep& step) {
    point_at(step.word);
    const LaneStep& ref = steps_[step.args[0]];
    if (ref.op == Op::Literal && ref.word != 0) {
      mov(ecx, low_word(ref.word));
      return vpbroadcastd(result(id), at_refs(step.word, rcx));
    }
    vmovd(ecx, quarter(fetch(step.args[0])));
    const Ymm out = result(id);
    if (step.op == Op::LoadFrom) return vmovups(out, at_refs(step.word, rcx));
    Label done;
    zero(out);
    jrcxz(done);
    vpbroadcastd(out, at_refs(step.word, rcx));
    L(done);
  }

  Address list(size_t table, uint64_t number, const Reg64& by) {
    mov(by, field(offsetof(JitFrame, pairs) + table + number * sizeof(void*)));
    return ptr[by + kIndex * kWord];
  }

  /// Most programs stream through more columns than the processor can follow by itself.
  Address own_rows(uint64_t column) {
    point_at(column);
    if (prefetches_) prefetcht0(ptr[rax + kRow * kWord + sizeof(Register)]);
    return ptr[rax + kRow * kWord];
  }

  void write_read(StepId id, const LaneStep& step) {
    switch (step.op) {
      case Op::Argument: return vpbroadcastd(result(id), field(step.word));
      case Op::Row:
        if (avx512()) return vpbroadcastd(result(id), kRow.cvt32());
        vmovd(quarter(scratch()), kRow.cvt32());
        return vpbroadcastd(result(id), quarter(scratch()));
      case Op::LoadRows: return vmovups(result(id), own_rows(step.word));
      case Op::LoadBytes: point_at(step.word); return vpmovzxbd(result(id), ptr[rax + kRow]);
      case Op::LoadObservers:
        point_at(step.word);
        mov(ecx, field(offsetof(JitFrame, first_observer)));
        return vmovups(result(id), ptr[rax + rcx * kWord]);
      case Op::LoadList:
        return vmovups(result(id), list(offsetof(PairColumns, inputs), step.word, rax));
      case Op::LoadCandidate:
        if (!std::exchange(has_candidate_, true))
          mov(edx, list(offsetof(PairColumns, inputs), kCandidateRef, rdx));
        point_at(step.word);
        return vpbroadcastd(result(id), at_refs(step.word, rdx));
      case Op::Address:
        vmovd(ecx, quarter(fetch(step.args[0])));
        movsxd(rcx, ecx);
        point_at(step.word);
        lea(rax, ptr[rax + rcx * kWord]);
        return vmovq(quarter(result(id)), rax);
      case Op::LoadShifted: return write_load_shifted(id, step);
      case Op::LoadNear: return write_load_near(id, step);
      case Op::Gather: return write_gather(id, step);
      default: return write_load_one(id, step);
    }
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

  void write_call(StepId id, const LaneStep& step) {
    const uint32_t mask = allocator_.fetch(step.args[0]);
    const bool has_result = step.op == Op::Call;
    if (has_result) zero(scratch());
    Label done;
    jump_unless(mask, done);
    for (uint32_t i = 0; i < kCallResult; ++i) vmovups(interpreters(i), peek(step.args[i + 1]));
    mov(eax, low_word(step.word));
    call(call_stub_);
    if (has_result) vmovups(scratch(), interpreters(kCallResult));
    L(done);
    if (has_result) vmovaps(result(id), scratch());
  }

  /// The rows past the last may be another thread's. AVX2's masked store is slow, so it is avoided.
  void write_store(const LaneStep& step) {
    const Ymm value = fetch(step.args[0]);
    const uint32_t live = allocator_.fetch(step.args[1]);
    const Address rows = own_rows(step.word);
    if (avx512()) return vmovups(rows | opmask(live), value);
    Label partial;
    Label done;
    cmp(kRow, kEnd);
    jge(partial);
    vmovups(rows, value);
    jmp(done);
    L(partial);
    vmaskmovps(rows, vector(live), value);
    L(done);
  }

  void write_total(StepId id, const LaneStep& step) {
    const Op op = step.op == Op::LargestWord
                      ? Op::WholeMax
                      : (step.op == Op::TotalOfWords ? Op::WholeAdd : Op::LongAdd);
    const Ymm term = fetch(step.args[1]);
    if (const uint32_t reg = allocator_.place_of(id).reg; reg != kNowhere)
      return write_binary(op, vector(reg), vector(reg), term);
    write_binary(op, scratch(), term, slot(step.word));
    vmovups(slot(step.word), scratch());
  }

  void write_skip(const LaneStep& step) {
    const uint32_t a = allocator_.fetch(step.args[0]);
    const uint32_t b = step.args[1] != kNoStep ? allocator_.fetch(step.args[1]) : a;
    allocator_.enter_branch(step.word);  // It only stores, which leaves the masks where they are.
    const Label& end = branch_ends_.emplace_back();
    if (step.args[1] == kNoStep) return jump_unless(a, end);
    ktestw(opmask(b), opmask(a));
    step.op == Op::SkipUnless ? jz(end, T_NEAR) : jc(end, T_NEAR);
  }

  void write_effect(StepId id, const LaneStep& step) {
    switch (step.op) {
      case Op::StoreRows: return write_store(step);
      case Op::StoreList: {
        const Ymm value = fetch(step.args[0]);
        return vmovups(list(offsetof(PairColumns, outputs), step.word, rax), value);
      }
      case Op::Put: return write_put(step.word, fetch(step.args[0]));
      case Op::ContinueUnless: return jump_unless(allocator_.fetch(step.args[0]), idle_.emplace());
      case Op::SkipUnless:
      case Op::SkipUnlessFirstOnly: return write_skip(step);
      case Op::EndSkip:
        allocator_.leave_branch();
        L(branch_ends_.back());
        return branch_ends_.pop_back();
      default: return write_total(id, step);
    }
  }

  // The predicates of comparisons. Those of reals are false for NaN.
  static constexpr uint8_t kEqual = 0;
  static constexpr uint8_t kLess = 0x11;
  static constexpr uint8_t kAtMost = 0x12;
  static constexpr uint8_t kLessOrGreater = 0xc;
  static constexpr uint8_t kNotAtMost = 6;
  static constexpr uint8_t kNegated = 4;  ///< To be toggled.

  const std::vector<LaneStep>& steps_;
  int lanes_;
  uint32_t vectors_;  ///< Those that can be allocated. The next two are for scratch.
  RegisterAllocator allocator_;
  std::vector<const uint8_t*> constants_;  ///< By step.
  const uint8_t* live_masks_ = nullptr;    ///< For AVX2: a vector of ones, and then one of zeros.
  Label call_stub_;
  StepId in_flags_ = kNoStep;   ///< The mask whose test the processor's flags still hold.
  bool has_candidate_ = false;  ///< Its ref is in rdx.
  bool prefetches_ = false;
  std::optional<Label> idle_;
  std::deque<Label> branch_ends_;
  Ymm register_operand_;
  std::optional<Address> address_operand_;
};

}  // namespace

std::unique_ptr<JitProgram> compile(const Program& program, JitMode mode) {
  const std::string_view instructions = instruction_set();
  if (!instructions.starts_with("AVX")) return nullptr;
  Translation translation = translate(program, mode, instructions == "AVX2" ? 8 : 16);
  // Calls for each vector cost more than the interpreter's own, which are for a block.
  constexpr size_t kLeastForEachCall = 4;
  const bool is_mostly_calls =
      mode == JitMode::Consecutive &&
      std::ranges::count(translation.jit.calls, Opcode::FollowSum, &Instruction::code) *
              kLeastForEachCall >
          program.instructions.size();
  if (translation.jit.rest.registers > 0xffff || is_mostly_calls) return nullptr;
  std::vector<LaneStep> steps = translation.loop.steps();
  std::array order = order_steps(steps);
  if (translation.loop.has_mask_registers()) fuse_masks(steps, order.back());
  auto jit = std::make_unique<JitProgram>(std::move(translation.jit));
  try {
    const auto writer = std::make_shared<X86Writer>(steps, *jit);
    writer->write(order, *jit);
    jit->code = writer;
  } catch (const Xbyak::Error& error) {
    if (error != Xbyak::ERR_CANT_PROTECT && error != Xbyak::ERR_CANT_ALLOC) throw;
    return nullptr;
  }
  return jit;
}

}  // namespace droves::kernels::cpu

#else

namespace droves::kernels::cpu {

std::unique_ptr<JitProgram> compile(const Program& /*program*/, JitMode /*mode*/) {
  return nullptr;
}

}  // namespace droves::kernels::cpu

#endif
