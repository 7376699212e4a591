// The JIT's back end: allocates vector registers, and emits an AVX2 loop for each block with Xbyak.
#include "kernels/cpu/jit/jit.h"

#if (defined(__x86_64__) || defined(_M_X64)) && __has_include(<xbyak/xbyak.h>)

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <algorithm>
#include <string_view>
#include <utility>

namespace droves::kernels::cpu {
namespace {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the processor's registers.
using Xbyak::Operand;
using Xbyak::Ymm;
using L = LaneOp;

constexpr int kVectors = 16;
constexpr size_t kVectorBytes = 32;

// The arguments of a `JitLoop`, and the vectors that it must leave as they were.
#ifdef _WIN32
constexpr std::array kArguments = {rcx, rdx, r8};
constexpr int kFirstKept = 6;
#else
constexpr std::array kArguments = {rdi, rsi, rdx};
constexpr int kFirstKept = kVectors;
#endif
constexpr Xbyak::Reg64 kOwn = kArguments[0];
constexpr Xbyak::Reg64 kSources = kArguments[1];
constexpr Xbyak::Reg64 kEnd = kArguments[2];
constexpr Xbyak::Reg64 kOffset = r10;

bool commutes(LaneOp op) {
  return op == L::And || op == L::Or || op == L::Xor || op == L::Add || op == L::Multiply ||
         op == L::WholeAdd || op == L::WholeMultiply || op == L::WholeIsEqual;
}

/// Writes one loop. When registers run out, it spills the value whose next use is furthest ahead.
class LoopWriter {
 public:
  /// `spare` is where, past the program's registers, values can be spilled.
  LoopWriter(Xbyak::CodeGenerator& code, const std::vector<LaneStep>& steps, size_t spare)
      : code_(code), steps_(steps), spare_(spare), states_(steps.size()) {
    held_.fill(kNoStep);
    for (auto i = static_cast<uint32_t>(steps.size()); i-- > 0;) {
      if (!is_needed(i)) continue;
      for (const uint32_t arg : steps[i].args) {
        if (arg != kNoStep) states_[arg].uses.push_back(i);
      }
    }
  }

  /// Returns where the loop begins.
  const uint8_t* write() {
    write_literals();
    const uint8_t* entry = code_.getCurr();
    for (int i = kFirstKept; i < kVectors; ++i) code_.vmovups(slot(slots_++), Ymm(i));
    code_.xor_(kOffset, kOffset);
    code_.align(32);
    const uint8_t* top = code_.getCurr();
    for (uint32_t i = 0; i < steps_.size(); ++i) {
      if (is_needed(i) && !steps_[i].is_in_memory()) write_step(i);
    }
    code_.add(kOffset, kVectorBytes);
    code_.cmp(kOffset, kEnd);
    code_.jb(top);
    for (int i = kFirstKept; i < kVectors; ++i) code_.vmovups(Ymm(i), slot(i - kFirstKept));
    code_.vzeroupper();
    code_.ret();
    return entry;
  }

  size_t spare_bytes() const { return slots_ * kVectorBytes; }

 private:
  struct State {
    std::vector<uint32_t> uses;  ///< Those still to come, the next one last.
    int vector = -1;
    std::optional<size_t> location;  ///< Where it has been put, from `kOwn`.
    bool moves_on = false;           ///< That offset is a register's, and `kOffset` is added.
    bool is_prefetched = false;      ///< The next block of its column.
    const uint8_t* literal = nullptr;
  };

  bool is_needed(uint32_t i) const { return steps_[i].is_put() || !states_[i].uses.empty(); }
  Xbyak::Address slot(size_t number) const { return ptr[kOwn + (spare_ + number * kVectorBytes)]; }

