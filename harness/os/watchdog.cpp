#include "os/watchdog.hpp"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <new>

#include "os/process.hpp"

namespace tare::os {
namespace {

class Watchdog {
 public:
  Watchdog() {
    // Shared memory and not messages, which would wake it while something is timed.
    void* const memory =
        mmap(nullptr, sizeof(Groups), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    checked(memory == MAP_FAILED ? -1 : 0);
    groups_ = new (memory) Groups{};
    std::array<int, 2> ends{};
    checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
    lifeline_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    id_ = checked(fork());
    if (id_ == 0) keep_watch(theirs.get());
  }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() {
    lifeline_ = Descriptor();
    waitpid(id_, nullptr, 0);
  }

  void replace(pid_t old_entry, pid_t new_entry) {
    for (std::atomic<pid_t>& entry : *groups_) {
      pid_t expected = old_entry;
      if (entry.compare_exchange_strong(expected, new_entry)) return;
    }
  }

 private:
  using Groups = std::array<std::atomic<pid_t>, 3 * CPU_SETSIZE>;  // A pair for each job, and more.

  [[noreturn]] void keep_watch(int lifeline) const {
    setpgid(0, 0);
    dup2(lifeline, 0);
    int last = 0;
    for (const auto& open : std::filesystem::directory_iterator("/proc/self/fd"))
      last = std::max(last, std::stoi(open.path().filename()));
    while (last != 0) close(last--);
    for (char byte = 0; read(0, &byte, 1) < 0 && errno == EINTR;) continue;
    for (const pid_t group : *groups_) {
      if (group != 0) kill(-group, SIGKILL);
    }
    _exit(0);
  }

  Groups* groups_;
  Descriptor lifeline_;
  pid_t id_;
};

Watchdog& watchdog() {
  static Watchdog instance;
  return instance;
}

}  // namespace

void watch_group(pid_t group) { watchdog().replace(0, group); }
void forget_group(pid_t group) { watchdog().replace(group, 0); }

}  // namespace tare::os
