// Counts every allocation in a suite's process.
#include "suite/allocations.hpp"

#include <new>

#include "suite/allocator_hooks.hpp"
#include "suite/live_bytes.hpp"
#include "tare/suite/barrier.hpp"
#include "tare/suite/stopwatch.hpp"

/// Null unless a sanitizer owns the heap.
// NOLINTNEXTLINE(readability-identifier-naming): the library's name
extern "C" __attribute__((weak)) std::size_t __sanitizer_get_allocated_size(const volatile void*);

namespace tare::suite::hooks {
namespace {

tare::suite::AllocationCount totals;
thread_local bool is_counted_apart = false;

TARE_EARLY void add_to_totals(std::size_t size) {
  add_to<std::uint64_t>(totals.calls, 1);
  add_to<std::uint64_t>(totals.bytes, size);
  if (is_counted_apart) return;
  add_to<std::uint64_t>(totals.other_calls, 1);
  add_to<std::uint64_t>(totals.other_bytes, size);
}

/// Under a sanitizer, its hook does the counting.
TARE_EARLY void count(std::size_t size) {
  if (__sanitizer_get_allocated_size == nullptr) add_to_totals(size);
}

TARE_EARLY bool follows_blocks() {
  return __atomic_load_n(&tare::suite::is_following_blocks, __ATOMIC_RELAXED);
}

TARE_EARLY void* keep_track(void* block, std::size_t size) {
  if (follows_blocks() && block != nullptr) tare::suite::add_block(block, size);
  return block;
}

TARE_EARLY void* lose_track(void* block) {
  if (follows_blocks() && block != nullptr) tare::suite::remove_block(block);
  return block;
}

/// The library's own rounds the size up to the alignment before malloc sees it.
void* aligned_new(std::size_t size, std::align_val_t alignment) {
  void* const block = memalign(static_cast<std::size_t>(alignment), size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

}  // namespace
}  // namespace tare::suite::hooks

tare::suite::AllocationCount tare::suite::host_allocations() {
  const auto read = [](std::uint64_t& total) { return __atomic_load_n(&total, __ATOMIC_RELAXED); };
  return {read(totals.calls), read(totals.bytes), read(totals.other_calls),
          read(totals.other_bytes)};
}

void tare::suite::count_this_thread_apart() { is_counted_apart = true; }

bool tare::suite::sees_every_allocation() {
  AllocationCount made;
  const AllocationCount before = host_allocations();
  std::free(opaque(std::malloc(1)));
  ::operator delete(opaque(::operator new(1)));
  made.add(before, host_allocations());
  return made.calls >= made.other_calls + 2;
}

bool tare::suite::sees_every_release() {
  if (__sanitizer_get_allocated_size != nullptr) return false;
  start_following_blocks();
  for (int round = 0; round != 2; ++round) {
    // The sizes differ, so that no block takes the address of another.
    std::free(opaque(std::malloc(100 + 100 * round)));
    ::operator delete(opaque(::operator new(300 + 100 * round)));
  }
  return stop_following_blocks().bytes == 400;
}

// NOLINTBEGIN(readability-identifier-naming): the libraries' names
extern "C" {

TARE_EARLY void __sanitizer_malloc_hook(const volatile void*, std::size_t size) {
  add_to_totals(size);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

// NOLINTNEXTLINE(misc-new-delete-overloads): the library's operator delete calls free, as needed
TARE_REPLACEABLE void* operator new(std::size_t size, std::align_val_t alignment) {
  // A sanitizer checks that what `delete` frees came from its own `new`.
  return __sanitizer_get_allocated_size == nullptr
             ? aligned_new(size, alignment)
             : next<aligned_new>("_ZnwmSt11align_val_t")(size, alignment);
}
