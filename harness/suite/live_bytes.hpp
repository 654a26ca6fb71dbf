// Follows the blocks that one call allocates and frees, to find the most bytes that it holds at
// once. The sizes are those that were asked for, so the result does not depend on the heap's state.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <utility>

namespace tare::suite {

class LiveBlocks {
 public:
  void add(std::uint64_t address, std::size_t size) {
    bytes_ += size - std::exchange(sizes_[address], size);
    peak_ = std::max(peak_, bytes_);
  }
  /// Returns false for a block that was not added.
  bool remove(std::uint64_t address) {
    const auto entry = sizes_.extract(address);
    if (entry) bytes_ -= entry.mapped();
    return !entry.empty();
  }
  std::uint64_t bytes() const { return bytes_; }
  std::uint64_t peak() const { return peak_; }

 private:
  std::unordered_map<std::uint64_t, std::size_t> sizes_;
  std::uint64_t bytes_ = 0;
  std::uint64_t peak_ = 0;
};

struct Held {
  std::uint64_t bytes = 0;  ///< At the peak, in blocks from after the start.
  std::uint64_t kept = 0;   ///< At the end, less the older blocks that were freed.
};

/// Follows the host's blocks.
void start_following_blocks();
Held stop_following_blocks();

// For the allocator's hooks, on any thread. They call the two functions only while the flag is set.
inline bool is_following_blocks = false;
void add_block(const void* block, std::size_t size);
void remove_block(const void* block);

}  // namespace tare::suite
