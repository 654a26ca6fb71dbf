#include "measure/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <vector>

#include "measure/interrupt.hpp"
#include "measure/session.hpp"

namespace tare::measure {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t output_kept = 300;

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

std::string proc_path(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

/// Google Benchmark takes its defaults from BENCHMARK_* variables.
std::vector<char*> child_environment() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("BENCHMARK_")) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

[[noreturn]] void become_suite(const fs::path& path, int file, int socket, int output,
                               pid_t driver) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != driver) _exit(127);
  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);

  file = fcntl(file, F_DUPFD_CLOEXEC, protocol::socket_descriptor + 1);
  socket = fcntl(socket, F_DUPFD_CLOEXEC, protocol::socket_descriptor + 1);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(socket, protocol::socket_descriptor);

  const std::array<const char*, 3> arguments = {path.c_str(), protocol::serve_flag, nullptr};
  fexecve(file, const_cast<char* const*>(arguments.data()), child_environment().data());
  perror("cannot be executed");
  _exit(127);
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Executable::Executable(const fs::path& path) {
  if (!fs::is_regular_file(path) || access(path.c_str(), R_OK | X_OK) != 0) {
    throw InputError(path.string() + " is not an executable file");
  }
  path_ = fs::canonical(path);
  file_ = Descriptor(checked(open(path_.c_str(), O_RDONLY | O_CLOEXEC)));
}

Descriptor Executable::fresh_copy() {
  try {
    const Descriptor copy(
        checked(open(path_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0700)));
    fs::copy_file(proc_path(file_), proc_path(copy), fs::copy_options::overwrite_existing);
    // A file that is open for writing cannot be executed.
    return Descriptor(checked(open(proc_path(copy).c_str(), O_RDONLY | O_CLOEXEC)));
  } catch (const std::system_error& error) {
    copy_failure_ = error.code().message();
    return Descriptor(checked(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0)));
  }
}

ChildProcess::ChildProcess(Executable& executable) {
  const Descriptor file = executable.fresh_copy();
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
  socket_ = Descriptor(ends[0]);
  const Descriptor their_socket(ends[1]);
  checked(pipe2(ends.data(), O_CLOEXEC));
  output_ = Descriptor(ends[0]);
  const Descriptor their_output(ends[1]);
  fcntl(output_.get(), F_SETFL, O_NONBLOCK);

  const pid_t driver = getpid();
  id_ = checked(fork());
  if (id_ == 0) {
    become_suite(executable.path(), file.get(), their_socket.get(), their_output.get(), driver);
  }
  setpgid(id_, id_);  // Whichever of the two runs first.
}

ChildProcess::~ChildProcess() {
  if (id_ > 0) end();
}

int ChildProcess::end() {
  kill(-id_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(id_, -1), &status, 0);
  return status;
}

void ChildProcess::send(const std::string& line) {
  output_tail_.clear();
  // If the process is gone, `receive` says how it went.
  ::send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

void ChildProcess::collect_output() {
  std::array<char, 65536> buffer;
  const ssize_t size = read(output_.get(), buffer.data(), buffer.size());
  if (size == 0) output_ = Descriptor();
  if (size <= 0) return;
  output_tail_.append(buffer.data(), static_cast<std::size_t>(size));
  if (output_tail_.size() > output_kept) output_tail_.erase(0, output_tail_.size() - output_kept);
}

void ChildProcess::refuse(const char* code, const std::string& what) {
  collect_output();
  output_tail_.erase(output_tail_.find_last_not_of(" \n") + 1);
  throw Refusal(Outcome::failed, code,
                output_tail_.empty() ? what : what + "; it printed: " + output_tail_);
}

std::string ChildProcess::receive(double timeout) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout);
  while (received_.find('\n') == std::string::npos) {
    if (interrupted()) throw Interrupted();
    if (std::chrono::steady_clock::now() > deadline) {
      refuse("timeout", fmt::format("no answer within {:g} s (--timeout)", timeout));
    }
    std::array<pollfd, 2> watched = {{{socket_.get(), POLLIN, 0}, {output_.get(), POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), 100) <= 0) continue;
    if (watched[1].revents != 0) collect_output();
    if (watched[0].revents == 0) continue;

    std::array<char, 4096> buffer;
    const ssize_t size = read(socket_.get(), buffer.data(), buffer.size());
    if (size <= 0) {
      const int status = end();
      refuse("crash", WIFSIGNALED(status)
                          ? fmt::format("crashed: {}", strsignal(WTERMSIG(status)))
                          : fmt::format("exited with status {}", WEXITSTATUS(status)));
    }
    received_.append(buffer.data(), static_cast<std::size_t>(size));
  }
  const std::size_t length = received_.find('\n');
  std::string line = received_.substr(0, length);
  received_.erase(0, length + 1);
  return line;
}

}  // namespace tare::measure
