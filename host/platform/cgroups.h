// What Linux's control groups, of version 1 or 2, leave to this process. `root` is the folder that
// holds `proc` and `sys`. Each result is empty if no group sets a limit.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace droves {

/// In bytes.
std::optional<uint64_t> cgroup_free_memory(const std::filesystem::path& root = "/");
/// The quota of processor time, in cores, rounded up.
std::optional<uint64_t> cgroup_cores(const std::filesystem::path& root = "/");
/// So many cores, or fewer if the quota would not keep them busy.
int within_cpu_quota(int cores);

/// From one of the kernel's files of "key number" lines.
std::optional<uint64_t> number_after(const std::string& key, const std::filesystem::path& file);
/// Of two limits, either of which may be absent.
std::optional<uint64_t> least(std::optional<uint64_t> a, std::optional<uint64_t> b);

}  // namespace droves
