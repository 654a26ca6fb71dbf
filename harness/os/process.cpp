#include "os/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "os/host.hpp"
#include "os/interrupt.hpp"
#include "os/threads.hpp"
#include "os/watchdog.hpp"
#include "protocol/messages.hpp"

namespace tare::os {
namespace {

void set_environment(std::vector<std::string> changes) {
  // Google Benchmark takes its defaults from BENCHMARK_* variables.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("BENCHMARK_"))
      changes.emplace(changes.begin(), text.substr(0, text.find('=')));
  }
  for (const std::string& change : changes) {
    const std::size_t equals = change.find('=');
    if (equals == std::string::npos) {
      unsetenv(change.c_str());
    } else {
      setenv(change.substr(0, equals).c_str(), &change[equals + 1], 1);
    }
  }
}

[[noreturn]] void become(const Invocation& invocation, int out, int err, int socket, pid_t driver) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != driver) _exit(127);
  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  if (invocation.cores) sched_setaffinity(0, sizeof(cpu_set_t), &*invocation.cores);
  if (!invocation.randomises_addresses) personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  set_environment(invocation.environment);

  const auto out_of_the_way = [](int descriptor) {
    return fcntl(descriptor, F_DUPFD_CLOEXEC, protocol::socket_descriptor + 1);
  };
  const int file = invocation.file ? out_of_the_way(invocation.file->get()) : -1;
  socket = out_of_the_way(socket);
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(invocation.discard_output ? nothing : out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  dup2(invocation.input.empty() ? nothing : open(invocation.input.c_str(), O_RDONLY | O_CLOEXEC),
       STDIN_FILENO);
  if (socket >= 0) dup2(socket, protocol::socket_descriptor);

  std::vector<char*> words;
  words.reserve(invocation.words.size() + 1);
  for (const std::string& word : invocation.words) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  if (invocation.folder.empty() || chdir(invocation.folder.c_str()) == 0) {
    file >= 0 ? fexecve(file, words.data(), environ) : execvp(words[0], words.data());
  }
  dprintf(STDERR_FILENO, "%s cannot be executed: %s\n", words[0], std::strerror(errno));
  _exit(127);
}

bool is_in_state(pid_t process, int states) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(process), &info, states | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string Descriptor::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), number_); }

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

Ends open_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Ends open_sockets(int type) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor lock(const std::filesystem::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  while (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (interrupted()) throw Interrupted();
    usleep(20'000);
  }
  return file;
}

std::optional<Descriptor> try_to_lock(const std::filesystem::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return file;
}

void Invocation::prepend(const std::string& variable, const std::string& entry) {
  const char* const inherited = std::getenv(variable.c_str());
  std::string rest = inherited == nullptr ? "" : inherited;
  for (const std::string& change : environment) {
    if (change.starts_with(variable + '=')) rest = change.substr(variable.size() + 1);
  }
  // An empty entry stands for the working directory in a path, and spoils all of GLIBC_TUNABLES.
  rest.erase(rest.find_last_not_of(':') + 1);
  environment.push_back(fmt::format("{}={}{}{}", variable, entry, rest.empty() ? "" : ":", rest));
}

std::unique_lock<std::mutex> hold_back_starts() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

Process::Process(const Invocation& invocation, int out, int err, int socket)
    : needs_(invocation.needs), timeout_(invocation.timeout), counted_until_(now()) {
  const auto alone = hold_back_starts();
  const pid_t driver = getpid();
  id_ = checked(fork());
  if (id_ == 0) become(invocation, out, err, socket, driver);
  setpgid(id_, id_);  // Whichever of the two runs first.
  watch_group(id_);
  constexpr long pidfd_open = 434;  // On every machine. Older headers have no name for it.
  ending_ = Descriptor(static_cast<int>(syscall(pidfd_open, id_, 0)));
}

// NOLINTNEXTLINE(bugprone-exception-escape): only the watchdog's start throws, and it has started.
Process::~Process() {
  if (id_ > 0) end();
}

unsigned Process::wait(const std::vector<int>& descriptors) {
  constexpr int milliseconds = 100;
  stop_if_asked();
  std::vector<pollfd> watched;
  watched.reserve(descriptors.size() + 1);
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  watched.push_back({ending_.get(), POLLIN, 0});
  poll(watched.data(), watched.size(), milliseconds);
  // A wait that took far longer than it asked for was interrupted by a pause of the driver.
  const double since = std::exchange(counted_until_, now());
  waited_ += std::min(counted_until_ - since, 3e-3 * milliseconds);
  unsigned readable = 0;
  for (std::size_t k = 0; k != descriptors.size(); ++k)
    readable |= watched[k].revents != 0 ? 1U << k : 0;
  return readable;
}

bool Process::has_timed_out() const { return waited_ > timeout_; }

void Process::restart_timeout() {
  waited_ = 0;
  resume_timeout();
}

void Process::resume_timeout() { counted_until_ = now(); }

std::string Process::describe_timeout() const {
  return fmt::format("timed out after {:g} s (--timeout)", timeout_);
}

bool Process::has_ended() const { return is_in_state(id_, WEXITED); }

bool Process::has_stopped_or_ended() const { return is_in_state(id_, WEXITED | WSTOPPED); }

bool Process::has_jobs() const {
  std::error_code ended;
  return std::ranges::any_of(
      std::filesystem::directory_iterator("/proc", ended), [&](const auto& entry) {
        const pid_t process = std::atoi(entry.path().filename().c_str());
        return process != 0 && getpgid(process) == id_ && state_of(entry) != 'Z';
      });
}

void Process::freeze(bool frozen) const {
  kill(-id_, frozen ? SIGSTOP : SIGCONT);
  siginfo_t info{};
  if (frozen) waitid(P_PID, static_cast<id_t>(id_), &info, WSTOPPED | WEXITED | WNOWAIT);
}

int Process::end(rusage* used) {
  kill(-id_, SIGKILL);
  forget_group(id_);
  int status = 0;
  wait4(std::exchange(id_, -1), &status, 0, used);
  return status;
}

double cpu_seconds_in(const rusage& used) {
  return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

std::string describe_ending(int status) {
  return WIFSIGNALED(status) ? fmt::format("crashed: {}", strsignal(WTERMSIG(status)))
                             : fmt::format("exited with status {}", WEXITSTATUS(status));
}

std::string with_last_words(const std::string& what, std::string output, std::size_t most) {
  output.erase(output.find_last_not_of(" \n") + 1);
  output.erase(0, output.size() - std::min(output.size(), most));
  return output.empty() ? what : what + "; it printed: " + output;
}

}  // namespace tare::os
