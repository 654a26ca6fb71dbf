// The allocator of a suite. allocations.cpp counts its calls, and this keeps its speed steady.
#pragma once

namespace tare::suite {

/// Fixes malloc's thresholds. Left to adapt, they decide from the cases that happened to run before
/// whether a freed block goes back to the kernel, and an allocating case then varies tenfold.
void steady_the_allocator();

}  // namespace tare::suite
