#include "os/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/host.hpp"
#include "os/interrupt.hpp"

namespace tare::os {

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
  const double deadline = std::min(now() + invocation.timeout, invocation.deadline);
  Process process(invocation, out.get(), err.get());
  const Descriptor ending = process.ending();

  Finished finished;
  while (!process.has_ended() && !finished.timed_out) {
    if (interrupted()) throw Interrupted();
    pollfd watched{ending.get(), POLLIN, 0};
    finished.timed_out = poll(&watched, 1, 100) == 0 && now() > deadline;
  }
  const int status = process.end();
  if (status != 0) finished.failure = describe_ending(status);
  if (finished.timed_out) {
    finished.failure = fmt::format("timed out after {:g} s (--timeout)", invocation.timeout);
  }
  finished.out = written_to(out);
  finished.err = written_to(err);
  return finished;
}

}  // namespace tare::os
