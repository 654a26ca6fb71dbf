#include "suite/bench.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <set>
#include <thread>
#include <utility>

#include "protocol/cpu_clock.hpp"
#include "suite/closeness.hpp"
#include "suite/cold_caches.hpp"
#include "suite/live_bytes.hpp"
#include "tare/suite.hpp"

namespace tare::suite {
namespace {
void (*untimed_work)(void*) = nullptr;
bool empties_caches = false;
}  // namespace
}  // namespace tare::suite

/// By this name, instruction counts and causes leave out all that happens inside.
extern "C" __attribute__((noinline)) void tare_untimed(void* fixture) {
  if (tare::suite::untimed_work != nullptr) tare::suite::untimed_work(fixture);
  if (tare::suite::empties_caches) tare::suite::empty_caches();
  tare::suite::keep(fixture);
}

namespace tare::suite {
namespace {

/// Cheaper than pausing Google Benchmark's timer, which asks the kernel for CPU time.
class HostStopwatch final : public Stopwatch {
 public:
  /// With cold caches, the clock's own data would otherwise be fetched in the call's time.
  void settle() override {
    if (empties_caches) start(), keep(stop());
  }
  void start() override { started_ = std::chrono::steady_clock::now(); }
  double stop() override {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  }
  AllocationCount allocations() const override { return host_allocations(); }

 private:
  std::chrono::steady_clock::time_point started_;
};

/// Stands where a stopwatch would, so that it sees the call and nothing of the loop around it.
class PeakWatch final : public Stopwatch {
 public:
  /// Follows the memory of `device`, or the host's if that is null.
  explicit PeakWatch(Device* device) : device_(device) {}
  ~PeakWatch() override { stop_following(); }

  void settle() override {
    if (device_ != nullptr) device_->settle();
  }
  void start() override {
    device_ != nullptr ? device_->start_following_blocks() : start_following_blocks();
  }
  double stop() override {
    held = stop_following();
    settle();
    return 1;
  }
  AllocationCount allocations() const override { return {}; }

  Held held;

 private:
  Held stop_following() const {
    return device_ != nullptr ? Held{device_->stop_following_blocks()} : stop_following_blocks();
  }

  Device* device_;
};

/// How long a throttled device gets to recover, and how often in a row. One that has not recovered
/// by then runs at that clock for good, and is not waited for again in this launch.
constexpr std::chrono::milliseconds recovery{50};
constexpr int most_discarded = 4;
bool stays_throttled = false;

bool is_exact(const FamilyDefinition& family) {
  return Tolerance{family.tolerance, family.absolute_tolerance}.is_exact();
}

/// Tells the machine's interruptions from a job's slow calls. If the calling thread never chose to
/// wait, then whenever the process had no CPU, another process or another virtual machine had it.
class StallClock {
 public:
  /// How much of `timed`, a span since the start, is sure to have been lost that way.
  double lost_from(double timed) const {
    static const double tick = protocol::cpu_clock_tick();
    return waits() == waits_ ? std::max(0.0, timed - (cpu_seconds() - cpu_) - tick) : 0;
  }

 private:
  static double cpu_seconds() {
    timespec now{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
  }

  static long waits() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
  }