  void write_literals() {
    code_.align(kVectorBytes);
    for (uint32_t i = 0; i < steps_.size(); ++i) {
      if (steps_[i].op != L::Literal || !is_needed(i)) continue;
      states_[i].literal = code_.getCurr();
      for (size_t lane = 0; lane < kVectorBytes / sizeof(uint32_t); ++lane)
        code_.dd(steps_[i].word);
    }
  }

  /// Good until the next call.
  Xbyak::Address address_of(uint32_t i) {
    const LaneStep& step = steps_[i];
    const State& state = states_[i];
    if (step.op == L::Literal) return ptr[rip + state.literal];
    if (step.op == L::Uniform) return ptr[kOwn + step.word * sizeof(Register)];
    if (step.op == L::Own) return ptr[kOwn + kOffset + step.word * sizeof(Register)];
    if (step.op == L::Borrowed) {
      code_.mov(rax, ptr[kSources + step.word * sizeof(Source)]);
      if (!std::exchange(states_[i].is_prefetched, true))
        code_.prefetcht0(ptr[rax + kOffset + sizeof(Register)]);
      return ptr[rax + kOffset];
    }
    return state.moves_on ? ptr[kOwn + kOffset + state.location.value()]
                          : ptr[kOwn + state.location.value()];
  }

  int take_vector() {
    const auto next_use = [&](uint32_t i) {
      return i == kNoStep ? kNoStep : states_[i].uses.back();
    };
    const auto vector =
        static_cast<int>(std::ranges::max_element(held_, {}, next_use) - held_.begin());
    const uint32_t old = held_[vector];
    if (old == kNoStep) return vector;
    State& state = states_[old];
    if (!steps_[old].is_in_memory() && !state.location) {
      state.location = spare_ + slots_ * kVectorBytes;
      code_.vmovups(slot(slots_++), Ymm(vector));
    }
    state.vector = -1;
    return vector;
  }

  Ymm hold(uint32_t i) {
    states_[i].vector = take_vector();
    held_[states_[i].vector] = i;
    return Ymm(states_[i].vector);
  }

  Ymm fetch(uint32_t i) {
    if (states_[i].vector >= 0) return Ymm(states_[i].vector);
    const Ymm vector = hold(i);
    code_.vmovups(vector, address_of(i));
    return vector;
  }

  void use_up(const LaneStep& step) {
    for (const uint32_t arg : step.args) {
      if (arg == kNoStep) continue;
      State& state = states_[arg];
      state.uses.pop_back();
      if (state.uses.empty() && state.vector >= 0) held_[state.vector] = kNoStep;
    }
  }

  void write_step(uint32_t i) {
    const LaneStep& step = steps_[i];
    auto [a, b, c] = step.args;
    if (commutes(step.op) && states_[a].vector < 0) std::swap(a, b);
    const Ymm first = fetch(a);
    if (step.op == L::Put) {
      states_[a].location = step.word * sizeof(Register);
      states_[a].moves_on = true;
      code_.vmovups(ptr[kOwn + kOffset + step.word * sizeof(Register)], first);
      return use_up(step);
    }
    if (step.op == L::PutBorrowed) {
      code_.mov(rax, ptr[kSources + step.word * sizeof(Source)]);
      code_.prefetcht0(ptr[rax + kOffset + sizeof(Register)]);
      code_.vmovups(ptr[rax + kOffset], first);
      return use_up(step);
    }
    const Ymm third = c != kNoStep ? fetch(c) : first;
    if (b == kNoStep) b = a;
    // An input that is spilled for the result's sake is still there when the instruction reads it.
    const int second = states_[b].vector;
    use_up(step);
    const Ymm out = hold(i);
    if (second >= 0) {
      write_instruction(step.op, out, first, Ymm(second), third);
    } else {
      write_instruction(step.op, out, first, address_of(b), third);
    }
  }

