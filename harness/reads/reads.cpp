// The library that is preloaded into every program of a build, to list the files that it uses. That
// works with any build tool. revisions/inputs.cpp reads the list. A benchmark gets it for the same
// purpose in an untimed launch, or to be led to its own copy of a plug-in.
//
// Each entry is a letter, an absolute path and a zero byte, appended to the file that TARE_READS
// names: `r` for a file that was read or looked for, `w` for one that was written, and `x` for a
// program that ran.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

std::array<char, PATH_MAX> list_path{};

/// `path` may be relative to the open `folder`. The list is opened anew each time, since a program
/// may close descriptors that it does not know.
void append(char kind, const char* path, int folder = AT_FDCWD) {
  if (list_path[0] == '\0' || path == nullptr || *path == '\0') return;
  const int callers_error = errno;
  std::array<char, 2 * PATH_MAX> entry;
  entry[0] = kind;
  ssize_t size = 1;
  if (*path != '/') {
    std::array<char, 32> link = {"/proc/self/cwd"};
    if (folder != AT_FDCWD) std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", folder);
    size += readlink(link.data(), &entry[1], PATH_MAX - 2);
    entry[size++] = '/';
  }
  const std::size_t length = strnlen(path, PATH_MAX - 1);
  std::memcpy(&entry[size], path, length);
  entry[size + length] = '\0';
  const long list =
      syscall(SYS_openat, AT_FDCWD, list_path.data(), O_WRONLY | O_APPEND | O_CLOEXEC);
  syscall(SYS_write, list, entry.data(), size + length + 1);
  syscall(SYS_close, list);
  errno = callers_error;
}

/// Leaves git out, which reads its own settings and objects, and every file for a `git status`.
[[gnu::constructor]] void start_listing() {
  const char* const path = std::getenv("TARE_READS");
  if (path == nullptr || std::strcmp(program_invocation_short_name, "git") == 0) return;
  std::snprintf(list_path.data(), list_path.size(), "%s", path);
  append('x', reinterpret_cast<const char*>(getauxval(AT_EXECFN)));  // NOLINT(*-int-to-ptr)
  const auto append_library = [](dl_phdr_info* library, std::size_t, void*) {
    if (library->dlpi_name[0] == '/') append('r', library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(append_library, nullptr);
}

/// The function that one of those below stands in front of.
template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int open_file(int folder, const char* path, int flags, mode_t mode = 0) {
  static auto* const real = next<int(int, const char*, int, ...)>("openat64");
  if ((flags & O_ACCMODE) != O_RDONLY) append('w', path, folder);
  if ((flags & O_ACCMODE) != O_WRONLY) append('r', path, folder);
  return real(folder, path, flags, mode);
}

bool takes_a_mode(int flags) { return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; }

/// The variable TARE_OWN_COPY_<device>_<inode> has the path to load in the place of that file.
[[gnu::noinline]] const char* own_copy_of(const char* path) {
  struct stat status {};
  if (path == nullptr || std::strchr(path, '/') == nullptr || stat(path, &status) != 0) return path;
  std::array<char, 64> name;
  std::snprintf(name.data(), name.size(), "TARE_OWN_COPY_%lu_%lu", status.st_dev, status.st_ino);
  const char* const copy = std::getenv(name.data());
  return copy == nullptr ? path : copy;
}

}  // namespace

// The labels are the C library's names. On a 64-bit system, each has a twin that ends in 64, and
// those that end in _2 are what _FORTIFY_SOURCE calls.
extern "C" {

int listed_open(const char* path, int flags, ...) __asm__("open");
int listed_open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = takes_a_mode(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return open_file(AT_FDCWD, path, flags, mode);
}
[[gnu::alias("open")]] int listed_open64(const char*, int, ...) __asm__("open64");
[[gnu::alias("open")]] int checked_open(const char*, int, ...) __asm__("__open_2");
[[gnu::alias("open")]] int checked_open64(const char*, int, ...) __asm__("__open64_2");

int listed_openat(int folder, const char* path, int flags, ...) __asm__("openat");
int listed_openat(int folder, const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = takes_a_mode(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return open_file(folder, path, flags, mode);
}
[[gnu::alias("openat")]] int listed_openat64(int, const char*, int, ...) __asm__("openat64");
[[gnu::alias("openat")]] int checked_openat(int, const char*, int, ...) __asm__("__openat_2");
[[gnu::alias("openat")]] int checked_openat64(int, const char*, int, ...) __asm__("__openat64_2");

FILE* listed_fopen(const char* path, const char* mode) __asm__("fopen");
FILE* listed_fopen(const char* path, const char* mode) {
  static auto* const real = next<FILE*(const char*, const char*)>("fopen64");
  const bool does_both = std::strchr(mode, '+') != nullptr;
  if (*mode != 'r' || does_both) append('w', path);
  if (*mode == 'r' || does_both) append('r', path);
  return real(path, mode);
}
[[gnu::alias("fopen")]] FILE* listed_fopen64(const char*, const char*) __asm__("fopen64");

int listed_rename(const char* from, const char* to) __asm__("rename");
int listed_rename(const char* from, const char* to) {
  static auto* const real = next<int(const char*, const char*)>("rename");
  append('w', to);
  return real(from, to);
}

// The loader searches the run path of its caller, so this must end in a jump and not in a call.
void* led_dlopen(const char* path, int flags) __asm__("dlopen");
void* led_dlopen(const char* path, int flags) {
  static auto* const real = next<void*(const char*, int)>("dlopen");
  return real(own_copy_of(path), flags);
}

}  // extern "C"
