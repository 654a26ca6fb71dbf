#include <cuda/std/chrono>

#include "gpu/clock_rate.hpp"
#include "gpu/shared.hpp"
#include "gpu/status.hpp"
#include "tare/gpu_suite.hpp"

namespace tare::suite::gpu {
namespace {

/// Of the rated clock, as in nvbench. A busy card runs somewhat below its rating as a rule.
constexpr double least_share = 0.75;

/// The device's timer ticks once a microsecond on some cards.
constexpr long long counted_nanoseconds = 32'000;

__global__ void count_cycles(double* gigahertz) {
  using Timer = cuda::std::chrono::system_clock;
  const long long first_cycle = clock64();
  const auto started = Timer::now();
  long long passed = 0;
  while (passed < counted_nanoseconds) {
    passed = cuda::std::chrono::nanoseconds(Timer::now() - started).count();
  }
  *gigahertz = static_cast<double>(clock64() - first_cycle) / static_cast<double>(passed);
}

}  // namespace

bool clock_is_throttled() {
  static const double rated_gigahertz = attribute(cudaDevAttrClockRate) * 1e-6;
  static const Shared<double> gigahertz;
  launch(count_cycles, 1, 1, gigahertz.on_device);
  check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize");
  return *gigahertz.on_host < least_share * rated_gigahertz;
}

}  // namespace tare::suite::gpu