  void write_instruction(LaneOp op, const Ymm& out, const Ymm& a, const Operand& b, const Ymm& c) {
    constexpr uint8_t kDownQuietly = 9;
    switch (op) {
      case L::And: return code_.vpand(out, a, b);
      case L::AndNot: return code_.vpandn(out, a, b);
      case L::Or: return code_.vpor(out, a, b);
      case L::Xor: return code_.vpxor(out, a, b);
      case L::Blend: return code_.vblendvps(out, a, b, c);
      case L::Add: return code_.vaddps(out, a, b);
      case L::Subtract: return code_.vsubps(out, a, b);
      case L::Multiply: return code_.vmulps(out, a, b);
      case L::Divide: return code_.vdivps(out, a, b);
      case L::Sqrt: return code_.vsqrtps(out, a);
      case L::Floor: return code_.vroundps(out, a, kDownQuietly);
      case L::Lesser: return code_.vminps(out, a, b);
      case L::Greater: return code_.vmaxps(out, a, b);
      case L::IsLess: return code_.vcmplt_oqps(out, a, b);
      case L::IsAtMost: return code_.vcmple_oqps(out, a, b);
      case L::IsEqual: return code_.vcmpeqps(out, a, b);
      case L::WholeAdd: return code_.vpaddd(out, a, b);
      case L::WholeSubtract: return code_.vpsubd(out, a, b);
      case L::WholeMultiply: return code_.vpmulld(out, a, b);
      case L::WholeMax: return code_.vpmaxud(out, a, b);
      case L::WholeIsEqual: return code_.vpcmpeqd(out, a, b);
      case L::SignedMin: return code_.vpminsd(out, a, b);
      case L::SignedIsGreater: return code_.vpcmpgtd(out, a, b);
      case L::ShiftLeft: return code_.vpsllvd(out, a, b);
      case L::ShiftRight: return code_.vpsrlvd(out, a, b);
      case L::SignedToFloat: return code_.vcvtdq2ps(out, a);
      case L::Truncate: return code_.vcvttps2dq(out, a);
      case L::Literal:
      case L::Uniform:
      case L::Own:
      case L::Borrowed:
      case L::Put:
      case L::PutBorrowed: break;
    }
  }

  Xbyak::CodeGenerator& code_;
  const std::vector<LaneStep>& steps_;
  size_t spare_;
  size_t slots_ = 0;
  std::vector<State> states_;
  std::array<uint32_t, kVectors> held_ = {};
};

std::unique_ptr<JitProgram> write_loops(Split& parts) {
  // The memory is never writable and executable at once.
  const auto code =
      std::make_shared<Xbyak::CodeGenerator>(code_capacity(parts), Xbyak::DontSetProtectRWE);
  auto jit = std::make_unique<JitProgram>(JitProgram{std::move(parts.rest), {}, code});
  size_t spare_bytes = 0;
  for (JitBlock& block : parts.blocks) {
    LoopWriter writer(*code, block.loop.steps(), jit->rest.registers * sizeof(Register));
    block.run = std::bit_cast<JitLoop::Function>(writer.write());
    jit->loops.push_back(std::move(block));
    spare_bytes = std::max(spare_bytes, writer.spare_bytes());
  }
  jit->rest.registers += static_cast<uint32_t>(spare_bytes / sizeof(Register) + 1);
  code->setProtectModeRE();
  return jit;
}

}  // namespace

std::unique_ptr<JitProgram> compile(const Program& program) {
  if (!std::string_view(instruction_set()).starts_with("AVX")) return nullptr;
  std::optional<Split> parts = split(program);
  if (!parts || parts->blocks.empty()) return nullptr;
  try {
    return write_loops(*parts);
  } catch (const Xbyak::Error& error) {
    if (error != Xbyak::ERR_CANT_PROTECT && error != Xbyak::ERR_CANT_ALLOC) throw;
    return nullptr;
  }
}

}  // namespace droves::kernels::cpu

#else

namespace droves::kernels::cpu {

std::unique_ptr<JitProgram> compile(const Program& /*program*/) { return nullptr; }

}  // namespace droves::kernels::cpu

#endif
