// The interpreter's results, against values worked out on the host or from the PTX manual.
#include <cfenv>
#include <numeric>

#include "tests/cuda_emulator/tests/fixture.h"
#include "tests/cuda_emulator/tests/mixture.h"

namespace droves::emulator {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Instructions : public CardTest {
 protected:
  /// A kernel whose body starts on line 7. It stores %d, with %r added to the low half.
  static std::string kernel_around(const std::string& body) {
    return ".version 7.0\n.target sm_75\n.address_size 64\n.entry k(.param .u64 out) {\n"
           ".reg .b32 %r; .reg .b64 %d, %a<2>; .reg .pred %p, %q; .reg .b16 %h, %g;\n"
           "mov.b32 %r, 0; mov.b64 %d, 0;\n" +
           body +
           "\ncvt.u64.u32 %a1, %r; add.u64 %d, %d, %a1;"
           "ld.param.u64 %a0, [out]; st.u64 [%a0], %d; ret; }";
  }
  std::uint64_t evaluate(const std::string& body) {
    const CUdeviceptr out = zeros(8);
    EXPECT_EQ(load(kernel_around(body)), "");
    EXPECT_EQ(run("k", {}, out), "");
    return download<std::uint64_t>(out, 1)[0];
  }
  void expect_all(std::initializer_list<std::pair<const char*, std::uint64_t>> cases) {
    for (const auto& [body, expected] : cases) EXPECT_EQ(evaluate(body), expected) << body;
  }
};

TEST_F(Instructions, OrdinaryCodeMatchesTheHostInAnyRoundingMode) {
  const CUdeviceptr out = zeros(8000);
  std::fesetround(FE_UPWARD);
  const std::string fault = run("mix_all", {10, 100}, out);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  ASSERT_EQ(fault, "");
  const auto results = download<std::uint64_t>(out, 1000);
  for (std::size_t i = 0; i < results.size(); ++i) ASSERT_EQ(results[i], mixture::mix(i)) << i;
}

TEST_F(Instructions, LanesExchangeValues) {
  const CUdeviceptr out = zeros(std::size_t{64} * 24);
  ASSERT_EQ(run("exchange_in_warp", {1, 64}, out), "");
  const auto rows = download<std::array<unsigned, 6>>(out, 64);
  for (unsigned thread = 0; thread < 64; ++thread) {
    const unsigned lane = thread % 32;
    EXPECT_THAT(rows[thread],
                ElementsAre(lane * (lane + 1) / 2, 0xaaaaaaaa, 0x11111111U << lane % 4,
                            lane % 4 * 10, lane % 8 < 5 ? lane + 3 : lane, 10));
  }
}

TEST_F(Instructions, TablesAndLargeParametersAreRead) {
  std::array<int, 8000> table{};
  std::iota(table.begin(), table.end(), 0);
  const CUdeviceptr out = zeros(12);
  ASSERT_EQ(run("read_tables", {1, 3}, table, out), "");
  EXPECT_THAT(download(out, 3), ElementsAre(7999 + 2 + 1, 7999 + 3 + 4, 7999 + 5 + 9));
}

TEST_F(Instructions, Integers) {
  expect_all({{"mul.hi.s32 %r, -2, 0x40000001;", 0xffffffff},
              {"mul.hi.u64 %d, -1, -1;", 0xfffffffffffffffe},
              {"mul24.lo.s32 %r, 0x1ffffff, 3;", 0xfffffffd},
              {"mul24.hi.u32 %r, 0x800000, 0x800000;", 0x40000000},
              {"mad.wide.s32 %d, -3, 4, 2;", 0xfffffffffffffff6},
              {"div.s32 %r, 0x80000000, -1;", 0x80000000},
              {"add.sat.s32 %r, 0x7fffffff, 5;", 0x7fffffff},
              {"add.cc.u32 %r, -1, 1; addc.u32 %r, 2, 3;", 6},
              {"sub.cc.u64 %d, 0, 1; subc.u64 %d, 9, 3;", 5},
              {"mad.lo.cc.u32 %r, -1, 1, 1; madc.hi.u32 %r, -1, 2, 5;", 7}});
}

TEST_F(Instructions, Bits) {
  expect_all({{"bfe.s32 %r, 0xf00, 8, 4;", 0xffffffff},
              {"bfe.u32 %r, 0xf0000000, 30, 8;", 3},
              {"bfi.b32 %r, 0xab, 0x11111111, 8, 4;", 0x11111b11},
              {"prmt.b32 %r, 0x83221100, 0x77665544, 0xb741;", 0xff774411},
              {"popc.b64 %r, -2;", 63},
              {"clz.b32 %r, 0;", 32},
              {"bfind.s32 %r, -5;", 2},
              {"bfind.shiftamt.u32 %r, 1;", 31},
              {"brev.b32 %r, 6;", 0x60000000},
              {"shf.l.wrap.b32 %r, 0x80000000, 1, 33;", 3},
              {"shf.r.clamp.b32 %r, 1, 2, 40;", 2},
              {"shr.s32 %r, -8, 99;", 0xffffffff},
              {"shl.b32 %r, 1, 32;", 0},
              {"lop3.b32 %r, 0xf0, 0xcc, 0xaa, 0x96;", 0x96},
              {"mov.b32 {%h, %g}, 0x12345678; mov.b64 %d, {%g, %h, %h, %g};", 0x1234567856781234}});
}

TEST_F(Instructions, FloatsAndComparisons) {
  expect_all({{"add.rp.f32 %r, 1.0, 1.0e-20;", 0x3f800001},
              {"div.rz.f32 %r, 1.0, 3.0;", 0x3eaaaaaa},
              {"mul.rn.f32 %r, 0f00000002, 0.5;", 1},
              {"sqrt.rn.f32 %r, -1.0;", 0x7fffffff},
              {"min.f32 %r, 0f00000000, 0f80000000;", 0x80000000},
              {"max.f32 %r, 0f7fc00000, 1.0;", 0x3f800000},
              {"copysign.f32 %r, -2.0, 1.0;", 0xbf800000},
              {"set.ltu.u32.f32 %r, 0f7fc00000, 1.0;", 0xffffffff},
              {"set.ne.u32.f32 %r, 0f7fc00000, 1.0;", 0},
              {"set.hi.f32.u32 %r, -1, 1;", 0x3f800000},
              {"testp.subnormal.f32 %p, 0f00000001; selp.b32 %r, 4, 5, %p;", 4},
              {"mov.pred %p, 0; setp.lt.and.s32 %p|%q, 2, 1, !%p; selp.b32 %r, 4, 5, %q;", 4},
              {"slct.b32.f32 %r, 4, 5, 0f80000000;", 4}});
}

TEST_F(Instructions, Conversions) {
  expect_all({{"cvt.rni.s32.f32 %r, 2.5;", 2},
              {"cvt.rmi.s32.f32 %r, -0.5;", 0xffffffff},
              {"cvt.rzi.s32.f32 %r, 1.0e20;", 0x7fffffff},
              {"cvt.rzi.u32.f64 %r, -4.0;", 0},
              {"cvt.rzi.s32.f32 %r, 0f7fc00000;", 0},
              {"cvt.rzi.s64.f32 %d, 0f7fc00000;", 0x8000000000000000},
              {"cvt.rz.f32.u64 %r, -1;", 0x5f7fffff},
              {"cvt.rn.f32.s32 %r, 16777219;", 0x4b800002},
              {"cvt.rm.f32.f64 %r, 0.1;", 0x3dcccccc},
              {"cvt.sat.f32.f32 %r, 7.0;", 0x3f800000},
              {"cvt.sat.u8.s32 %r, 300;", 255},
              {"mov.b64 %d, 0x180; cvt.s64.s8 %d, %d;", 0xffffffffffffff80}});
}

TEST_F(Instructions, AtomicsAndWarpPredicates) {
  expect_all({{"ld.param.u64 %a0, [out]; red.min.s32 [%a0], -3; atom.cas.b32 _, [%a0], -3, 8;"
               "atom.global.or.b32 %r, [%a0], 1; atom.exch.b64 %d, [%a0], 0;",
               8 + 9},
              {"shfl.sync.up.b32 %r|%p, 9, 1, 0, -1; @!%p add.u32 %r, %r, 1;", 10},
              {"match.all.sync.b64 %r|%p, %d, -1; vote.sync.all.pred %q, %p, 1; @!%q trap;", 1},
              {"mov.u32 %r, %lanemask_gt;", 0xfffffffe}});
}

TEST_F(Instructions, ScopesShadowRegistersAndLabels) {
  expect_all({{"{ .reg.f32 %r; mov.b32 %r, 9; bra L; trap; L: } { bra L; trap; L: }"
               "{ /* out */ bra L; } trap; L: add.u32 %r, %r, 1; // done",
               1},
              {"T: .branchtargets A, B; mov.u32 %r, 1; brx.idx %r, T; A: trap; B:", 1},
              {"{ .reg .b32 x; mov.b32 x, 1; } { .reg .b32 x; mov.b32 %r, x; }", 0xcdcdcdcd}});
}

TEST_F(Instructions, InexactAndUnknownOnesAreRefusedAtLoad) {
  for (const char* body :
       {"fma.rn.f32 %r, %r, %r, %r;", "add.f32 %r, %r, %r;", "add.rn.ftz.f32 %r, %r, %r;",
        "div.full.f32 %r, %r, %r;", "sqrt.approx.f32 %r, %r;", "red.add.f32 [%d], %r;"}) {
    EXPECT_THAT(load(kernel_around(body)), testing::ContainsRegex("line 7: .* is inexact"));
  }
  EXPECT_THAT(load(kernel_around("add.odd.s32 %r, 1, 2;")), HasSubstr("add.odd.s32 is unknown"));
}

TEST_F(Instructions, BadOperandsAreRefusedWhenTheKernelIsAskedFor) {
  for (const char* body : {"mov.b32 %x, 1;", "add.u32 %r, %d, 1;", "bra nowhere;", "L: L:"}) {
    EXPECT_EQ(load(kernel_around(body)), "");
    EXPECT_THAT(run("k", {}, zeros(8)), HasSubstr("PTX line"));
  }
}

}  // namespace
}  // namespace droves::emulator
