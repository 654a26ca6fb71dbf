#include "waits/waits.hpp"

#include <dlfcn.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>

#define TARE_STAND_IN extern "C" __attribute__((visibility("default")))

namespace tare::waits {

thread_local constinit volatile bool is_after_wait = false;

void mask_signal(int how) {
  sigset_t only_this;
  sigemptyset(&only_this);
  sigaddset(&only_this, held_signal());
  pthread_sigmask(how, &only_this, nullptr);
}

namespace {

template <auto Function>
auto without_signal(const char* name, auto... arguments) {
  static void* found = nullptr;
  if (found == nullptr) found = dlsym(RTLD_NEXT, name);
  mask_signal(SIG_BLOCK);
  const auto result = reinterpret_cast<decltype(Function)>(found)(arguments...);
  const int saved = errno;
  is_after_wait = true;
  mask_signal(SIG_UNBLOCK);
  is_after_wait = false;
  errno = saved;
  return result;
}

/// The mask that a call is to wait with, if it has one of its own.
struct OwnMask {
  explicit OwnMask(const sigset_t* given) : pointer(given == nullptr ? nullptr : &mask) {
    if (given != nullptr) sigaddset(&(mask = *given), held_signal());
  }

  sigset_t mask{};
  const sigset_t* pointer;
};

}  // namespace
}  // namespace tare::waits

using tare::waits::OwnMask;

#define TARE_WAIT(name, parameters, ...)                                        \
  TARE_STAND_IN int name parameters {                                           \
    return tare::waits::without_signal<name>(#name __VA_OPT__(, ) __VA_ARGS__); \
  }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
TARE_STAND_IN unsigned sleep(unsigned seconds) {
  return tare::waits::without_signal<sleep>("sleep", seconds);
}
TARE_WAIT(pause, ())
TARE_WAIT(usleep, (useconds_t time), time)
TARE_WAIT(nanosleep, (const timespec* time, timespec* left), time, left)
TARE_WAIT(clock_nanosleep, (clockid_t clock, int flags, const timespec* time, timespec* left),
          clock, flags, time, left)
TARE_WAIT(sem_timedwait, (sem_t * semaphore, const timespec* time), semaphore, time)
TARE_WAIT(sem_clockwait, (sem_t * semaphore, clockid_t clock, const timespec* time), semaphore,
          clock, time)
TARE_WAIT(sigsuspend, (const sigset_t* mask), OwnMask(mask).pointer)
TARE_WAIT(sigtimedwait, (const sigset_t* set, siginfo_t* found, const timespec* time), set, found,
          time)
TARE_WAIT(poll, (pollfd * files, nfds_t count, int time), files, count, time)
TARE_WAIT(ppoll, (pollfd * files, nfds_t count, const timespec* time, const sigset_t* mask), files,
          count, time, OwnMask(mask).pointer)
TARE_WAIT(select, (int count, fd_set* in, fd_set* out, fd_set* odd, timeval* time), count, in, out,
          odd, time)
TARE_WAIT(pselect,
          (int count, fd_set* in, fd_set* out, fd_set* odd, const timespec* time,
           const sigset_t* mask),
          count, in, out, odd, time, OwnMask(mask).pointer)
TARE_WAIT(epoll_wait, (int set, epoll_event* found, int most, int time), set, found, most, time)
TARE_WAIT(epoll_pwait, (int set, epoll_event* found, int most, int time, const sigset_t* mask), set,
          found, most, time, OwnMask(mask).pointer)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
