#include "host/sim/memory.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>

#include "host/sim/system.h"

namespace droves {
namespace {

namespace fs = std::filesystem;
using Bytes = std::optional<uint64_t>;

constexpr uint64_t kKibibyte = 1024;

/// Where one version of control groups keeps its figures.
struct GroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;  ///< A key in memory.stat: cached files, which count as usage.
};
constexpr GroupFiles kVersion1 = {"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                  "memory.usage_in_bytes", "total_inactive_file"};
constexpr GroupFiles kVersion2 = {"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"};

uint64_t minus(uint64_t a, uint64_t b) { return a - std::min(a, b); }

Bytes least(Bytes a, Bytes b) {
  if (a && b) return std::min(*a, *b);
  return a ? a : b;
}

Bytes read_number(std::istream& stream) {
  uint64_t number = 0;
  return stream >> number ? Bytes(number) : std::nullopt;
}

Bytes number_in(const fs::path& file) {
  std::ifstream stream(file);
  return read_number(stream);
}

Bytes number_after(const std::string& key, const fs::path& file) {
  std::ifstream stream(file);
  for (std::string word; stream >> word;) {
    if (word == key) return read_number(stream);
  }
  return std::nullopt;
}

Bytes free_in_group(const fs::path& folder, const GroupFiles& files) {
  const Bytes limit = number_in(folder / files.limit);
  if (!limit) return std::nullopt;
  const uint64_t usage = number_in(folder / files.usage).value_or(0);
  const uint64_t reclaimable = number_after(files.reclaimable, folder / "memory.stat").value_or(0);
  return minus(*limit, minus(usage, reclaimable));
}

// A limit on any enclosing group binds too. In a container the outermost is the only one in view.
Bytes free_in_groups(const fs::path& root, const fs::path& group, const GroupFiles& files) {
  fs::path folder = root / files.mount;
  Bytes room = free_in_group(folder, files);
  for (const fs::path& part : group.relative_path()) {
    folder /= part;
    room = least(room, free_in_group(folder, files));
  }
  return room;
}

// A line of /proc/self/cgroup is "number:controllers:group". Version 2 names no controllers.
Bytes free_by_membership(const fs::path& root, const std::string& line) {
  std::istringstream parts(line);
  std::string controllers;
  std::string group;
  parts.ignore(std::numeric_limits<std::streamsize>::max(), ':');
  std::getline(parts, controllers, ':');
  std::getline(parts, group);
  if (controllers.empty()) return free_in_groups(root, group, kVersion2);
  if (controllers.find("memory") == std::string::npos) return std::nullopt;
  return free_in_groups(root, group, kVersion1);
}

Bytes free_address_space() {
  const Bytes limit = address_space_limit();
  if (!limit) return std::nullopt;
  return minus(*limit, number_after("VmSize:", "/proc/self/status").value_or(0) * kKibibyte);
}

}  // namespace

Bytes free_memory(const fs::path& root) {
  Bytes room = number_after("MemAvailable:", root / "proc/meminfo");
  if (room) *room *= kKibibyte;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    room = least(room, free_by_membership(root, line));
  }
  return room;
}

uint64_t default_memory_budget() {
  const Bytes room = least(least(free_memory(), reported_free_memory()), free_address_space());
  if (!room) return std::numeric_limits<uint64_t>::max();
  // The last quarter is for threads' stacks, the allocator's waste, outputs and other programs.
  return *room / 4 * 3;
}

}  // namespace droves
