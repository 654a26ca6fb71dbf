// The allocator of a suite. allocations.cpp counts its calls, and this keeps its speed steady.
#pragma once

namespace tare::suite {

/// Fixes malloc's thresholds. Left to adapt, they decide from the cases that happened to run before
/// whether a freed block goes back to the kernel, and an allocating case then varies tenfold.
void steady_the_allocator();

/// From now on, the allocations of the calling thread are not among the `other_calls`.
void count_this_thread_apart();

/// Tries `malloc` and `new`. An allocator such as jemalloc has its own `new`, which calls no
/// `malloc`, and in a static program the C library's `malloc` takes the place of the counting one.
bool sees_every_allocation();

/// Whether live_bytes.hpp also learns of every block that is freed. Under a sanitizer it does not.
bool sees_every_release();

}  // namespace tare::suite
