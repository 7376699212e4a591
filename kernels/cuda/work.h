// What the threads of each launch do. `each_table` lists the addresses that must be the device's.
#pragma once

#include "kernels/cuda/interpreter.h"
#include "kernels/walking.h"

namespace droves::kernels::DROVES_GPU_NAMESPACE {

struct RunRows {
  DeviceProgram program;
  Bindings bindings;
  uint32_t first_row = 0;
  const uint32_t* only = nullptr;

  DROVES_DEVICE void operator()(uint32_t item, Registers registers) const {
    if (only != nullptr && only[first_row + item] == 0) return;
    Interpreter(program, bindings, registers, first_row + item).run(0, program.size);
  }

  template <class Visit>
  void each_table(Visit visit) const {
    visit(program.instructions);
    visit(program.constants);
    visit(bindings.columns);
  }
};

/// A thread for each observer. Rows are in cell order, so a warp reads much the same candidates.
/// The counts are template arguments so that the senses' state stays in registers.
template <uint32_t kSenses, bool kPairs>
struct ScanRows {
  ScanJob job;
  DeviceProgram pairs;
  Bindings bindings;

  DROVES_DEVICE void operator()(uint32_t row, Registers registers) const {
    const Territory land(job, job.world_refs != nullptr ? job.world_refs[row] - 1 : 0);
    Interpreter interpreter(pairs, bindings, registers, row);
    interpreter.observer_ref = row + 1;
    if constexpr (kPairs) interpreter.run(0, pairs.head);

    Search searches[kSenses];
    for (uint32_t i = 0; i < kSenses; ++i) {
      const ScanSense& sense = job.senses[i];
      searches[i].reach = sense.reach[row];
      searches[i].floor = sense.floor != nullptr ? sense.floor[row] : -maths::infinity();
    }
    float radius =
        job.exhaustive ? land.span : land.near_radius(job.observers.x[row], job.observers.y[row]);
    while (land.population != 0 && look(land, row, radius, searches, interpreter)) radius *= 2;
    for (uint32_t i = 0; i < kSenses; ++i)
      searches[i].finding.report(job, job.senses[i], row, land.span);
  }

  template <class Visit>
  void each_table(Visit visit) const {
    for (const ScanSide& side : {job.observers, job.candidates}) {
      visit(side.x);
      visit(side.starts);
    }
    visit(job.widths);
    if constexpr (kPairs) RunRows{pairs, bindings}.each_table(visit);
  }

 private:
  struct Search {
    float reach = 0;  ///< Negative once it has looked far enough.
    float floor = 0;
    Finding finding;
  };

  /// One round. True if some sense must look further.
  DROVES_DEVICE bool look(const Territory& land, uint32_t row, float radius,
                          Search (&searches)[kSenses], Interpreter& interpreter) const {
    const float most = land.finished_by(radius);
    float far = -1;
    for (const Search& search : searches) {
      far = maths::max(far, search.reach <= most ? maths::min(search.reach, land.span) : radius);
    }
    if (far < 0) return false;

    const float x = job.observers.x[row];
    const float y = job.observers.y[row];
    const uint32_t* shortlist = job.candidates.shortlist;
    uint32_t seen = 0;
    for (Runs runs(land, land.across.cover(x - far, x + far), land.down.cover(y - far, y + far));
         runs.next();) {
      seen += runs.end - runs.begin;
      for (uint32_t place = runs.begin; place < runs.end; ++place) {
        const uint32_t other = shortlist != nullptr ? shortlist[place] : place;
        if (job.own_kind && other == row) continue;
        if (job.candidates.regions != nullptr &&
            job.candidates.regions[other] != job.observers.regions[row])
          continue;
        const float dx = land.across.offset(x, job.candidates.x[other]);
        const float dy = land.down.offset(y, job.candidates.y[other]);
        offer(other, dx * dx + dy * dy, searches, interpreter);
      }
    }

    bool more = false;
    for (uint32_t i = 0; i < kSenses; ++i) {
      Search& search = searches[i];
      if (seen > kManyCandidates && search.reach >= 0) Atomics::add(job.senses[i].toil, seen);
      const bool sure = search.finding.ref != 0 && search.finding.squared <= radius * radius;
      if (sure || search.reach <= most) search.reach = -1;
      more = more || search.reach >= 0;
    }
    return more;
  }

  DROVES_DEVICE void offer(uint32_t other, float squared, Search (&searches)[kSenses],
                           Interpreter& interpreter) const {
    for (uint32_t i = 0; i < kSenses; ++i) {
      Search& search = searches[i];
      const bool near = search.reach >= 0 && squared <= search.reach * search.reach;
      if (!near || !(search.floor <= job.senses[i].key[other])) continue;
      if constexpr (kPairs) {
        interpreter.candidate_ref = other + 1;
        interpreter.squared_distance = squared;
        interpreter.run(pairs.head, pairs.size);
        if (!interpreter.passes) continue;
      }
      search.finding.offer(other + 1, job.candidates.rank[other], squared, interpreter.score);
    }
  }
};

struct PlanRows {
  PlanJob job;
  uint32_t* const* columns;

  DROVES_DEVICE void operator()(uint32_t row, Registers /*unused*/) const {
    Planner(job, columns, row).run();
  }

  template <class Visit>
  void each_table(Visit visit) const {
    visit(columns);
  }
};

struct WalkRows {
  WalkJob job;
  uint32_t* const* columns;

  DROVES_DEVICE void operator()(uint32_t row, Registers /*unused*/) const {
    Walker(job, columns, row).run();
  }

  template <class Visit>
  void each_table(Visit visit) const {
    visit(columns);
  }
};

struct GrantRows {
  GrantJob job;

  DROVES_DEVICE void operator()(uint32_t row, Registers /*unused*/) const { job(row); }

  template <class Visit>
  void each_table(Visit visit) const {
    visit(job.keys);
    visit(job.granted);
  }
};

struct NumberRows {
  uint32_t* numbers;

  DROVES_DEVICE void operator()(uint32_t row, Registers /*unused*/) const { numbers[row] = row; }

  template <class Visit>
  void each_table(Visit visit) const {
    visit(numbers);
  }
};

struct FindCellStarts {
  const uint32_t* sorted_cells;
  uint32_t rows;
  uint32_t* starts;

  DROVES_DEVICE void operator()(uint32_t cell, Registers /*unused*/) const {
    starts[cell] = cell == 0 ? 0 : count_up_to(sorted_cells, rows, cell - 1);
  }

  template <class Visit>
  void each_table(Visit visit) const {
    visit(sorted_cells);
    visit(starts);
  }
};

struct PermuteRows {
  const uint32_t* order;
  Permutation permutation;

  DROVES_DEVICE void operator()(uint32_t row, Registers /*unused*/) const {
    const uint32_t old_row = order[row];
    for (uint32_t i = 0; i < Permutation::kMost; ++i) {
      if (i < permutation.columns) permutation.to[i][row] = permutation.from[i][old_row];
    }
  }

  template <class Visit>
  void each_table(Visit visit) const {
    visit(order);
    for (uint32_t i = 0; i < permutation.columns; ++i) visit(permutation.to[i]);
  }
};

}  // namespace droves::kernels::DROVES_GPU_NAMESPACE
