// The cores on which programs are measured, and how they are held there.
#pragma once

#include <sched.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace tare::os {

/// Those of the `allowed` cores on which times can be compared. They are all of the fastest kind,
/// and no more than a container's CPU quota can keep busy, so that nothing is throttled. If some
/// must go, those from `first` on stay. `root` has the folders `proc` and `sys`.
std::vector<int> choose_cores(std::vector<int> allowed, int first,
                              const std::filesystem::path& root);

/// Whether it is one of Intel's efficiency cores, in a CPU that has both kinds.
bool is_efficiency_core(int core, const std::filesystem::path& root = "/");

/// Those that the driver was started with. Builds may use them all.
const cpu_set_t& allowed_cores();

/// Those that `choose_cores` leaves of them, whether or not the driver is pinned now.
const cpu_set_t& all_cores();

/// One of those for each physical core, whose hardware threads share its caches and its units.
std::vector<int> physical_cores();

/// The one of those where the scheduler has this thread, which is an idle one if any is.
int present_core();

/// A core that shares its physical one with none of those `taken`: the present one, if it can.
std::optional<int> free_core(const std::vector<int>& taken);

/// Holds the calling thread on a core. Children that start meanwhile inherit it.
class CorePin {
 public:
  explicit CorePin(int core);
  CorePin(const CorePin&) = delete;
  CorePin& operator=(const CorePin&) = delete;
  ~CorePin();

  /// The pin that this thread holds, or else a new one.
  static std::shared_ptr<CorePin> shared(int core = present_core());

  int core() const { return core_; }
  void pin(pid_t process) const { pin(process, core_); }
  static void pin(pid_t process, int core);
  static void unpin(pid_t process);

 private:
  int core_;
};

}  // namespace tare::os
