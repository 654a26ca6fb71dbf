#include "os/host.hpp"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <thread>

namespace tare::os {
namespace {

/// The hardware threads of one physical core have the same.
int first_sibling_of(int core) {
  thread_local std::map<int, int> known;
  const auto [entry, is_new] = known.emplace(core, core);
  if (is_new) {
    std::ifstream("/sys/devices/system/cpu/cpu" + std::to_string(core) +
                  "/topology/thread_siblings_list") >>
        entry->second;
  }
  return entry->second;
}

}  // namespace

std::string cpu_model() {
  if (std::string name = variable("TARE_CPU"); !name.empty()) return name;
  std::map<std::string, std::string> fields;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon != std::string::npos)
      fields[line.substr(0, line.find('\t'))] = line.substr(colon + 2);
  }
  if (fields.contains("CPU part")) {
    return "Arm (implementer " + fields["CPU implementer"] + ", part " + fields["CPU part"] + ")";
  }
  return fields["model name"] + " (family " + fields["cpu family"] + ", model " + fields["model"] +
         ")";
}

std::filesystem::path own_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

Descriptor open_own_library(const std::string& name) {
  const std::filesystem::path here = own_folder();
  const bool is_built_here = std::filesystem::exists(here / name);
  const auto path = (is_built_here ? here : here / TARE_INSTALLED_LIBRARIES) / name;
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void pause(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

void avoid_tick(double seconds) {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  const double period = 1e-9 * static_cast<double>(resolution.tv_nsec);
  if (seconds > period / 2) return;
  // Ticks come at multiples of their period.
  const double tick = std::ceil(now() / period) * period;
  if (now() + seconds < tick) return;
  while (now() < tick + 10e-6) continue;
}

const cpu_set_t& all_cores() {
  static const cpu_set_t cores = [] {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
  }();
  return cores;
}

std::optional<int> free_core(const std::vector<int>& taken) {
  static const std::vector<int> cores = physical_cores();
  const auto is_free = [&](int core) {
    return std::ranges::count(taken, first_sibling_of(core), first_sibling_of) == 0;
  };
  if (const int here = sched_getcpu(); is_free(here)) return here;
  const auto other = std::ranges::find_if(cores, is_free);
  return other == cores.end() ? std::nullopt : std::optional(*other);
}

std::vector<int> physical_cores() {
  std::vector<int> cores;
  std::set<int> seen;
  for (int core = 0; core != CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &all_cores())) continue;
    if (seen.insert(first_sibling_of(core)).second) cores.push_back(core);
  }
  return cores;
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
