// A fused kernel: programs and scans that a GPU runs in one launch.
//
// Its chains run side by side. Within a chain, one thread takes its row through each pass in turn.
// A chain names columns by slots of its own, so it says all that is needed to compile it, and holds
// no address, size or param.
#pragma once

#include <string>
#include <vector>

#include "kernels/device/arguments.h"
#include "kernels/fusion/scan_code.h"
#include "kernels/lower/lowered_model.h"

namespace droves::kernels {

struct Pass {
  /// Its columns are slots, and the choices of a `FollowAmong` are the slots from its immediate on.
  /// For a scan this is the pair program, which may be empty.
  Program program;
  std::optional<ScanCode> scan = {};
  Guard guard = {};
  std::optional<KindId> grid = {};

  /// Whether its scan needs more than the nearest candidate that passes a floor.
  bool is_general() const {
    return !program.instructions.empty() || scan->flags[kIsExhaustive] != 0;
  }
  bool takes_arguments() const { return grid || guard.condition != Guard::If::Always; }
};

struct ColumnSlot {
  ColumnId column = kNoColumn;  ///< It is missing only among the choices of a `FollowAmong`.
  bool is_read = false;
  bool is_written = false;
  /// The chain writes it and then reads it, and nothing else does. Registers may stand in for it.
  bool is_local = false;
};

struct Chain {
  Domain domain;
  std::string label;  ///< For a profiler, such as "agents of kind 2".
  std::vector<Pass> passes = {};
  std::vector<ColumnSlot> slots = {};
  uint32_t passes_with_arguments = 0;

  // In bytes, among its arguments.
  static size_t offset_of_pass(size_t nth) {
    return sizeof(ChainArguments) + nth * sizeof(PassArguments);
  }
  size_t offset_of_slot(size_t slot) const {
    return offset_of_pass(passes_with_arguments) + slot * sizeof(uint64_t);
  }
  size_t argument_bytes() const { return offset_of_slot(slots.size()); }
};

struct Kernel {
  std::string name;
  std::vector<Chain> chains;
};

/// Adds steps to a chain, giving their columns slots. Fills and copies become programs.
class ChainLinker {
 public:
  ChainLinker(const LoweredModel& lowered, Chain& chain) : lowered_(lowered), chain_(chain) {}

  void add(const Step& step);
  /// Null for one that only counts rows, or is only among the choices of a `FollowAmong`.
  ColumnSlot* slot(ColumnId column) {
    return slots_.contains(column) ? &chain_.slots[slots_.at(column)] : nullptr;
  }

 private:
  uint32_t slot_for(ColumnId column);
  uint32_t slots_for_directory(ColumnId directory);

  const LoweredModel& lowered_;
  Chain& chain_;
  std::map<ColumnId, uint32_t> slots_;
};

/// With the layout's own columns, not slots.
ScanCode code_of(const LoweredModel& lowered, const Scan& scan);

enum class ScanUse : uint8_t { Own, Whole, Counter, Result };
ScanUse use_of(uint32_t field);
/// Another field of the sense that this one belongs to, or of the first sense.
uint32_t same_sense(uint32_t field, ScanField other);

}  // namespace droves::kernels
