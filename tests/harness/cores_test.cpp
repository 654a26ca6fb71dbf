// Which cores are measured on, for machines that are made up of the kernel's files.
#include "os/cores.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "os/scratch.hpp"

namespace tare::testing::cores {
namespace {

using Cores = std::vector<int>;
using Files = std::map<std::string, std::string>;

Cores chosen(const Files& files, const Cores& allowed = {0, 1, 2, 3}, int first = 0) {
  const os::ScratchFolder root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root.path() / name).parent_path());
    std::ofstream(root.path() / name) << text << '\n';
  }
  Cores cores = os::choose_cores(allowed, first, root.path());
  std::ranges::sort(cores);
  return cores;
}

Files of_each_core(const std::string& file, const std::vector<std::string>& texts) {
  Files files;
  for (const std::string& text : texts)
    files["sys/devices/system/cpu/cpu" + std::to_string(files.size()) + "/" + file] = text;
  return files;
}

TEST(Cores, AreNoMoreThanTheLeastQuotaAboveTheDriver) {
  const auto under = [](const char* outer, const char* inner) {
    return chosen({{"proc/self/cgroup", "0::/pod/job"},
                   {"sys/fs/cgroup/pod/cpu.max", outer},
                   {"sys/fs/cgroup/pod/job/cpu.max", inner}})
        .size();
  };
  EXPECT_EQ(under("max 100000", "max 100000"), 4U);
  EXPECT_EQ(under("250000 100000", "max 100000"), 2U);
  EXPECT_EQ(under("300000 100000", "50000 100000"), 1U);
  EXPECT_EQ(under("max 100000", "900000 100000"), 4U);
  for (const auto& [quota, count] : {std::pair("-1", 4U), {"100000", 2U}}) {
    const Files in_docker = {{"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/1f\n0::/"},
                             {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota},
                             {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000"}};
    EXPECT_EQ(chosen(in_docker).size(), count);
  }
}

TEST(Cores, UnderAQuotaArePhysicalOnesFromWhereTheDriverIs) {
  Files files = of_each_core("topology/thread_siblings_list", {"0-1", "0-1", "2-3", "2-3"});
  files["proc/self/cgroup"] = "0::/";
  files["sys/fs/cgroup/cpu.max"] = "200000 100000";
  EXPECT_EQ(chosen(files), (Cores{0, 2}));
  EXPECT_EQ(chosen(files, {0, 1, 2, 3}, 3), (Cores{0, 3}));
}

TEST(Cores, AreOfTheFastestKindThatIsAllowed) {
  for (const Files& files : {Files{{"sys/devices/cpu_atom/cpus", "0-1,3"}},
                             of_each_core("cpu_capacity", {"446", "446", "1024", "446", "1005"})}) {
    EXPECT_EQ(chosen(files, {0, 1, 2, 3, 4}), (Cores{2, 4}));
    EXPECT_EQ(chosen(files, {1, 3}), (Cores{1, 3}));
  }
}

}  // namespace
}  // namespace tare::testing::cores
