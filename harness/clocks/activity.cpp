// Notes what a program does between its clock readings, from which the driver tells whether it can
// take turns.
#include <link.h>

#include <cstring>
#include <utility>

#include "clocks/clocks.hpp"
#include "protocol/cpu_clock.hpp"

namespace tare::clocks {
namespace {

/// Taking stock costs microseconds, so it is done no more often than this.
constexpr std::int64_t shortest_stretch = 100'000;
/// A virtual machine can make a program wait for new pages, which turns do not change.
constexpr long many_page_faults = 64;

struct Stock {
  std::uint32_t stops = 0;
  rusage used = {};
  std::int64_t of_others = 0;
  std::int64_t cpu = 0;
  std::int64_t wall = 0;
};

int drives_gpu(dl_phdr_info* library, std::size_t, void*) {
  for (const char* name : {"/libcuda.", "/libamdhip", "/libOpenCL.", "/libvulkan.", "/libze_"}) {
    if (std::strstr(library->dlpi_name, name) != nullptr) return 1;
  }
  return 0;
}

/// Whether any library has been loaded since the last call.
int has_loaded_more(dl_phdr_info* first, std::size_t, void*) {
  static unsigned long long loaded = 0;
  return std::exchange(loaded, first->dlpi_adds) != first->dlpi_adds ? 1 : -1;
}

}  // namespace

void add_up_activity() {
  static Stock last;
  protocol::clocks::Activity& activity = own().activity;
  ++activity.readings;
  // A stretch does not count if the driver stopped it, or if a child did the timing in it.
  const bool counts = own().owner == process && last.stops == own().stops && last.wall != 0;
  if (counts && read_clock(CLOCK_MONOTONIC) < last.wall + shortest_stretch) return;
  if (dl_iterate_phdr(has_loaded_more, nullptr) == 1 && dl_iterate_phdr(drives_gpu, nullptr) == 1)
    activity.has_gpu = true;
  const Stock now{own().stops, used_so_far(), protocol::nanoseconds_of_others(kernels_reading),
                  read_clock(CLOCK_THREAD_CPUTIME_ID), read_clock(CLOCK_MONOTONIC)};
  if (counts) {
    activity.worked += now.cpu - last.cpu;
    activity.of_others += now.of_others - last.of_others;
    if (now.used.ru_nvcsw != last.used.ru_nvcsw &&
        now.used.ru_minflt < last.used.ru_minflt + many_page_faults)
      activity.waited += now.wall - last.wall - (now.cpu - last.cpu);
  }
  own().owner = process;
  last = now;
}

}  // namespace tare::clocks
