#include "programs/catch2/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>

#include "os/host.hpp"
#include "os/interrupt.hpp"
#include "protocol/messages.hpp"

namespace tare::programs {

std::vector<std::string> Catch2Process::report_options() {
  return {"--reporter", fmt::format("xml::out=/dev/fd/{}", protocol::socket_descriptor)};
}

Catch2Process::Catch2Process(const os::Invocation& invocation) : timeout_(invocation.timeout) {
  std::array<int, 2> ends{};
  os::checked(pipe2(ends.data(), O_CLOEXEC));
  pipe_ = os::Descriptor(ends[0]);
  their_end_ = os::Descriptor(ends[1]);
  ending_ = process_.emplace(invocation, -1, errors_.get(), their_end_.get()).ending();
  fcntl(pipe_.get(), F_SETOWN, -id());
  fcntl(pipe_.get(), F_SETSIG, SIGSTOP);
  fcntl(pipe_.get(), F_SETFL, O_NONBLOCK | O_ASYNC);
}

void Catch2Process::run_to_next_benchmark(const std::vector<Catch2Process*>& processes) {
  run_while(processes, false);
}

void Catch2Process::time_benchmark() { run_while({this}, true); }

void Catch2Process::run_while(const std::vector<Catch2Process*>& processes, bool at_benchmark) {
  std::vector<Catch2Process*> running = processes;
  for (Catch2Process* each : running) each->heard_ = os::now();
  const auto is_done = [&](const Catch2Process* each) {
    return each->has_ended() || each->is_at_benchmark_ != at_benchmark;
  };
  std::erase_if(running, is_done);
  for (Catch2Process* each : running) each->process_->freeze(false);
  while (!running.empty()) {
    if (os::interrupted()) throw os::Interrupted();
    std::vector<pollfd> watched;
    for (const Catch2Process* each : running)
      watched.insert(watched.end(),
                     {{each->pipe_.get(), POLLIN, 0}, {each->ending_.get(), POLLIN, 0}});
    const bool is_quiet = poll(watched.data(), watched.size(), 100) == 0;
    for (Catch2Process* each : running) {
      // Behind a wrapper script, it may have stopped itself just after it was continued.
      if (is_quiet) each->process_->freeze(false);
      const std::size_t before = each->report_.size();
      each->attend();
      if (!is_done(each) && each->report_.size() != before) each->process_->freeze(false);
    }
    std::erase_if(running, is_done);
  }
}

void Catch2Process::attend() {
  errors_.trim();
  pollfd written{pipe_.get(), POLLIN, 0};
  if (poll(&written, 1, 0) > 0) {
    // The kernel's signal follows the write, and must not arrive after the one that continues it.
    process_->freeze(true);
    read_report();
    heard_ = os::now();
  }
  if (process_->has_ended()) {
    end(NoteCode::crash);
  } else if (os::now() > heard_ + timeout_) {
    end(NoteCode::timeout);
  }
}

/// Names have their `<` and `"` escaped, so these marks cannot come from one.
void Catch2Process::read_report() {
  std::array<char, 1 << 16> buffer;
  for (ssize_t size = 0; (size = read(pipe_.get(), buffer.data(), buffer.size())) > 0;)
    report_.append(buffer.data(), static_cast<std::size_t>(size));
  for (;;) {
    const std::string_view mark =
        is_at_benchmark_ ? "</BenchmarkResults" : "\" estimatedDuration=\"";
    const std::size_t found = report_.find(mark, followed_);
    followed_ = found != std::string::npos
                    ? found + mark.size()
                    : std::max(followed_, report_.size() - std::min(report_.size(), mark.size()));
    if (found == std::string::npos) return;
    is_at_benchmark_ = !is_at_benchmark_;
    if (is_at_benchmark_) ++reached_;
  }
}

void Catch2Process::end(NoteCode code) {
  const std::string how = os::describe_ending(process_->end());
  process_.reset();
  read_report();
  how_it_ended_ = {
      code, os::with_last_words(code == NoteCode::timeout
                                    ? fmt::format("timed out after {:g} s (--timeout)", timeout_)
                                    : how,
                                errors_.text())};
}

std::vector<formats::Catch2Case> Catch2Process::cases() const try {
  const char* const closing = "</Catch2TestRun>";
  // After a fatal signal, some versions close the report and others do not.
  if (report_.find(closing) != std::string::npos && !how_it_ended_.message.starts_with("crashed"))
    return formats::parse_catch2_cases(report_, "its report");
  const std::size_t last_test = report_.rfind("<TestCase ");
  if (last_test == std::string::npos) throw ProgramError(how_it_ended_.code, how_it_ended_.message);
  // Its opening tag is one line. A test without a result has failed.
  std::string whole = report_.substr(0, report_.find('\n', last_test));
  if (!whole.ends_with('>')) whole += '>';
  auto found = formats::parse_catch2_cases(whole + "</TestCase>" + closing, "its report");
  found.back().seen.notes = {how_it_ended_};
  return found;
} catch (const InputError& error) {
  throw ProgramError(NoteCode::error, error.what());
}

}  // namespace tare::programs
