// The adapter of the suite `gpu`, and the kernels that it compiles without running them.
#pragma once

#include "cases/adapters/core_device.hpp"

// No family has elements that are aligned only to a byte. These put their kernels under the gate.
namespace tare::core::device::detail {
template void fill_nest<std::uint8_t, 2>(LoopNest<2>, const std::byte*, cudaStream_t, LaunchShape);
template class BatchFiller<std::uint8_t>;
}  // namespace tare::core::device::detail
