// Preloaded into the driver, this refuses O_TMPFILE, as Docker's overlayfs does before Linux 6.10.
#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

extern "C" int open(const char* path, int flags, unsigned mode) {
  if ((flags & O_TMPFILE) != O_TMPFILE)
    return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
  errno = EOPNOTSUPP;
  return -1;
}
