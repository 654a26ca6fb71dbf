// One whole run of a program that times its own cases. The driver takes in what it prints, follows
// its cases in that, and is its end of protocol/clocks.hpp.
#pragma once

#include <span>

#include "model/note.hpp"
#include "os/shared_memory.hpp"
#include "protocol/clocks.hpp"

namespace tare::programs {

/// How a program's output shows where it is. The time from a case's beginning to its end is that
/// case's span.
struct Marks {
  using Test = std::function<bool(const std::string& line)>;

  bool are_known() const { return ends && !are_guessed; }

  Test ends = {};
  /// Without it, each case begins where the last has ended. With it, lines are tested before they
  /// are complete.
  Test begins = {};
  bool are_catch2s = false;     ///< They are in its report, and not in the standard output.
  bool include_errors = false;  ///< Standard error becomes part of that.
  /// The program may be anything at all. So it is never stopped, and its timeout is for the whole.
  bool are_guessed = false;
};

struct Output {
  std::string out;
  std::string err;
  std::string report;
  std::optional<Note> failure;  ///< How it ended, unless that was with status 0.
  bool has_exited = false;      ///< By itself, and not by a signal.
  double seconds_in_cases = 0;  ///< On the true clock. All of the run, if it showed no spans.
  double peak_bytes = 0;
  double share_of_core = 1;                       ///< Its CPU time over its wall time, up to 1.
  std::vector<protocol::clocks::Activity> spans;  ///< If it was watched.
  std::vector<double> seconds_of_spans;           ///< On the true clock.
  protocol::clocks::Activity total;
};

/// For one program, or for two that take turns.
class OwnClocks {
 public:
  explicit OwnClocks(protocol::clocks::Mode mode);

  /// Throws InputError if the library is missing.
  void give_to(os::Invocation& program, std::size_t side) const;
  protocol::clocks::Shared* operator->() const {
    return static_cast<protocol::clocks::Shared*>(memory_.start());
  }

 private:
  os::SharedMemory memory_{sizeof(protocol::clocks::Shared)};
};

class HarnessProcess {
 public:
  HarnessProcess(const Marks& marks, const OwnClocks& clocks, std::size_t side)
      : marks_(marks), clocks_(clocks), side_(side), is_in_case_(!marks.begins) {}

  /// For the program's option that names a file for its results.
  std::string report_path() const { return pipes_[2].theirs.path(); }
  void start(const os::Invocation& invocation);
  /// Until all have ended. Throws os::Interrupted or os::OutOfTime.
  static void run(std::span<HarnessProcess* const> processes);

  std::size_t cases_ended() const { return cases_ended_; }
  bool is_in_case() const { return is_in_case_; }
  /// Ends it early.
  void end(bool timed_out = false);

  /// The kernel stops it at each write, so that it waits for `on_output`.
  bool waits_for_driver = false;
  std::function<void()> on_output = {};
  Output output;

 private:
  protocol::clocks::Side& shared() const { return clocks_->sides.at(side_); }
  int followed_pipe() const { return pipes_.at(marks_.are_catch2s ? 2 : 0).ours.get(); }
  /// Bit k says that pipe k can be read.
  void attend(unsigned readable);
  void take_output();
  void follow(const std::string& line);

  const Marks& marks_;
  const OwnClocks& clocks_;
  std::size_t side_;
  /// For the three texts. Their ends stay open, since a pipe's closing would stop the program too.
  std::array<os::Ends, 3> pipes_ = {os::open_pipe(), os::open_pipe(), os::open_pipe()};
  std::optional<os::Process> process_;
  double started_ = 0;
  double case_began_ = 0;
  std::size_t followed_ = 0;  ///< Where the first incomplete line starts.
  std::size_t cases_ended_ = 0;
  bool is_in_case_;
  protocol::clocks::Activity before_case_;
};

}  // namespace tare::programs
