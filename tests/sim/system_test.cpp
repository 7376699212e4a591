#include <map>

#include "host/format/text.h"
#include "host/platform/cgroups.h"
#include "host/platform/output_file.h"
#include "host/platform/system.h"
#include "tests/sim/support.h"

namespace droves::test {
namespace {

namespace fs = std::filesystem;

TEST(Memory, IsTheLeastThatTheMachineAndEachGroupHasFree) {
  using Files = std::map<std::string, std::string>;
  const std::string machine = "MemTotal: 900 kB\nMemAvailable: 100 kB\n";
  const std::vector<std::pair<Files, std::optional<uint64_t>>> cases = {
      {{}, std::nullopt},
      {{{"proc/meminfo", machine}}, 102'400},
      {{{"proc/meminfo", machine},
        {"proc/self/cgroup", "0::/a/b\n"},
        {"sys/fs/cgroup/a/b/memory.max", "max\n"},
        {"sys/fs/cgroup/a/memory.max", "9000\n"},
        {"sys/fs/cgroup/a/memory.current", "5000\n"},
        {"sys/fs/cgroup/a/memory.stat", "active_file 7\ninactive_file 2000\n"}},
       9000 - (5000 - 2000)},
      {{{"proc/meminfo", machine},
        {"proc/self/cgroup", "5:cpu:/other\n4:memory:/out/of/view\n"},
        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "8000\n"},
        {"sys/fs/cgroup/memory/memory.usage_in_bytes", "1000\n"}},
       7000},
      {{{"proc/meminfo", machine},
        {"proc/self/cgroup", "4:memory:/\n"},
        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}},
       102'400},
      {{{"proc/self/cgroup", "0::/\n"},
        {"sys/fs/cgroup/memory.max", "10\n"},
        {"sys/fs/cgroup/memory.current", "11\n"}},
       0},
  };
  for (const auto& [files, expected] : cases) {
    const TemporaryFolder root;
    for (const auto& [name, text] : files) root.write(name, text);
    EXPECT_EQ(free_memory(root.path()), expected);
  }
}

TEST(Cores, AreTheLeastQuotaOfAnyGroupRoundedUp) {
  using Files = std::map<std::string, std::string>;
  const auto version1 = [](const std::string& controllers, const std::string& quota) {
    return Files{{"proc/self/cgroup", "4:" + controllers + ":/a\n"},
                 {"sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", quota},
                 {"sys/fs/cgroup/cpu/a/cpu.cfs_period_us", "100000\n"}};
  };
  const std::vector<std::pair<Files, std::optional<uint64_t>>> cases = {
      {{}, std::nullopt},
      {{{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}, std::nullopt},
      {{{"proc/self/cgroup", "0::/a/b\n"},
        {"sys/fs/cgroup/a/b/cpu.max", "800000 100000\n"},
        {"sys/fs/cgroup/a/cpu.max", "125000 50000\n"}},
       3},
      {version1("cpu,cpuacct", "400000\n"), 4},
      {version1("cpu", "1000\n"), 1},
      {version1("cpu", "-1\n"), std::nullopt},
      {version1("cpuset", "400000\n"), std::nullopt},
  };
  for (const auto& [files, expected] : cases) {
    const TemporaryFolder root;
    for (const auto& [name, text] : files) root.write(name, text);
    EXPECT_EQ(cgroup_cores(root.path()), expected);
  }
}

TEST(OutputFile, LeavesTheEarlierFileUntilItIsCommitted) {
  const TemporaryFolder folder;
  const fs::path path = folder.write("a.csv", "old");
  for (const bool commits : {false, true}) {
    {
      OutputFile file(path);
      file.write("new");
      file.flush();
      EXPECT_EQ(contents_of(path), "old");
      if (commits) file.commit();
    }
    EXPECT_EQ(contents_of(path), commits ? "new" : "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  }
}

TEST(OutputFile, KeepsALinkAndThePermissionsOfWhatItReplaces) {
  const TemporaryFolder folder;
  const fs::path real = folder.write("real", "old");
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(real, private_file);
  fs::create_symlink("real", folder.path() / "link");
  OutputFile file(folder.path() / "link");
  file.write("new");
  file.commit();
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
  EXPECT_EQ(contents_of(real), "new");
  EXPECT_EQ(fs::status(real).permissions(), private_file);
}

TEST(OutputFile, RefusesAtOnceWhatItCouldNotWriteLater) {
  const TemporaryFolder folder;
  fs::create_symlink("loop", folder.path() / "loop");
  for (const fs::path& path :
       {folder.path(), folder.path() / "absent/a", folder.path() / "absent/",
        folder.path() / "loop", folder.path() / std::string(300, 'a'), fs::path()}) {
    EXPECT_THROW(OutputFile{path}, MachineError) << path;
  }
}

TEST(Text, NumbersAreAsShortAsTheirTypeAllows) {
  EXPECT_EQ(number_text(1.01F), "1.01");
  EXPECT_EQ(number_text(16777216.0F), "16777216");
  EXPECT_EQ(number_text(16777217.0), "16777217");
  EXPECT_EQ(number_text(0.1 + 0.2), "0.30000000000000004");
}

TEST(Text, ACellOfCsvStaysText) {
  EXPECT_EQ(csv_text("plain"), "plain");
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(csv_text("@a,b"), "\"'@a,b\"");
}

}  // namespace
}  // namespace droves::test
