#include "os/host.hpp"

#include <fcntl.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <thread>

namespace tare::os {

std::string cpu_model() {
  if (std::string name = variable("TARE_CPU"); !name.empty()) return name;
  std::map<std::string, std::string> fields;
  const int core = physical_cores().front();
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.empty() && fields["processor"] == std::to_string(core)) break;
    const std::size_t colon = line.find(": ");
    if (colon != std::string::npos)
      fields[line.substr(0, line.find('\t'))] = line.substr(colon + 2);
  }
  if (fields.contains("CPU part")) {
    return "Arm (implementer " + fields["CPU implementer"] + ", part " + fields["CPU part"] + ")";
  }
  return fields["model name"] + " (family " + fields["cpu family"] + ", model " + fields["model"] +
         (is_efficiency_core(core) ? ", efficiency cores)" : ")");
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

}  // namespace tare::os
