// What later releases of glibc have and 2.28 lacks, so that one build runs on all of them.
#pragma once

#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <type_traits>

// NOLINTNEXTLINE(*-identifier-naming, *-redundant-declaration, *-static-initializers): from 2.32
extern "C" __attribute__((weak, visibility("default"))) char __libc_single_threaded;

namespace tare::protocol {

/// False if that is unknown. A sanitizer's first malloc asks, before instrumented code can run.
__attribute__((no_sanitize("address", "thread", "undefined"))) inline bool has_one_thread() {
  return &__libc_single_threaded != nullptr && __libc_single_threaded != 0;
}

inline pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

/// The second parameter of gettimeofday.
using TimeZone = std::conditional_t<__GLIBC_PREREQ(2, 31), void*, struct timezone*>;

}  // namespace tare::protocol
