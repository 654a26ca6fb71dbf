#include "os/cores.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <set>

namespace tare::os {
namespace {

namespace fs = std::filesystem;

/// The number at the start of one of a core's files, or `usual` if it has no such file.
int number_of(int core, const char* file, int usual, const fs::path& root) {
  std::ifstream(root / "sys/devices/system/cpu" / ("cpu" + std::to_string(core)) / file) >> usual;
  return usual;
}

/// The hardware threads of one physical core have the same.
int first_sibling_of(int core, const fs::path& root = "/") {
  return number_of(core, "topology/thread_siblings_list", core, root);
}

/// In cores. Version 2 of the kernel's control groups has one file, and version 1 has two.
double quota_in(const fs::path& group) {
  double quota = 0;
  double period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  return quota > 0 && period > 0 ? quota / period : INFINITY;
}

/// The least of the driver's group and those above it. A container often sees its own as the top.
double cpu_quota(const fs::path& root) {
  double least = INFINITY;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, kinds, path; std::getline(groups, id, ':') &&
                                    std::getline(groups, kinds, ':') &&
                                    std::getline(groups, path);) {
    if (!kinds.empty() && ("," + kinds + ",").find(",cpu,") == std::string::npos) continue;
    fs::path group = root / "sys/fs/cgroup" / (kinds.empty() ? "" : "cpu");
    for (const fs::path& step : fs::path(path)) {
      group /= step.relative_path();
      least = std::min(least, quota_in(group));
    }
  }
  return least;
}

std::vector<int> listed(const cpu_set_t& cores) {
  std::vector<int> list;
  for (int core = 0; core != CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores)) list.push_back(core);
  }
  return list;
}

/// With the first hardware thread of each physical core in front. Returns how many those are.
std::size_t put_physical_first(std::vector<int>& cores, const fs::path& root) {
  std::set<int> seen;
  std::set<int> firsts;
  for (const int core : cores) {
    if (seen.insert(first_sibling_of(core, root)).second) firsts.insert(core);
  }
  std::ranges::stable_partition(cores, [&](int core) { return firsts.contains(core); });
  return firsts.size();
}

}  // namespace

bool is_efficiency_core(int core, const fs::path& root) {
  std::ifstream list(root / "sys/devices/cpu_atom/cpus");  // Such as 8-15,20
  for (int from = 0; list >> from;) {
    int to = from;
    if (list.get() == '-') (list >> to).get();
    if (from <= core && core <= to) return true;
  }
  return false;
}

std::vector<int> choose_cores(std::vector<int> allowed, int first, const fs::path& root) {
  std::map<int, double> speeds;
  double best = 0;
  for (const int core : allowed) {
    speeds[core] = is_efficiency_core(core, root) ? 0 : number_of(core, "cpu_capacity", 1, root);
    best = std::max(best, speeds[core]);
  }
  // Cores of one kind may differ a little in their highest clock rates.
  std::erase_if(allowed, [&](int core) { return speeds[core] < 0.9 * best; });
  std::ranges::rotate(allowed, std::ranges::lower_bound(allowed, first));
  put_physical_first(allowed, root);
  const double most = std::max(1.0, std::floor(cpu_quota(root)));
  if (most < static_cast<double>(allowed.size())) allowed.resize(static_cast<std::size_t>(most));
  return allowed;
}

const cpu_set_t& allowed_cores() {
  static const cpu_set_t cores = [] {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
  }();
  return cores;
}

const cpu_set_t& all_cores() {
  static const cpu_set_t cores = [] {
    cpu_set_t chosen{};
    for (const int core : choose_cores(listed(allowed_cores()), sched_getcpu(), "/"))
      CPU_SET(core, &chosen);
    return chosen;
  }();
  return cores;
}

std::vector<int> physical_cores() {
  std::vector<int> cores = listed(all_cores());
  cores.resize(put_physical_first(cores, "/"));
  return cores;
}

int present_core() {
  if (const int here = sched_getcpu(); CPU_ISSET(here, &all_cores())) return here;
  CorePin::unpin(0);
  return sched_getcpu();
}

std::optional<int> free_core(const std::vector<int>& taken) {
  static const std::vector<int> cores = physical_cores();
  const auto is_free = [&](int core) {
    const int own = first_sibling_of(core);
    return std::ranges::none_of(taken, [&](int other) { return first_sibling_of(other) == own; });
  };
  if (const int here = present_core(); is_free(here)) return here;
  const auto other = std::ranges::find_if(cores, is_free);
  return other == cores.end() ? std::nullopt : std::optional(*other);
}

CorePin::CorePin(int core) : core_(core) {
  all_cores();  // It must have been asked before the first pin.
  pin(0);
}

CorePin::~CorePin() { unpin(0); }

std::shared_ptr<CorePin> CorePin::shared(int core) {
  thread_local std::weak_ptr<CorePin> current;
  auto held = current.lock();
  if (!held) current = held = std::make_shared<CorePin>(core);
  return held;
}

void CorePin::pin(pid_t process, int core) {
  cpu_set_t only{};
  CPU_SET(core, &only);
  sched_setaffinity(process, sizeof only, &only);
}

void CorePin::unpin(pid_t process) { sched_setaffinity(process, sizeof(cpu_set_t), &all_cores()); }

}  // namespace tare::os
