// What the driver takes from the machine that it runs on: its name, its clock, a core and a folder.
#pragma once

#include <sched.h>

#include <filesystem>
#include <memory>
#include <string>

#include "os/process.hpp"

namespace tare::os {

/// With the family and model numbers, since virtual machines give many CPUs one name. The
/// environment variable TARE_CPU replaces it.
std::string cpu_model();

/// Of the running driver.
std::filesystem::path own_folder();

/// A library that the driver preloads: from the build folder, or from where it was installed. The
/// descriptor is negative if there is none.
Descriptor open_own_library(const std::string& name);

/// From the environment. Empty if it is not set.
std::string variable(const char* name);

/// Seconds on a clock that never steps.
double now();
void pause(double seconds);

/// Keeps the core busy until the kernel's next tick is over, if that would fall within so many
/// seconds and they would fit between two ticks. In a virtual machine a tick takes up to 0.1 ms,
/// which is charged to whichever program it meets.
void avoid_tick(double seconds);

/// Those that the driver may use, whether or not it is pinned now.
const cpu_set_t& all_cores();

/// One of those for each physical core, whose hardware threads share its caches and its units.
std::vector<int> physical_cores();

/// A core that shares its physical one with none of those `taken`. If it can, it is the one where
/// the scheduler has this thread, which is an idle one if any is.
std::optional<int> free_core(const std::vector<int>& taken);

/// Holds the calling thread on a core. Children that start meanwhile inherit it.
class CorePin {
 public:
  explicit CorePin(int core);
  CorePin(const CorePin&) = delete;
  CorePin& operator=(const CorePin&) = delete;
  ~CorePin();

  /// The pin that this thread holds, or else a new one. By default that is on the core where the
  /// scheduler has the thread now, which is an idle one if any is.
  static std::shared_ptr<CorePin> shared(int core = sched_getcpu());

  int core() const { return core_; }
  void pin(pid_t process) const { pin(process, core_); }
  static void pin(pid_t process, int core);
  static void unpin(pid_t process);

 private:
  int core_;
};

}  // namespace tare::os
