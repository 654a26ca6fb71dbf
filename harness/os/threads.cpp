#include "os/threads.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <vector>

#include "model/tuning.hpp"
#include "protocol/cpu_clock.hpp"

namespace tare::os {
namespace {

std::vector<pid_t> threads_of(pid_t process) {
  std::vector<pid_t> threads;
  std::error_code ended;
  for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/task", process), ended), end;
       entry != end; entry.increment(ended))
    threads.push_back(std::stoi(entry->path().filename()));
  return threads;
}

/// From the state on. That follows the name, which is in brackets and may hold any letters.
std::string fields_of(const std::filesystem::path& task) {
  std::string status;
  std::getline(std::ifstream(task / "stat"), status, '\0');
  return status.empty() ? "Z" : status.substr(status.rfind(')') + 2);
}

long long faults_of_ended_children(pid_t process) {
  long long faults = 0;
  std::sscanf(fields_of(fmt::format("/proc/{}", process)).c_str(),
              "%*s %*s %*s %*s %*s %*s %*s %*s %lld", &faults);
  return faults;
}

}  // namespace

double cpu_tick() {
  static const double tick = protocol::cpu_clock_tick();
  return tick;
}

bool ThreadSeconds::others_work() const {
  return ended_faults != 0 ||
         others > std::max(tuning::least_share_of_threads * first, 1.5 * cpu_tick());
}

ThreadSeconds thread_seconds(pid_t process) {
  const auto first_thread = [&] {
    long long nanoseconds = 0;
    std::ifstream(fmt::format("/proc/{}/schedstat", process)) >> nanoseconds;
    return nanoseconds;
  };
  clockid_t clock{};
  if (clock_getcpuclockid(process, &clock) != 0) return {};
  for (;;) {
    const long long first = first_thread();
    timespec all{};
    if (first == 0 || clock_gettime(clock, &all) != 0) return {};
    if (first != first_thread()) continue;  // It was charged between the two readings.
    const long long others = all.tv_sec * 1'000'000'000LL + all.tv_nsec - first +
                             protocol::nanoseconds_of_children(process);
    return {1e-9 * static_cast<double>(first), 1e-9 * static_cast<double>(others),
            faults_of_ended_children(process)};
  }
}

char state_of(const std::filesystem::path& task) { return fields_of(task).at(0); }

bool other_threads_run(pid_t process) {
  return std::ranges::any_of(threads_of(process), [&](pid_t thread) {
    return thread != process && state_of(fmt::format("/proc/{}/task/{}", process, thread)) == 'R';
  });
}

void wake_apart(pid_t process, const std::function<void()>& wake) {
  const auto here = static_cast<std::size_t>(sched_getcpu());
  std::vector<std::pair<pid_t, cpu_set_t>> held;
  for (const pid_t thread : threads_of(process)) {
    cpu_set_t cores{};
    // One that has bound itself to a core stays there.
    if (sched_getaffinity(thread, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) == 1) continue;
    held.emplace_back(thread, cores);
    if (thread == process) CPU_ZERO(&cores);
    thread == process ? CPU_SET(here, &cores) : CPU_CLR(here, &cores);
    sched_setaffinity(thread, sizeof cores, &cores);
  }
  wake();
  for (const auto& [thread, cores] : held) sched_setaffinity(thread, sizeof cores, &cores);
}

}  // namespace tare::os
