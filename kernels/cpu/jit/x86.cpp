// The JIT compiler's back end: emits each step as AVX-512 or AVX2 instructions, with Xbyak.
#include "kernels/cpu/jit/jit.h"

#if (defined(__x86_64__) || defined(_M_X64)) && __has_include(<xbyak/xbyak.h>)

#include <algorithm>
#include <deque>
#include <optional>
#include <string_view>

#include "kernels/cpu/jit/x86_arithmetic.h"
#include "kernels/cpu/simd.h"

namespace droves::kernels::cpu {
namespace x86 {
namespace {

// The first two arguments of a function, and the first of the vectors that it must preserve.
#ifdef _WIN32
constexpr std::array kArguments = {Xbyak::util::rcx, Xbyak::util::rdx};
constexpr int kFirstPreserved = 6;
#else
constexpr std::array kArguments = {Xbyak::util::rdi, Xbyak::util::rsi};
constexpr int kFirstPreserved = 16;
#endif
// Calls preserve these, and `kFrame`.
constexpr Reg64 kRegisters = Xbyak::util::rbp;
constexpr Reg64 kRow = Xbyak::util::r12;
constexpr Reg64 kIndex = Xbyak::util::r13;  ///< The row, less the first.
constexpr Reg64 kEnd = Xbyak::util::r14;    ///< A whole vector can begin at any row before this.
constexpr Reg64 kColumns = Xbyak::util::r15;
constexpr std::array kSaved = {kFrame, kRegisters, kRow, kIndex, kEnd, kColumns};

constexpr int kFollowedStreams = 4;
constexpr int kWord = sizeof(uint32_t);

/// Writes the two functions of a `JitProgram`. The memory is never writable and executable at once.
class ProgramWriter final : public ArithmeticWriter {
 public:
  ProgramWriter(const std::vector<LaneStep>& steps, const JitProgram& jit)
      : ArithmeticWriter(steps, jit) {}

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
  Address interpreters(uint64_t reg) const { return ptr[kRegisters + reg * sizeof(Register)]; }
  void point_at(uint64_t column) { mov(rax, ptr[kColumns + low_word(column) * sizeof(void*)]); }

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

  Label call_stub_;
  StepId in_flags_ = kNoStep;   ///< The mask whose test the processor's flags still hold.
  bool has_candidate_ = false;  ///< Its ref is in rdx.
  bool prefetches_ = false;
  std::optional<Label> idle_;
  std::deque<Label> branch_ends_;
};

}  // namespace
}  // namespace x86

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
    const auto writer = std::make_shared<x86::ProgramWriter>(steps, *jit);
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
