// Stand-ins for `malloc` and its relatives. An executable's or a preloaded library's own malloc
// takes the place of any other library's, and operator new calls it. Each function here calls
// `count` and passes the call on to the allocator that the program would have used. All are weak,
// so an allocator that is linked into the same file replaces them without a clash.
//
// They run inside timed loops, where their cost would dilute a change. So unless blocks are being
// followed, each is a few instructions and a jump.
//
// One source file of a program includes this, and defines the four functions that it declares.
#pragma once

#include <dlfcn.h>
#include <malloc.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>

#include "protocol/older_glibc.hpp"

// A sanitizer calls malloc while it starts, before code that it has instrumented can run.
#define TARE_EARLY __attribute__((no_sanitize("address", "thread", "undefined")))
#define TARE_REPLACEABLE __attribute__((weak, visibility("default"))) TARE_EARLY

// NOLINTBEGIN(readability-identifier-naming, misc-definitions-in-headers): the libraries' names
extern "C" {
void __libc_free(void*) noexcept;
void* __libc_malloc(std::size_t) noexcept;
void* __libc_calloc(std::size_t, std::size_t) noexcept;
void* __libc_realloc(void*, std::size_t) noexcept;
void* __libc_memalign(std::size_t, std::size_t) noexcept;
void* __libc_valloc(std::size_t) noexcept;
void* __libc_pvalloc(std::size_t) noexcept;
}

// By this namespace, the analysis of a change knows that these variables are no case's data.
namespace tare::suite::hooks {
namespace {

TARE_EARLY inline void count(std::size_t size);
/// Unless it says so, the next two need not be called.
TARE_EARLY inline bool follows_blocks();
/// Gets each new block, and returns it.
void* keep_track(void* block, std::size_t size);
/// Gets a block before it is resized or freed, and returns it.
void* lose_track(void* block);

/// An atomic instruction takes as long as a small allocation, and one thread needs none.
template <class Number>
TARE_EARLY void add_to(Number& total, Number more) {
  protocol::has_one_thread() ? total += more : __atomic_add_fetch(&total, more, __ATOMIC_RELAXED);
}

thread_local bool is_looking_up = false;

/// The definition that a function would have without this file, once it has been looked up. `Libc`
/// is the C library's, which serves a static program, and the lookup itself if that allocates.
template <auto Libc>
decltype(Libc) found = nullptr;

template <auto Libc>
TARE_EARLY void look_up(const char* name) {
  if (found<Libc> != nullptr) return;
  void* const symbol = dlsym(RTLD_NEXT, name);
  found<Libc> = symbol != nullptr ? reinterpret_cast<decltype(Libc)>(symbol) : Libc;
}

template <auto Libc>
TARE_EARLY decltype(Libc) next(const char* name) {
  if (found<Libc> == nullptr && !is_looking_up) {
    is_looking_up = true;
    look_up<__libc_free>("free");  // A lookup may free a block, so this comes before all others.
    look_up<Libc>(name);
    is_looking_up = false;
  }
  return found<Libc> != nullptr ? found<Libc> : Libc;
}

template <auto Libc, class... Arguments>
[[gnu::noinline]] TARE_EARLY void* allocate_and_follow(const char* name, std::size_t size,
                                                       Arguments... arguments) {
  return keep_track(next<Libc>(name)(arguments...), size);
}

/// Passes a call for `size` bytes on.
template <auto Libc, class... Arguments>
TARE_EARLY inline void* allocate(const char* name, std::size_t size, Arguments... arguments) {
  count(size);
  if (found<Libc> != nullptr && !follows_blocks()) return found<Libc>(arguments...);
  return allocate_and_follow<Libc>(name, size, arguments...);
}

[[gnu::noinline]] TARE_EARLY void follow_and_free(void* block) {
  next<__libc_free>("free")(lose_track(block));
}

}  // namespace
}  // namespace tare::suite::hooks

using namespace tare::suite::hooks;

extern "C" {

TARE_REPLACEABLE void* malloc(std::size_t size) noexcept {
  return allocate<__libc_malloc>("malloc", size, size);
}

TARE_REPLACEABLE void free(void* block) noexcept {
  found<__libc_free> != nullptr && !follows_blocks() ? found<__libc_free>(block)
                                                     : follow_and_free(block);
}

TARE_REPLACEABLE void* calloc(std::size_t elements, std::size_t size) noexcept {
  return allocate<__libc_calloc>("calloc", elements * size, elements, size);
}

TARE_REPLACEABLE void* realloc(void* block, std::size_t size) noexcept {
  if (follows_blocks()) lose_track(block);
  if (block != nullptr && size == 0) return next<__libc_realloc>("realloc")(block, size);
  return allocate<__libc_realloc>("realloc", size, block, size);
}

TARE_REPLACEABLE void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate<__libc_memalign>("memalign", size, alignment, size);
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
  return allocate<__libc_valloc>("valloc", size, size);
}

TARE_REPLACEABLE void* pvalloc(std::size_t size) noexcept {
  return allocate<__libc_pvalloc>("pvalloc", size, size);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, misc-definitions-in-headers)