  long waits_ = waits();
  double cpu_ = cpu_seconds();
};

}  // namespace

Bench::Bench(const FamilyDefinition& family, const Point& point, bool cold)
    : family_(family), is_cold_((cold || family.is_cold) && family.device == nullptr) {
  copies_arrays = !is_exact(family_);  // A fixture may work out its answer as it is built.
  Device* const device = family_.device;
  if (device == nullptr) {
    fixture_ = family_.make(point);
    return;
  }
  device->open();
  const std::uint64_t allocations = device->allocations().calls;
  try {
    fixture_ = family_.make(point);
  } catch (...) {
    device->close();
    if (device->ran_out_of_memory() && device->allocations().calls > allocations + 1)
      throw SkipThatMayLeak(too_little_memory);
    throw;
  }
}

Bench::~Bench() {
  fixture_.reset();
  if (family_.device != nullptr) family_.device->close();
}

protocol::Workload Bench::workload() const {
  protocol::Workload workload;
  if (family_.operations != nullptr) workload.operations = family_.operations(fixture_.get());
  if (family_.bytes != nullptr) workload.bytes = family_.bytes(fixture_.get());
  if (family_.flops != nullptr) workload.flops = family_.flops(fixture_.get());
  if (!(workload.operations > 0)) throw std::invalid_argument("operations() must be above 0");
  if (!(workload.flops >= 0) || std::isinf(workload.flops)) {
    throw std::invalid_argument("flops() must be 0 or more; work it out in double, as 2.0 * n * n");
  }
  return workload;
}

Slice Bench::new_slice() {
  static HostStopwatch host;
  Slice slice;
  slice.fixture = fixture_.get();
  untimed_work = family_.restore;
  empties_caches = is_cold_;
  slice.restore = family_.restore != nullptr || is_cold_ ? tare_untimed : nullptr;
  slice.stopwatch = family_.device;
  if (slice.stopwatch == nullptr && slice.restore != nullptr) slice.stopwatch = &host;
  return slice;
}

Output Bench::observe() {
  if (family_.device != nullptr) family_.device->settle();
  return family_.output != nullptr ? family_.output(fixture_.get()) : Output();
}

std::vector<Counter> Bench::read_counters() const {
  if (family_.counters == nullptr) return {};
  std::vector<Counter> counters = family_.counters(fixture_.get());
  std::set<std::string> names;
  for (const Counter& counter : counters) {
    const char* const fault = counter.name.empty() || !names.insert(counter.name).second
                                  ? "needs a name of its own"
                              : !std::isfinite(counter.value) ? "needs a finite value"
                              : !(counter.threshold >= 0) || std::isinf(counter.threshold)
                                  ? "needs a threshold of 0 or more, such as 0.1 for 10%"
                                  : nullptr;
    if (fault != nullptr)
      throw std::invalid_argument("counters(): '" + counter.name + "' " + fault);
  }
  return counters;
}

protocol::Checked Bench::check(std::size_t variant) {
  copies_arrays = !is_exact(family_);
  auto difference = difference_after_a_call(variant);
  if (!difference) return {read_counters(), checked_seconds_};
  // Only digests were kept. Once more with the arrays themselves, the message can say where.
  if (!std::exchange(copies_arrays, true) && family_.reset != nullptr) {
    const bool has_reference = variant == 0 || !difference_after_a_call(0);
    if (has_reference) difference = difference_after_a_call(variant).value_or(*difference);
  }
  throw std::runtime_error("wrong answer: " + *difference);
}

std::optional<std::string> Bench::difference_after_a_call(std::size_t variant) {
  const VariantDefinition& definition = family_.variants.at(variant);
  const auto answer = definition.answer != nullptr ? definition.answer : family_.answer;
  if (family_.reset != nullptr) family_.reset(fixture_.get());
  if (family_.restore != nullptr) family_.restore(fixture_.get());
  if (family_.device != nullptr && variant != 0) family_.device->settle();
  // Unless a correct run changes the output, a variant that does nothing would pass.
  const Output untouched = variant == 0 ? observe() : Output();

  Slice slice = new_slice();
  slice.restore = nullptr;
  const StallClock stalls;
  checked_seconds_ = detail::run_loop(definition, slice, 1);
  checked_seconds_ -= stalls.lost_from(checked_seconds_);
  Output output = observe();
  if (slice.result) output.number("result", *slice.result);

  if (output.empty()) {
    throw std::runtime_error("nothing to check: return a number, or give the fixture an output()");
  }
  if (variant == 0) {
    if (output.identical(untouched)) {
      throw std::runtime_error("the reference left the output as it was: no work was done");
    }
    if (!slice.result && family_.reset == nullptr && family_.restore == nullptr &&
        family_.variants.size() > 1) {
      throw std::runtime_error(
          "give the fixture a reset(): a variant that does nothing would inherit this output");
    }
    reference_output_ = output;
  }
  if (answer == nullptr && !reference_output_) throw std::logic_error("check the reference first");
  const auto difference_from = [&](const Output& expected) {
    return output.difference(expected, family_.tolerance, family_.absolute_tolerance);
  };
  return answer != nullptr ? difference_from(answer(fixture_.get()))
                           : difference_from(*reference_output_);
}

protocol::Timing Bench::time(std::size_t variant, std::int64_t iterations, bool lead_in) {
  for (int discarded = 0;; ++discarded) {
    protocol::Timing timing = time_once(variant, iterations, lead_in);
    timing.discarded = discarded;
    timing.throttled = family_.device != nullptr && family_.device->is_throttled();
    if (timing.throttled && discarded == most_discarded) stays_throttled = true;
    if (!timing.throttled || stays_throttled) return timing;
    std::this_thread::sleep_for(recovery);
  }
}

protocol::Timing Bench::time_once(std::size_t variant, std::int64_t iterations, bool lead_in) {
  const Device* const device = family_.device;
  const double host_before = device != nullptr ? device->host_seconds() : 0;
  HostStopwatch wall;
  Slice slice = new_slice();
  const StallClock stalls;
  wall.start();
  const std::int64_t untimed = lead_in ? (iterations + 3) / 4 : 0;
  const double seconds = detail::run_loop(family_.variants.at(variant), slice, iterations, untimed);
  const double share = static_cast<double>(iterations) / static_cast<double>(iterations + untimed);
  // Without a stopwatch all of the loop is timed, and the library's own set-up is no part of it.
  return {seconds, slice.stopwatch == nullptr ? seconds : wall.stop() * share, slice.allocations,
          device == nullptr ? stalls.lost_from(seconds) : 0,
          device == nullptr ? 0 : (device->host_seconds() - host_before) * share};
}

protocol::Peak Bench::peak(std::size_t variant) {
  PeakWatch watch(family_.device);
  Slice slice = new_slice();
  slice.stopwatch = &watch;
  detail::run_loop(family_.variants.at(variant), slice, 1);
  return {watch.held.bytes, watch.held.kept};
}

}  // namespace tare::suite
