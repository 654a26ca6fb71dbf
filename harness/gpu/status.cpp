#include "gpu/status.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>

#include "gpu/driver_calls.hpp"
#include "tare/gpu_suite.hpp"

namespace tare::suite::gpu {
namespace {

// An idle card reports no load, and a few MiB at most.
constexpr int busy_percent = 5;
constexpr int busy_mebibytes = 256;

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

/// The runtime knows neither the driver's release nor the card's load. Where nvidia-smi is absent,
/// both stay unknown.
void ask_nvidia_smi(DeviceStatus& status) {
  std::array<char, 32> bus{};
  check(cudaDeviceGetPCIBusId(bus.data(), bus.size(), current_device()), "cudaDeviceGetPCIBusId");
  const std::string command = fmt::format(
      "nvidia-smi --query-gpu=driver_version,memory.used,utilization.gpu "
      "--format=csv,noheader,nounits -i {} 2>/dev/null",
      bus.data());
  // NOLINTNEXTLINE(bugprone-command-processor): the only word put in is the runtime's bus address.
  FILE* const pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) return;
  std::array<char, 32> release{};
  int mebibytes = 0;
  int percent = 0;
  const int fields = std::fscanf(pipe, "%31[0-9.], %9d, %9d", release.data(), &mebibytes, &percent);
  pclose(pipe);
  if (fields >= 1) status.driver = fmt::format("{}, {}", release.data(), status.driver);
  if (percent >= busy_percent || mebibytes >= busy_mebibytes) {
    status.busy = fmt::format("{}% load and {} MiB in use before the run", percent, mebibytes);
  }
}

}  // namespace

std::string unavailability() {
  int count = 0;
  switch (const cudaError_t code = cudaGetDeviceCount(&count)) {
    case cudaSuccess:
      if (count == 0) return "no CUDA device";
      return attribute(cudaDevAttrComputeMode) == cudaComputeModeProhibited
                 ? "the GPU's compute mode is Prohibited"
                 : "";
    case cudaErrorNoDevice:
      return "no CUDA device";
    case cudaErrorInsufficientDriver:
      return fmt::format("no CUDA driver, or one too old for CUDA {}", CUDART_VERSION / 1000);
    case cudaErrorStubLibrary:
      return "no CUDA driver, only the toolkit's stub of it";
    default:
      return fmt::format("CUDA does not start: {}", cudaGetErrorString(code));
  }
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, current_device()), "cudaDeviceGetAttribute");
  return value;
}

bool is_exclusive() { return attribute(cudaDevAttrComputeMode) != cudaComputeModeDefault; }

DeviceStatus probe() {
  DeviceStatus status;
  status.compiler = fmt::format("nvcc {}", CUDART_VERSION / 1000);
  status.unavailable = unavailability();
  if (!status.unavailable.empty()) return status;

  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, current_device()), "cudaGetDeviceProperties");
  status.model = properties.name;
  status.exclusive = is_exclusive();
  status.counts_allocations = watch_driver_calls();
  // Two transfers in each cycle of a clock that is given in kHz, over a bus that is given in bits.
  status.peak_bytes_per_second =
      2e3 * attribute(cudaDevAttrMemoryClockRate) * attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;

  int version = 0;
  check(cudaDriverGetVersion(&version), "cudaDriverGetVersion");
  status.driver = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  ask_nvidia_smi(status);
  return status;
}

}  // namespace tare::suite::gpu
