// Runs a stencil on the cells near those that last changed. simd.cpp includes this once for each
// instruction set.
#if defined(DROVES_CPU_STENCIL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_CPU_STENCIL_INL_H
#undef DROVES_CPU_STENCIL_INL_H
#else
#define DROVES_CPU_STENCIL_INL_H
#endif

#include <bit>

#include "kernels/cpu/sweep-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

class StencilSweep {
 public:
  StencilSweep(const Routine& routine, const Bindings& bindings, const StencilPass& pass, Registers registers)
      : pass_(pass), job_(pass.job), columns_(bindings.columns), interpreter_(routine, bindings, registers, kBlock) {}

  /// Lines count on from world to world. Returns how many of their tiles are left stale.
  uint64_t run(Rows lines) {
    uint64_t stale = 0;
    for (uint32_t line = lines.begin; line < lines.end; ++line) {
      uint64_t* next = pass_.next + size_t{line} * pass_.words;
      std::fill_n(next, pass_.words, 0);
      for (uint32_t word = 0; word < pass_.words; ++word) {
        for (uint64_t due = due_in(line, word); due != 0;) {
          const int first = std::countr_zero(due);
          const int count = std::min<int>(std::countr_one(due >> first), kTilesAtOnce);
          due &= ~(((uint64_t{1} << count) - 1) << first);
          const uint32_t column = (word * 64 + first) * kTile;
          if (column < job_.columns) run_tiles(line, {column, std::min(column + count * kTile, job_.columns)}, next);
        }
      }
      for (uint32_t word = 0; word < pass_.words; ++word) stale += std::popcount(next[word]);
    }
    return stale;
  }

 private:
  static constexpr int kTilesAtOnce = kBlock / kTile;

  HWY_INLINE uint64_t due_in(uint32_t line, uint32_t word) const {
    if (pass_.last == nullptr) return ~uint64_t{0};
    const auto lines = static_cast<int64_t>(job_.lines);
    const int64_t own = line % job_.lines;
    uint64_t due = 0;
    for (int64_t near = own - job_.radius; near <= own + job_.radius; ++near) {
      const bool is_inside = near >= 0 && near < lines;
      if (is_inside || job_.wraps) due |= pass_.last[(line - own + (is_inside ? near : (near % lines + lines) % lines)) * pass_.words + word];
    }
    return due;
  }

  /// `cells` are columns of the grid.
  HWY_INLINE void run_tiles(uint32_t line, Rows cells, uint64_t* next) {
    const Rows rows{line * job_.columns + cells.begin, line * job_.columns + cells.end};
    uint32_t before[kMostStencilColumns][kBlock];
    for (size_t i = 0; i < job_.stored.size(); ++i) {
      for (uint32_t at = 0; at < rows.size(); at += kLanes)
        hn::StoreU(load(job_.stored[i].now, rows, at), WordTag(), before[i] + at);
    }
    interpreter_.run(rows);
    for (uint32_t at = 0; at < rows.size(); at += kLanes) {
      Words differences = all(0U);
      for (size_t i = 0; i < job_.stored.size(); ++i)
        differences = hn::Or(differences, hn::Xor(load(job_.stored[i].next, rows, at), hn::LoadU(WordTag(), before[i] + at)));
      uint8_t bits[8] = {};
      hn::StoreMaskBits(WordTag(), hn::And(hn::FirstN(WordTag(), rows.size() - at), hn::Ne(differences, all(0U))), bits);
      if (const uint32_t changed = bits[0] | bits[1] << 8U; changed != 0)
        note_change(cells.begin + at + std::countr_zero(changed), cells.begin + at + std::bit_width(changed) - 1, next);
    }
  }

  HWY_INLINE Words load(ColumnId column, Rows rows, uint32_t at) const {
    return load_rows(columns_[column], {rows.begin + at, std::min(rows.begin + at + kLanes, rows.end)});
  }

  /// The radius is less than a tile, so a change reaches no further than the next.
  HWY_INLINE void note_change(int64_t first, int64_t last, uint64_t* next) const {
    const int64_t columns = job_.columns;
    const auto mark = [&](int64_t column) {
      const auto tile = static_cast<uint64_t>(std::clamp<int64_t>(column, 0, columns - 1)) / kTile;
      next[tile / 64] |= uint64_t{1} << tile % 64;
    };
    for (const int64_t column : {first - job_.radius, first, last + job_.radius}) mark(column);
    if (job_.wraps && last + job_.radius >= columns) mark(0);
    if (!job_.wraps || first >= job_.radius) return;
    mark(columns - 1);
    mark(columns - job_.radius);
  }

  const StencilPass& pass_;
  const StencilJob& job_;
  uint32_t* const* columns_;
  Interpreter interpreter_;
};

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
