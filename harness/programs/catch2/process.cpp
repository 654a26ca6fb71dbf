#include "programs/catch2/process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "protocol/messages.hpp"

namespace tare::programs {

std::vector<std::string> Catch2Process::report_options() {
  return {"--reporter", fmt::format("xml::out=/dev/fd/{}", protocol::socket_descriptor)};
}

Catch2Process::Catch2Process(const os::Invocation& invocation) {
  process_.emplace(invocation, -1, errors_.get(), pipe_.theirs.get());
  fcntl(pipe_.ours.get(), F_SETOWN, -id());
  fcntl(pipe_.ours.get(), F_SETSIG, SIGSTOP);
  fcntl(pipe_.ours.get(), F_SETFL, O_NONBLOCK | O_ASYNC);
}

void Catch2Process::run_to_next_benchmark(const std::vector<Catch2Process*>& processes) {
  run_while(processes, false);
}

void Catch2Process::run_to_first_test() {
  while (!has_ended() && report_.empty()) attend(process_->wait({pipe_.ours.get()}) != 0);
}

void Catch2Process::time_benchmark() { run_while({this}, true); }

void Catch2Process::run_while(const std::vector<Catch2Process*>& processes, bool at_benchmark) {
  std::vector<Catch2Process*> running = processes;
  const auto is_done = [&](const Catch2Process* each) {
    return each->has_ended() || each->is_at_benchmark_ != at_benchmark;
  };
  std::erase_if(running, is_done);
  for (Catch2Process* each : running) {
    each->process_->restart_timeout();
    each->process_->freeze(false);
  }
  while (!running.empty()) {
    std::vector<int> pipes(running.size());
    std::ranges::transform(running, pipes.begin(), [](auto* one) { return one->pipe_.ours.get(); });
    const unsigned written = running[0]->process_->wait(pipes);
    for (std::size_t k = 0; k != running.size(); ++k) {
      const bool has_written = (written >> k) % 2 == 1;
      running[k]->attend(has_written);
      // Behind a wrapper script, a silent one may have stopped itself just after it was continued.
      if (!is_done(running[k]) && (has_written || written == 0))
        running[k]->process_->freeze(false);
    }
    std::erase_if(running, is_done);
  }
}

void Catch2Process::attend(bool has_written) {
  errors_.trim();
  if (has_written) {
    // The kernel's signal follows the write, and must not arrive after the one that continues it.
    process_->freeze(true);
    read_report();
    process_->restart_timeout();
  }
  if (process_->has_ended()) {
    end(NoteCode::crash);
  } else if (process_->has_timed_out()) {
    end(NoteCode::timeout);
  }
}

/// Names have their `<` and `"` escaped, so these marks cannot come from one.
void Catch2Process::read_report() {
  std::array<char, 1 << 16> buffer;
  for (ssize_t size = 0; (size = read(pipe_.ours.get(), buffer.data(), buffer.size())) > 0;)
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
  const std::string ending = os::describe_ending(process_->end());
  const std::string how = code == NoteCode::timeout ? process_->describe_timeout() : ending;
  process_.reset();
  read_report();
  how_it_ended_ = {code, os::with_last_words(how, errors_.text())};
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
