// What a suite needs to know about the counting of its allocations.
#pragma once

namespace tare::suite {

/// From now on, the allocations of the calling thread are not among the `other_calls`.
void count_this_thread_apart();

/// Tries `malloc` and `new`. An allocator such as jemalloc has its own `new`, which calls no
/// `malloc`, and in a static program the C library's `malloc` takes the place of the counting one.
bool sees_every_allocation();

/// Whether live_bytes.hpp also learns of every block that is freed. Under a sanitizer it does not.
bool sees_every_release();

}  // namespace tare::suite
