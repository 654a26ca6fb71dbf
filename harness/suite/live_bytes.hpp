// Follows the blocks that one call allocates and frees, to find the most bytes that it holds at
// once. The sizes are those that were asked for, so the result does not depend on the heap's state.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tare::suite {

/// Blocks from before this are ignored, also when they are freed.
void start_following_blocks();
/// Returns the peak since the start.
std::uint64_t stop_following_blocks();

// For the allocator's hooks, on any thread. They call the two functions only while the flag is set.
inline bool is_following_blocks = false;
void add_block(const void* block, std::size_t size);
void remove_block(const void* block);

}  // namespace tare::suite
