// Stand-ins for `malloc` and its relatives. An executable's or a preloaded library's own malloc
// takes the place of any other library's, and operator new calls it. Each function here calls
// `count` and passes the call on to the allocator that the program would have used. All are weak,
// so an allocator that is linked into the same file replaces them without a clash.
//
// One source file of a program includes this, and defines `count`, `keep_track` and `lose_track`.
#pragma once

#include <dlfcn.h>
#include <malloc.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>

// A sanitizer calls malloc while it starts, before code that it has instrumented can run.
#define TARE_EARLY __attribute__((no_sanitize("address", "thread", "undefined")))
#define TARE_REPLACEABLE __attribute__((weak, visibility("default"))) TARE_EARLY

// NOLINTBEGIN(readability-identifier-naming, misc-definitions-in-headers): the libraries' names
extern "C" {
void __libc_free(void*);
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void* __libc_valloc(std::size_t);
void* __libc_pvalloc(std::size_t);
}

// By this namespace, the analysis of a change knows that these variables are no case's data.
namespace tare::suite::hooks {
namespace {

void count(std::size_t size);
/// Gets each new block, and returns it.
void* keep_track(void* block, std::size_t size);
/// Gets a block before it is resized or freed, and returns it.
void* lose_track(void* block);

thread_local bool is_looking_up = false;

/// Found with the first of the others. A lookup may free a block, so `free` cannot make its own.
void* next_free = nullptr;

/// The definition that `name` would have without this file. `Libc` is the C library's, which serves
/// a static program, and the lookup itself if that allocates.
template <auto Libc>
TARE_EARLY decltype(Libc) next(const char* name) {
  static void* found = nullptr;
  if (found == nullptr && !is_looking_up) {
    is_looking_up = true;
    if (next_free == nullptr) next_free = dlsym(RTLD_NEXT, "free");
    void* const symbol = dlsym(RTLD_NEXT, name);
    found = symbol != nullptr ? symbol : reinterpret_cast<void*>(Libc);
    is_looking_up = false;
  }
  return found != nullptr ? reinterpret_cast<decltype(Libc)>(found) : Libc;
}

}  // namespace
}  // namespace tare::suite::hooks

using namespace tare::suite::hooks;

extern "C" {

TARE_REPLACEABLE void* malloc(std::size_t size) noexcept {
  count(size);
  return keep_track(next<__libc_malloc>("malloc")(size), size);
}

TARE_REPLACEABLE void free(void* block) noexcept {
  if (next_free == nullptr) next<__libc_malloc>("malloc");
  (next_free != nullptr ? reinterpret_cast<void (*)(void*)>(next_free)
                        : __libc_free)(lose_track(block));
}

TARE_REPLACEABLE void* calloc(std::size_t elements, std::size_t size) noexcept {
  count(elements * size);
  return keep_track(next<__libc_calloc>("calloc")(elements, size), elements * size);
}

TARE_REPLACEABLE void* realloc(void* block, std::size_t size) noexcept {
  if (block == nullptr || size != 0) count(size);
  return keep_track(next<__libc_realloc>("realloc")(lose_track(block), size), size);
}

TARE_REPLACEABLE void* memalign(std::size_t alignment, std::size_t size) noexcept {
  count(size);
  return keep_track(next<__libc_memalign>("memalign")(alignment, size), size);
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
  return keep_track(next<__libc_valloc>("valloc")(size), size);
}

TARE_REPLACEABLE void* pvalloc(std::size_t size) noexcept {
  count(size);
  return keep_track(next<__libc_pvalloc>("pvalloc")(size), size);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, misc-definitions-in-headers)
