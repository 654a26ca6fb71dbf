// The suite `gpu`: the families that any array library can run, and those of the core's own shapes.
#include "cases/adapters/core_device.hpp"
#include "cases/families/gpu.hpp"
#include "cases/suites/gpu_blocks.hpp"
#include "cases/suites/gpu_rows.hpp"

// No family has rows that are aligned only to a byte. These put their kernels under the gate.
namespace tare::core::device::detail {
template void fill_nest<std::uint8_t, 2>(LoopNest<2>, const std::byte*, cudaStream_t,
                                         const LaunchShape&);
template class BatchFiller<std::uint8_t>;
}  // namespace tare::core::device::detail

void tare::suite::declare(Suite& suite) {
  cases::declare_gpu_families<cases::CoreDevice>(suite);
  cases::gpu::declare_blocks(suite);
  cases::gpu::declare_rows(suite);
}
