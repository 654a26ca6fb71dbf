// Counts every allocation in the process. An executable's own malloc takes the place of the C
// library's for all shared libraries too, and operator new calls it.
#include "suite/allocations.hpp"

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <new>

#include "tare/suite/stopwatch.hpp"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TARE_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define TARE_SANITIZED
#endif
#endif

namespace {

std::atomic<std::uint64_t> calls;
std::atomic<std::uint64_t> bytes;

void count(std::size_t size) {
  calls.fetch_add(1, std::memory_order_relaxed);
  bytes.fetch_add(size, std::memory_order_relaxed);
}

}  // namespace

tare::suite::AllocationCount tare::suite::host_allocations() {
  return {calls.load(std::memory_order_relaxed), bytes.load(std::memory_order_relaxed)};
}

void tare::suite::steady_the_allocator() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // The highest that the library would adapt to.
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

// NOLINTBEGIN(readability-identifier-naming): the libraries' names
#ifdef TARE_SANITIZED

// A sanitizer has replaced malloc itself, and calls this hook.
extern "C" void __sanitizer_malloc_hook(const volatile void*, std::size_t size) { count(size); }

#else

extern "C" {

void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void* __libc_valloc(std::size_t);
void* __libc_pvalloc(std::size_t);

void* malloc(std::size_t size) noexcept {
  count(size);
  return __libc_malloc(size);
}

void* calloc(std::size_t elements, std::size_t size) noexcept {
  count(elements * size);
  return __libc_calloc(elements, size);
}

void* realloc(void* block, std::size_t size) noexcept {
  if (block == nullptr || size != 0) count(size);
  return __libc_realloc(block, size);
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  count(size);
  return __libc_memalign(alignment, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}

int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void* const block = memalign(alignment, size);
  if (block == nullptr) return ENOMEM;
  *result = block;
  return 0;
}

void* valloc(std::size_t size) noexcept {
  count(size);
  return __libc_valloc(size);
}

void* pvalloc(std::size_t size) noexcept {
  count(size);
  return __libc_pvalloc(size);
}

}  // extern "C"

// The library's own rounds the size up to the alignment before malloc sees it.
// NOLINTNEXTLINE(misc-new-delete-overloads): the library's operator delete calls free, as needed
void* operator new(std::size_t size, std::align_val_t alignment) {
  void* const block = memalign(static_cast<std::size_t>(alignment), size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

#endif
// NOLINTEND(readability-identifier-naming)
