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
  StencilSweep(const Routine& routine, const Bindings& bindings, const StencilPass& pass,
               Registers registers)
      : pass_(pass),
        job_(pass.job),
        columns_(bindings.columns),
        interpreter_(routine, bindings, registers, kBlock) {}

  /// Lines count on from world to world. Returns how many of their tiles are left stale.
  uint64_t run(Rows lines) {
    const std::span next(pass_.next + size_t{lines.begin} * pass_.words,
                         size_t{lines.size()} * pass_.words);
    std::ranges::fill(next, 0);
    uint32_t own = lines.begin % job_.lines;
    for (uint32_t line = lines.begin; line < lines.end;
         ++line, own = own + 1 != job_.lines ? own + 1 : 0) {
      for (uint32_t word = 0; word < pass_.words; ++word) {
        for (uint64_t due = due_in(line - own, own, word); due != 0;) {
          const int first = std::countr_zero(due);
          const int count = std::min<int>(std::countr_one(due >> first), kTilesAtOnce);
          due &= ~(((uint64_t{1} << count) - 1) << first);
          const uint32_t column = (word * 64 + first) * kTile;
          if (column < job_.columns)
            run_tiles(line, {column, std::min(column + count * kTile, job_.columns)});
        }
      }
    }
    find_changes();
    uint64_t stale = 0;
    for (const uint64_t tiles : next) stale += std::popcount(tiles);
    return stale;
  }

 private:
  static constexpr int kTilesAtOnce = kBlock / kTile;
  static constexpr uint32_t kMostUnchecked = 2 * kBlock / kLanes;

  /// A vector of cells that has been run.
  struct Unchecked {
    uint32_t line;
    uint32_t column;
    Rows rows;
  };

  HWY_INLINE uint64_t due_in(uint32_t first_line, int64_t own, uint32_t word) const {
    if (pass_.last == nullptr) return ~uint64_t{0};
    const auto lines = static_cast<int64_t>(job_.lines);
    uint64_t due = 0;
    for (int64_t near = own - job_.radius; near <= own + job_.radius; ++near) {
      const bool is_inside = near >= 0 && near < lines;
      if (!is_inside && !job_.wraps) continue;
      const int64_t line =
          first_line + (HWY_LIKELY(is_inside) ? near : (near % lines + lines) % lines);
      due |= pass_.last[line * pass_.words + word];
    }
    return due;
  }

  /// `cells` are columns of the grid. To look at the results at once would stall the processor
  /// until they were ready, so that is put off.
  HWY_INLINE void run_tiles(uint32_t line, Rows cells) {
    if (unchecked_count_ + kBlock / kLanes > kMostUnchecked) find_changes();
    const uint32_t first = line * job_.columns;
    for (uint32_t column = cells.begin; column < cells.end; column += kLanes) {
      const Rows rows{first + column, first + std::min(column + kLanes, cells.end)};
      for (size_t i = 0; i < job_.stored.size(); ++i)
        hn::Store(load_rows(columns_[job_.stored[i].now], rows), WordTag(),
                  before_[i][unchecked_count_]);
      unchecked_[unchecked_count_++] = {line, column, rows};
    }
    interpreter_.run({first + cells.begin, first + cells.end});
  }

  HWY_INLINE void find_changes() {
    for (uint32_t at = 0; at < unchecked_count_; ++at) {
      const auto [line, column, rows] = unchecked_[at];
      Words differences = all(0U);
      for (size_t i = 0; i < job_.stored.size(); ++i) {
        differences = hn::Or(differences, hn::Xor(load_rows(columns_[job_.stored[i].next], rows),
                                                  hn::Load(WordTag(), before_[i][at])));
      }
      uint8_t bits[8] = {};
      hn::StoreMaskBits(WordTag(), hn::Ne(differences, all(0U)), bits);
      if (const uint32_t changed = (bits[0] | bits[1] << 8U) & ((1U << rows.size()) - 1);
          changed != 0) {
        note_change(column + std::countr_zero(changed), column + std::bit_width(changed) - 1,
                    pass_.next + size_t{line} * pass_.words);
      }
    }
    unchecked_count_ = 0;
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
  Unchecked unchecked_[kMostUnchecked];
  uint32_t unchecked_count_ = 0;
  alignas(64) uint32_t before_[kMostStencilColumns][kMostUnchecked][kLanes];
};

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
