#include "os/command.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "os/files.hpp"
#include "os/host.hpp"

namespace tare::os {
namespace {

using Take = std::function<void(std::string_view)>;

constexpr off_t most_kept = 64 << 20;

/// A pipe from a child. Unlike a file, it survives `>/dev/stdout`.
struct Stream {
  void take_what_waits() const {
    std::array<char, 1 << 16> buffer;  // As much as a pipe holds.
    const ssize_t size = read(pipe.ours.get(), buffer.data(), buffer.size());
    if (size > 0) take({buffer.data(), static_cast<std::size_t>(size)});
  }

  Take take;
  Ends pipe = open_pipe();
};

/// Gives the jobs of an ended process as long again as it took, and adds that to its time.
void await_jobs(const Process& process, double started, Finished& finished) {
  const double deadline = started + finished.seconds + std::min(finished.seconds, 1.0);
  while (finished.ok() && process.has_jobs()) {
    if (now() > deadline)
      finished.failure = "left its work running, as after & or, in sh, after &>";
    finished.seconds = now() - started;
  }
}

/// `out` and `err` may be the same.
Finished run_to_its_end(const Invocation& invocation, const Stream& out, const Stream& err) {
  const double started = now();
  Process process(invocation, out.pipe.theirs.get(), err.pipe.theirs.get());
  Finished finished;
  while (!process.has_ended() && !finished.timed_out) {
    if (process.wait({out.pipe.ours.get(), err.pipe.ours.get()}) != 0) {
      out.take_what_waits();
      err.take_what_waits();
    }
    finished.timed_out = process.has_timed_out() && !process.has_ended();
  }
  finished.seconds = now() - started;
  if (invocation.awaits_its_jobs && !finished.timed_out) await_jobs(process, started, finished);
  finished.status = process.end(&finished.used);
  out.take_what_waits();
  err.take_what_waits();
  if (finished.status != 0) finished.failure = describe_ending(finished.status);
  if (finished.timed_out) finished.failure = process.describe_timeout();
  return finished;
}

}  // namespace

Descriptor memory_file() { return Descriptor(checked(memfd_create("tare", MFD_CLOEXEC))); }

QuietSink::QuietSink() { fcntl(file_.get(), F_SETFL, O_APPEND); }

void QuietSink::trim() const {
  if (lseek(file_.get(), 0, SEEK_END) > most_kept) clear();
}

void QuietSink::clear() const { checked(ftruncate(file_.get(), 0)); }

std::string QuietSink::text() const { return std::string(MappedFile(file_).bytes()); }

Finished run_command(const Invocation& invocation) {
  std::array<std::string, 2> texts;
  const auto into = [](std::string& text) {
    return Stream{[&text](std::string_view more) {
      if (std::ssize(text) < most_kept) text += more;
    }};
  };
  Finished finished = run_to_its_end(invocation, into(texts[0]), into(texts[1]));
  finished.out = std::move(texts[0]);
  finished.err = std::move(texts[1]);
  return finished;
}

Finished run_streaming(const Invocation& invocation, const Take& take) {
  const Stream both{take};
  return run_to_its_end(invocation, both, both);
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
