#include "programs/harness_process.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

#include "model/error.hpp"
#include "os/host.hpp"
#include "os/threads.hpp"

namespace tare::programs {
namespace {

/// Past this, what it prints is dropped and is no sign of life.
constexpr std::size_t longest_output = 64 << 20;
/// An incomplete line is tested again after each write, so only its start is.
constexpr std::size_t longest_marked_line = 4000;
constexpr double longest_stopping = 0.05;

}  // namespace

OwnClocks::OwnClocks(protocol::clocks::Mode mode) {
  (*this)->mode = mode;
  (*this)->has_fine_cpu_clock = os::cpu_tick() == 0;
}

void OwnClocks::give_to(os::Invocation& program, std::size_t side) const {
  static const os::Descriptor library = os::open_own_library("libtare_clocks.so");
  if (library.get() < 0) throw InputError("libtare_clocks.so is missing; install tare whole");
  program.prepend("LD_PRELOAD", library.path());
  program.environment.push_back(
      fmt::format("{}={}:{}", protocol::clocks::variable, side, memory_.path()));
  program.environment.emplace_back("PYTHONUNBUFFERED=1");
}

void HarnessProcess::start(const os::Invocation& invocation) {
  shared().is_in_case = is_in_case_;
  struct stat followed {};
  os::checked(fstat(followed_pipe(), &followed));
  shared().followed_pipe = followed.st_ino;
  shared().is_catch2 = marks_.are_catch2s;
  case_began_ = started_ = os::now();
  process_.emplace(invocation, pipes_[0].theirs.get(),
                   pipes_.at(marks_.include_errors ? 0 : 1).theirs.get());
  if (!waits_for_driver) return;
  fcntl(followed_pipe(), F_SETOWN, -process_->id());
  fcntl(followed_pipe(), F_SETSIG, SIGSTOP);
  fcntl(followed_pipe(), F_SETFL, O_NONBLOCK | O_ASYNC);
}

void HarnessProcess::run(std::span<HarnessProcess* const> processes) {
  std::vector<HarnessProcess*> running(processes.begin(), processes.end());
  while (!running.empty()) {
    std::vector<int> watched;
    for (const HarnessProcess* each : running) {
      for (const os::Ends& pipe : each->pipes_) watched.push_back(pipe.ours.get());
      watched.push_back(each->process_->ending());
    }
    // One may be waiting for the other, so they share the timeout of the first.
    os::Process& first = running[0]->process_.value();
    const unsigned ready = first.wait(watched);
    const auto is_alive = [&](std::size_t k) {
      const Output& printed = running[k]->output;
      return (ready >> 4 * k) % 16 != 0 && !running[k]->marks_.are_guessed &&
             printed.out.size() + printed.err.size() + printed.report.size() < longest_output;
    };
    if (is_alive(0) || is_alive(running.size() - 1)) first.restart_timeout();
    for (std::size_t k = 0; k != running.size(); ++k) running[k]->attend((ready >> 4 * k) % 8);
    std::erase_if(running, [](const HarnessProcess* each) { return !each->process_; });
  }
}

void HarnessProcess::attend(unsigned readable) {
  const bool has_written = readable != 0;
  const bool is_marked = (readable & (marks_.are_catch2s ? 4 : 1)) != 0;
  // The kernel's signal follows the write, and must not arrive after the one that continues it. But
  // a shell cannot stop while it is starting a child, which may be what wrote.
  const double deadline = os::now() + longest_stopping;
  while (is_marked && waits_for_driver && !process_->has_stopped_or_ended() && os::now() < deadline)
    os::pause(20e-6);
  if (has_written) take_output();
  if (!process_) return;
  if (process_->has_ended() || process_->has_timed_out()) return end(!process_->has_ended());
  if (!waits_for_driver) return;
  if (is_marked) ++shared().stops;
  // Behind a wrapper script, a silent one may have stopped itself just after it was continued.
  process_->freeze(false);
}

void HarnessProcess::take_output() {
  const std::array texts = {&output.out, &output.err, &output.report};
  const std::string& followed = marks_.are_catch2s ? output.report : output.out;
  const std::size_t before = followed.size();
  for (std::size_t k = 0; k != texts.size(); ++k) {
    std::array<char, 1 << 16> buffer;  // As much as a pipe holds.
    const ssize_t size = read(pipes_.at(k).ours.get(), buffer.data(), buffer.size());
    if (size > 0 && texts.at(k)->size() < longest_output) texts.at(k)->append(buffer.data(), size);
  }
  if (followed.size() == before) return;
  for (std::size_t end = before; marks_.ends; followed_ = ++end) {
    end = followed.find('\n', end);
    if (end != std::string::npos || marks_.begins)
      follow(followed.substr(followed_, std::min(end - followed_, longest_marked_line)));
    if (end == std::string::npos) break;
  }
  shared().is_in_case = is_in_case_;
  if (on_output && process_) on_output();
}

void HarnessProcess::follow(const std::string& line) {
  const protocol::clocks::Activity now = shared().activity;
  if (!(is_in_case_ ? marks_.ends : marks_.begins)(line)) return;
  if (is_in_case_) {
    ++cases_ended_;
    output.seconds_in_cases += os::now() - case_began_;
    output.spans.push_back({now.readings - before_case_.readings, now.worked - before_case_.worked,
                            now.waited - before_case_.waited,
                            now.of_others - before_case_.of_others, now.has_gpu});
    output.seconds_of_spans.push_back(os::now() - case_began_);
  }
  is_in_case_ = !is_in_case_ || !marks_.begins;
  before_case_ = now;
  case_began_ = os::now();
}

void HarnessProcess::end(bool timed_out) {
  rusage used{};
  const int status = process_->end(&used);
  const std::string how = timed_out ? process_->describe_timeout() : os::describe_ending(status);
  process_.reset();
  shared().is_done = true;
  clocks_->give_turn(1 - static_cast<int>(side_));
  take_output();
  if (cases_ended_ == 0) output.seconds_in_cases = os::now() - started_;
  output.peak_bytes = 1024.0 * static_cast<double>(used.ru_maxrss);
  output.total = shared().activity;
  output.has_exited = WIFEXITED(status);
  output.share_of_core = std::min(1.0, os::cpu_seconds_in(used) / (os::now() - started_));
  if (status == 0) return;
  const auto last_of = [](const std::string& text) {
    return text.substr(text.size() - std::min<std::size_t>(text.size(), 1000));
  };
  output.failure = {timed_out ? NoteCode::timeout : NoteCode::crash,
                    os::with_last_words(how, last_of(output.out) + last_of(output.err))};
}

}  // namespace tare::programs
