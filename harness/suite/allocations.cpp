// Counts every allocation in the process. An executable's own malloc takes the place of any
// library's, for all shared libraries too, and operator new calls it. Each function here counts the
// call and passes it on to the allocator that the program would have used. All are weak, so an
// allocator that is linked into the executable replaces them without a clash.
#include "suite/allocations.hpp"

#include <dlfcn.h>
#include <malloc.h>

#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "tare/suite/barrier.hpp"
#include "tare/suite/stopwatch.hpp"

// A sanitizer calls malloc while it starts, before code that it has instrumented can run.
#define TARE_EARLY __attribute__((no_sanitize("address", "thread", "undefined")))
#define TARE_REPLACEABLE __attribute__((weak)) TARE_EARLY

// NOLINTBEGIN(readability-identifier-naming): the libraries' names
extern "C" {
/// Null unless a sanitizer owns the heap.
__attribute__((weak)) std::size_t __sanitizer_get_allocated_size(const volatile void*);
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void* __libc_valloc(std::size_t);
void* __libc_pvalloc(std::size_t);
}
// NOLINTEND(readability-identifier-naming)

namespace {

tare::suite::AllocationCount totals;
thread_local bool is_counted_apart = false;
thread_local bool is_looking_up = false;

TARE_EARLY void add_to_totals(std::size_t size) {
  __atomic_fetch_add(&totals.calls, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&totals.bytes, size, __ATOMIC_RELAXED);
  if (is_counted_apart) return;
  __atomic_fetch_add(&totals.other_calls, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&totals.other_bytes, size, __ATOMIC_RELAXED);
}

/// Under a sanitizer, its hook does the counting.
TARE_EARLY void count(std::size_t size) {
  if (__sanitizer_get_allocated_size == nullptr) add_to_totals(size);
}

/// The definition that `name` would have without this file. `Libc` is the C library's, which serves
/// a static program, and the lookup itself if that allocates.
template <auto Libc>
TARE_EARLY decltype(Libc) next(const char* name) {
  static void* found = nullptr;
  if (found == nullptr && !is_looking_up) {
    is_looking_up = true;
    void* const symbol = dlsym(RTLD_NEXT, name);
    found = symbol != nullptr ? symbol : reinterpret_cast<void*>(Libc);
    is_looking_up = false;
  }
  return found != nullptr ? reinterpret_cast<decltype(Libc)>(found) : Libc;
}

/// The library's own rounds the size up to the alignment before malloc sees it.
void* aligned_new(std::size_t size, std::align_val_t alignment) {
  void* const block = memalign(static_cast<std::size_t>(alignment), size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

}  // namespace

tare::suite::AllocationCount tare::suite::host_allocations() {
  const auto read = [](std::uint64_t& total) { return __atomic_load_n(&total, __ATOMIC_RELAXED); };
  return {read(totals.calls), read(totals.bytes), read(totals.other_calls),
          read(totals.other_bytes)};
}

void tare::suite::steady_the_allocator() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // The highest that the library would adapt to.
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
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

// NOLINTBEGIN(readability-identifier-naming): the libraries' names
extern "C" {

TARE_EARLY void __sanitizer_malloc_hook(const volatile void*, std::size_t size) {
  add_to_totals(size);
}

TARE_REPLACEABLE void* malloc(std::size_t size) noexcept {
  count(size);
  return next<__libc_malloc>("malloc")(size);
}

TARE_REPLACEABLE void* calloc(std::size_t elements, std::size_t size) noexcept {
  count(elements * size);
  return next<__libc_calloc>("calloc")(elements, size);
}

TARE_REPLACEABLE void* realloc(void* block, std::size_t size) noexcept {
  if (block == nullptr || size != 0) count(size);
  return next<__libc_realloc>("realloc")(block, size);
}

TARE_REPLACEABLE void* memalign(std::size_t alignment, std::size_t size) noexcept {
  count(size);
  return next<__libc_memalign>("memalign")(alignment, size);
}

TARE_REPLACEABLE void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}

TARE_REPLACEABLE int posix_memalign(void** result, std::size_t alignment,
                                    std::size_t size) noexcept {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void* const block = memalign(alignment, size);
  if (block == nullptr) return ENOMEM;
  *result = block;
  return 0;
}

TARE_REPLACEABLE void* valloc(std::size_t size) noexcept {
  count(size);
  return next<__libc_valloc>("valloc")(size);
}

TARE_REPLACEABLE void* pvalloc(std::size_t size) noexcept {
  count(size);
  return next<__libc_pvalloc>("pvalloc")(size);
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
