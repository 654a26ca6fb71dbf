// Counts the allocations that are made while Google Benchmark's timer runs. A timed thread counts
// its own without atomic instructions, which would double the cost of a small allocation.
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

#include "protocol/samples.hpp"
#include "suite/allocator_hooks.hpp"
#include "turns/turns.hpp"

namespace tare::suite::hooks {
namespace {

struct Totals {
  void add(std::uint64_t more_calls, std::uint64_t more_bytes) {
    calls.fetch_add(more_calls, std::memory_order_relaxed);
    bytes.fetch_add(more_bytes, std::memory_order_relaxed);
  }

  std::atomic<std::uint64_t> calls = 0;
  std::atomic<std::uint64_t> bytes = 0;
};

Totals timed_totals;
Totals other_totals;
std::atomic<bool> main_thread_is_timed = false;

thread_local std::uint64_t own_calls = 0;
thread_local std::uint64_t own_bytes = 0;
thread_local bool has_timer = false;
thread_local bool only_counts = false;  ///< Its timer runs, and no blocks are weighed.

void count(std::size_t size) {
  ++own_calls;
  own_bytes += size;
  if (!has_timer && main_thread_is_timed.load(std::memory_order_relaxed)) other_totals.add(1, size);
}

bool follows_blocks() { return !only_counts; }

/// A smaller block has few pages. A larger one than the second may be a reserve, and gets pages
/// only where it is used. Beyond the third, even that could take too much memory.
constexpr std::size_t least_mapped = 64 << 10;
constexpr std::size_t most_mapped = 64 << 20;
constexpr std::size_t most_in_huge_pages = 1 << 30;

/// Huge pages are quicker to map, and which ones a process gets matters less.
void map_early(void* block, std::size_t size) {
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which does nothing before Linux 5.14.
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  const std::uintptr_t into_page = reinterpret_cast<std::uintptr_t>(block) % page;
  const auto advise = [&](int advice) {
    madvise(static_cast<char*>(block) - into_page, size + into_page, advice);
  };
  const int saved = errno;
  if (size <= most_in_huge_pages) advise(MADV_HUGEPAGE);
  if (size <= most_mapped) advise(populate_write);
  errno = saved;
}

std::int64_t kept_blocks = 0;
std::int64_t kept_bytes = 0;

/// `sign` is 1 for a new block, and -1 for one that is freed, by whichever thread.
void* weigh(void* block, std::int64_t sign) {
  if (!turns::order.weighs_blocks || block == nullptr || !turns::is_in_loop()) return block;
  add_to(kept_blocks, sign);
  add_to(kept_bytes, sign * static_cast<std::int64_t>(malloc_usable_size(block)));
  return block;
}

void* keep_track(void* block, std::size_t size) {
  using namespace tare::turns;
  weigh(block, 1);
  if (is_in_loop() || block == nullptr) return block;
  look_for_runners(block, size);
  if (order.maps_early && size >= least_mapped) map_early(block, size);
  return block;
}

void* lose_track(void* block) { return weigh(block, -1); }

}  // namespace
}  // namespace tare::suite::hooks

namespace tare::turns {

void count_allocations(bool timed) {
  if (!timed) timed_totals.add(own_calls, own_bytes);
  own_calls = own_bytes = 0;
  has_timer = true;
  only_counts = timed && !order.weighs_blocks;
  if (!is_main_thread) return;
  main_thread_is_timed.store(timed, std::memory_order_relaxed);
  if (tare_sample_timed != nullptr) tare_sample_timed(timed);
}

void take_allocations(Loop& loop) {
  loop.allocations = timed_totals.calls.exchange(0);
  loop.allocated_bytes = timed_totals.bytes.exchange(0);
  loop.other_allocations = other_totals.calls.exchange(0);
  loop.other_allocated_bytes = other_totals.bytes.exchange(0);
  loop.kept_blocks = __atomic_exchange_n(&kept_blocks, 0, __ATOMIC_RELAXED);
  loop.kept_bytes = __atomic_exchange_n(&kept_bytes, 0, __ATOMIC_RELAXED);
}

bool sees_every_allocation() {
  const auto is_seen = [](const char* allocate, const char* release) {
    const auto first = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_DEFAULT, allocate));
    const auto second = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, release));
    if (first == nullptr || second == nullptr) return true;  // Linked in, and it calls malloc.
    const std::uint64_t before = own_calls;
    second(first(1));
    return own_calls != before;
  };
  return is_seen("malloc", "free") && is_seen("_Znwm", "_ZdlPv");
}

}  // namespace tare::turns
