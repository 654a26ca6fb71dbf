#include "os/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "os/host.hpp"
#include "os/interrupt.hpp"

namespace tare::os {
namespace {

/// Calls `read` whenever `stream` has data, unless that is negative.
Finished run_to_its_end(const Invocation& invocation, int out, int err, int stream,
                        const std::function<void()>& read) {
  const double started = now();
  Process process(invocation, out, err);
  const double deadline = std::min(started + invocation.timeout, invocation.deadline);
  const Descriptor ending = process.ending();
  Finished finished;
  while (!process.has_ended() && !finished.timed_out) {
    if (interrupted()) throw Interrupted();
    std::array<pollfd, 2> watched = {{{ending.get(), POLLIN, 0}, {stream, POLLIN, 0}}};
    poll(watched.data(), watched.size(), 100);
    if (watched[1].revents != 0) read();
    finished.timed_out = watched[0].revents == 0 && now() > deadline;
  }
  finished.seconds = now() - started;
  const int status = process.end(&finished.used);
  finished.has_exited = WIFEXITED(status);
  if (status != 0) finished.failure = describe_ending(status);
  if (finished.timed_out) {
    finished.failure = fmt::format("timed out after {:g} s (--timeout)", invocation.timeout);
  }
  return finished;
}

}  // namespace

Descriptor memory_file() {
  return Descriptor(checked(memfd_create("tare", MFD_CLOEXEC | MFD_ALLOW_SEALING)));
}

Descriptor bounded_sink() {
  Descriptor file = memory_file();
  if (ftruncate(file.get(), 64 << 20) == 0) fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW);
  return file;
}

std::string written_to(const Descriptor& file) {
  std::string text(static_cast<std::size_t>(lseek(file.get(), 0, SEEK_CUR)), '\0');
  text.resize(static_cast<std::size_t>(
      checked(static_cast<int>(pread(file.get(), text.data(), text.size(), 0)))));
  return text;
}

Finished run_command(const Invocation& invocation) {
  const Descriptor out = bounded_sink();
  const Descriptor err = bounded_sink();
  Finished finished = run_to_its_end(invocation, out.get(), err.get(), -1, [] {});
  finished.out = written_to(out);
  finished.err = written_to(err);
  return finished;
}

Finished run_streaming(const Invocation& invocation,
                       const std::function<void(std::string_view)>& take) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  const Descriptor from(ends[0]);
  const Descriptor to(ends[1]);
  fcntl(from.get(), F_SETFL, O_NONBLOCK);
  const auto copy_waiting_output = [&] {
    std::array<char, 1 << 16> buffer;  // As much as a pipe holds.
    const ssize_t size = read(from.get(), buffer.data(), buffer.size());
    if (size > 0) take({buffer.data(), static_cast<std::size_t>(size)});
  };
  Finished finished =
      run_to_its_end(invocation, to.get(), to.get(), from.get(), copy_waiting_output);
  copy_waiting_output();
  return finished;
}

Finished run_with_log(const Invocation& invocation, const std::filesystem::path& log) {
  std::ofstream file(log, std::ios::binary);
  return run_streaming(invocation, [&](std::string_view text) { file << text << std::flush; });
}

std::string shell_word(const std::string& word) {
  const char* const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace tare::os
