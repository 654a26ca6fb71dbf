#include "suite/live_bytes.hpp"

#include <malloc.h>

#include <mutex>

namespace tare::suite {
namespace {

std::mutex blocks_mutex;
LiveBlocks live_blocks;
std::uint64_t older_bytes_freed = 0;
thread_local bool is_changing_blocks = false;

/// The table's own blocks come through the hooks too, and are left out.
void change_blocks(const auto& change) {
  if (std::exchange(is_changing_blocks, true)) return;
  {
    const std::lock_guard lock(blocks_mutex);
    change(live_blocks);
  }
  is_changing_blocks = false;
}

}  // namespace

void start_following_blocks() {
  change_blocks([](LiveBlocks& blocks) { blocks = {}; });
  __atomic_store_n(&is_following_blocks, true, __ATOMIC_SEQ_CST);
}

Held stop_following_blocks() {
  __atomic_store_n(&is_following_blocks, false, __ATOMIC_SEQ_CST);
  Held held;
  change_blocks([&](LiveBlocks& blocks) {
    const std::uint64_t freed = std::min(blocks.bytes(), std::exchange(older_bytes_freed, 0));
    held = {blocks.peak(), blocks.bytes() - freed};
    blocks = {};
  });
  return held;
}

void add_block(const void* block, std::size_t size) {
  change_blocks([&](LiveBlocks& live) { live.add(reinterpret_cast<std::uintptr_t>(block), size); });
}

void remove_block(const void* block) {
  change_blocks([&](LiveBlocks& live) {
    if (!live.remove(reinterpret_cast<std::uintptr_t>(block)))
      older_bytes_freed += malloc_usable_size(const_cast<void*>(block));
  });
}

}  // namespace tare::suite
