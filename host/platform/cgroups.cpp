#include "host/platform/cgroups.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>

namespace droves {
namespace {

namespace fs = std::filesystem;
using Limit = std::optional<uint64_t>;
using LimitReader = Limit (*)(const fs::path& group, bool is_version1);

/// "No limit" is written "max" or -1.
Limit read_number(std::istream& stream) {
  int64_t number = 0;
  return stream >> number && number >= 0 ? Limit(number) : std::nullopt;
}

Limit number_in(const fs::path& file) {
  std::ifstream stream(file);
  return read_number(stream);
}

Limit free_in_group(const fs::path& group, bool is_version1) {
  const Limit limit = number_in(group / (is_version1 ? "memory.limit_in_bytes" : "memory.max"));
  // Version 1 writes "no limit" as a huge number, and the other two files are slow to read.
  if (!limit || *limit >= uint64_t{1} << 62U) return std::nullopt;
  uint64_t usage =
      number_in(group / (is_version1 ? "memory.usage_in_bytes" : "memory.current")).value_or(0);
  // Cached files count as usage, but can be reclaimed.
  const Limit cached =
      number_after(is_version1 ? "total_inactive_file" : "inactive_file", group / "memory.stat");
  usage -= std::min(usage, cached.value_or(0));
  return *limit - std::min(*limit, usage);
}

Limit cores_in_group(const fs::path& group, bool is_version1) {
  std::ifstream stream(group / (is_version1 ? "cpu.cfs_quota_us" : "cpu.max"));
  const Limit quota = read_number(stream);
  const Limit period = is_version1 ? number_in(group / "cpu.cfs_period_us") : read_number(stream);
  if (!quota || !period || *period == 0) return std::nullopt;
  return std::max<uint64_t>(1, (*quota + *period - 1) / *period);
}

// A limit on any enclosing group binds too. In a container the outermost is the only one in view.
Limit least_in_groups(const fs::path& root, const std::string& controller, LimitReader read) {
  Limit limit;
  std::ifstream memberships(root / "proc/self/cgroup");
  // A line is "number:controllers:group". Version 2 names no controllers.
  for (std::string line; std::getline(memberships, line);) {
    std::istringstream parts(line);
    std::string controllers;
    std::string group;
    parts.ignore(std::numeric_limits<std::streamsize>::max(), ':');
    std::getline(parts, controllers, ':');
    std::getline(parts, group);
    const bool is_version1 = !controllers.empty();
    if (is_version1 && ("," + controllers + ",").find("," + controller + ",") == std::string::npos)
      continue;
    fs::path folder = root / "sys/fs/cgroup" / (is_version1 ? controller : "");
    limit = least(limit, read(folder, is_version1));
    for (const fs::path& part : fs::path(group).relative_path()) {
      folder /= part;
      limit = least(limit, read(folder, is_version1));
    }
  }
  return limit;
}

}  // namespace

Limit cgroup_free_memory(const fs::path& root) {
  return least_in_groups(root, "memory", free_in_group);
}

Limit cgroup_cores(const fs::path& root) { return least_in_groups(root, "cpu", cores_in_group); }

int within_cpu_quota(int cores) {
  return static_cast<int>(std::min<uint64_t>(cores, cgroup_cores().value_or(cores)));
}

Limit number_after(const std::string& key, const fs::path& file) {
  std::ifstream stream(file);
  for (std::string word; stream >> word;) {
    if (word == key) return read_number(stream);
  }
  return std::nullopt;
}

Limit least(Limit a, Limit b) {
  if (a && b) return std::min(*a, *b);
  return a ? a : b;
}

}  // namespace droves
