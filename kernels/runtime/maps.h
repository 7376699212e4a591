// `DeviceMaps`: the tables of every world's map, as the host keeps them and as the device reads
// them. The device lists the cells that have changed, the host patches its `DynamicMap`s, and the
// patches go back to the device before the next stage runs.
#pragma once

#include <memory>

#include "kernels/runtime/storage.h"
#include "model/dynamic_map.h"

namespace droves::kernels {

class DeviceMaps {
 public:
  /// Uploads the tables. `earlier` may be a CPU's maps of the same ground, which it then takes
  /// over.
  DeviceMaps(const Model& model, std::span<const Setup> setups, const Layout& layout,
             Storage& storage, Device& device, uint64_t memory_budget, DeviceMaps* earlier);

  // These take effect at the next `flush`.
  void set(uint32_t world, const MapValues& values);
  void set_var(uint32_t world, size_t input, float value);
  void set_cell(uint32_t world, size_t input, uint32_t cell, float value);

  void flush() {
    if (has_changes_) upload_patches();
  }
  const Table& table(uint32_t world, uint32_t index) const;

 private:
  void upload_patches();

  std::span<const Setup> setups_;
  Storage& storage_;
  ColumnId column_;
  std::vector<std::unique_ptr<DynamicMap>> maps_;  ///< By world, if any table is dynamic.
  std::map<const Table*, uint32_t> firsts_;        ///< In the column.
  bool has_changes_ = false;
};

}  // namespace droves::kernels
