#include "host/platform/system.h"

#include <algorithm>
#include <limits>

#include "host/platform/cgroups.h"

namespace droves {
namespace {

namespace fs = std::filesystem;
using Bytes = std::optional<uint64_t>;

constexpr uint64_t kKibibyte = 1024;

Bytes free_address_space() {
  const Bytes limit = address_space_limit();
  if (!limit) return std::nullopt;
  const uint64_t used = number_after("VmSize:", "/proc/self/status").value_or(0) * kKibibyte;
  return *limit - std::min(*limit, used);
}

}  // namespace

Bytes free_memory(const fs::path& root) {
  Bytes room = number_after("MemAvailable:", root / "proc/meminfo");
  if (room) *room *= kKibibyte;
  return least(room, cgroup_free_memory(root));
}

uint64_t default_memory_budget() {
  const Bytes room = least(least(free_memory(), reported_free_memory()), free_address_space());
  if (!room) return std::numeric_limits<uint64_t>::max();
  // The last quarter is for threads' stacks, the allocator's waste, outputs and other programs.
  return *room / 4 * 3;
}

}  // namespace droves
