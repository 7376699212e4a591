#include "kernels/runtime/maps.h"

#include <algorithm>
#include <utility>

#include "model/pathfinding/whole_path.h"

namespace droves::kernels {
namespace {

/// A CPU has workspaces for each thread. A GPU's threads take turns at those that it has.
pathfinding::SearchPool::Shape pool_for(const Model& model, Device& device) {
  constexpr uint32_t kSmallOnGpu = 256;
  constexpr uint64_t kWordsForLargeOnGpu = 8'000'000;
  const auto shape = [&](uint32_t small, uint32_t large) {
    return pathfinding::search_pool_shape(model.tile_columns, model.tile_rows, small, large);
  };
  const auto searches = [](const Kind& kind) {
    return (kind.nav && goes_to_goals(kind)) ||
           std::ranges::any_of(kind.senses,
                               [](const Sense& sense) { return sense.on_foot.has_value(); });
  };
  if (std::ranges::none_of(model.kinds, searches)) return shape(0, 0);
  if (const CpuDevice* cpu = device.as_cpu()) return shape(cpu->threads(), cpu->threads());
  const uint32_t small = std::clamp(shape(0, 0).sectors, 8U, kSmallOnGpu);
  return shape(small,
               low_word(std::clamp<uint64_t>(kWordsForLargeOnGpu / shape(0, 1).words(), 1, small)));
}

/// The host keeps its own copy, and SIMD code takes a ref as signed.
void require_room_for(uint64_t words, const Device& device, uint64_t memory_budget) {
  const std::optional<uint64_t> own_memory = device.own_memory();
  const uint64_t bytes = words * sizeof(uint32_t);
  if (words >= 1U << 31U ||
      (own_memory ? bytes > std::min(*own_memory, memory_budget) : 2 * bytes > memory_budget))
    throw OutOfMemory("not enough memory for the terrain, whose tables take " +
                      std::to_string(bytes / 1'000'000) + " MB");
}

/// Worlds share the fixed tables that are equal.
uint64_t words_of_tables(const Model& model, std::span<const Setup> setups) {
  std::map<std::pair<const Table*, size_t>, size_t> sizes;
  for (size_t world = 0; world < setups.size(); ++world) {
    for (size_t i = 0; i < model.tables.size(); ++i) {
      const Table& table = *setups[world].ground->tables[i];
      sizes[{&table, model.tables[i].is_dynamic ? world : 0}] = table.size();
    }
  }
  uint64_t words = 0;
  for (const auto& [table, size] : sizes) words += size;
  return words;
}

}  // namespace

DeviceMaps::DeviceMaps(const Model& model, std::span<const Setup> setups, const Layout& layout,
                       Storage& storage, Device& device, uint64_t memory_budget,
                       DeviceMaps* earlier)
    : setups_(setups), storage_(storage), column_(layout.ground) {
  if (model.tables.empty()) return;
  const pathfinding::SearchPool::Shape pool = pool_for(model, device);
  const uint64_t words = pool.words() + words_of_tables(model, setups);
  require_room_for(words, device, memory_budget);
  if (earlier != nullptr) {
    storage.swap_ground(earlier->storage_);
    maps_ = std::move(earlier->maps_);
    firsts_ = std::move(earlier->firsts_);
    has_changes_ = earlier->has_changes_;
  } else {
    storage.set_capacity(kGroundTable, low_word(words), 0);
    std::vector<uint32_t> locks = {pool.small, pool.large, pool.sectors};
    locks.resize(pool.first_words());
    storage.upload(column_, 0, locks);
    for (size_t world = 0; !model.map_inputs.is_empty() && world < setups.size(); ++world)
      maps_.push_back(std::make_unique<DynamicMap>(model, setups[world]));
  }
  uint32_t next = low_word(pool.words());
  for (uint32_t i = 0; i < model.tables.size(); ++i) {
    std::vector<uint32_t> refs;
    std::vector<uint32_t> sizes;
    for (uint32_t world = 0; world < setups.size(); ++world) {
      const Table& own = table(world, i);
      const auto [first, is_new] = firsts_.try_emplace(&own, next);
      if (is_new) storage.upload(column_, std::exchange(next, next + low_word(own.size())), own);
      refs.push_back(first->second + 1);
      sizes.push_back(low_word(own.size()));
    }
    storage.upload(layout.world.tables[i].first, 0, refs);
    storage.upload(layout.world.tables[i].size, 0, sizes);
  }
}

void DeviceMaps::set(uint32_t world, const MapValues& values) {
  maps_[world]->set(values);
  has_changes_ = true;
}

void DeviceMaps::set_var(uint32_t world, size_t input, float value) {
  maps_[world]->set_var(input, value);
  has_changes_ = true;
}

void DeviceMaps::set_cell(uint32_t world, size_t input, uint32_t cell, float value) {
  maps_[world]->set_cell(input, cell, value);
  has_changes_ = true;
}

void DeviceMaps::upload_patches() {
  for (const std::unique_ptr<DynamicMap>& map : maps_) {
    for (const auto [index, first, end] : map->update()) {
      const Table& words = map->table(index);
      storage_.upload(column_, firsts_.at(&words) + first,
                      std::span(words).subspan(first, end - first));
    }
  }
  has_changes_ = false;
}

const Table& DeviceMaps::table(uint32_t world, uint32_t index) const {
  return maps_.empty() ? *setups_[world].ground->tables[index] : maps_[world]->table(index);
}

}  // namespace droves::kernels
