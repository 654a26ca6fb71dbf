// One running Google Benchmark program, with a list of cases to get through. With the preloaded
// library it stops at each event and waits for an order; without, it just runs to its end.
#pragma once

#include <deque>

#include "programs/google_benchmark/results.hpp"

namespace tare::programs {

/// The program ran another case than the one that was due. That is no fault of either.
struct OutOfOrder : ProgramError {
  OutOfOrder() : ProgramError(NoteCode::error, "ran its cases in another order") {}
};

/// Any call may throw ProgramError, after which the process is gone, or os::Interrupted.
class Child {
 public:
  struct Options {
    double seconds = 0;  ///< The shortest loop that the program reports.
    int repetitions = 1;
    bool warms_up = false;     ///< Each case first runs one more iteration, in a loop of its own.
    std::string library = {};  ///< To preload.
    const os::Invocation* profiler = nullptr;
  };

  /// The `families` are in the program's order.
  Child(const BenchmarkProgram& program, const std::vector<std::size_t>& families,
        const Options& options);

  /// Lets it go on, until its next event.
  void send(protocol::turns::Order order);
  /// Whether an order may have `first_iterations`.
  bool can_set_first_loop() const { return last_.knows_runners; }
  /// Waits for that event. Nothing if the program ended well instead.
  std::optional<protocol::turns::Report> receive();
  const protocol::turns::Report& last() const { return last_; }
  /// `Options::seconds`, as the program has read it.
  double least_seconds() const { return least_seconds_; }
  /// Lets it run to its end.
  void finish();
  /// Holds the thread that runs the cases on one core, or with nothing gives it all of them.
  void pin(std::optional<int> core);
  /// Stops or continues all of its threads and processes.
  void freeze(bool frozen);

  /// After a `wrote` event: the result of the first of `upcoming`, which then leaves that list.
  /// Nothing if it is not complete yet.
  std::optional<Written> take_result();
  /// Those of all the cases that it has finished.
  std::map<std::size_t, Written> results() const {
    return results_of({upcoming.begin(), upcoming.end()});
  }
  /// What it has written so far is no part of a result.
  void skip_output() { taken_ = output_size(); }

  /// The cases that it has yet to finish. A filter cannot tell two of one name apart, so these may
  /// be more than were asked for.
  std::deque<std::size_t> upcoming;

 private:
  std::map<std::size_t, Written> results_of(const std::vector<std::size_t>& families) const;
  std::size_t output_size() const;
  std::optional<protocol::turns::Report> ended();
  [[noreturn]] void refuse(NoteCode code, const std::string& what);

  const BenchmarkProgram& program_;
  os::Descriptor socket_;
  os::Descriptor output_ = os::memory_file();
  os::QuietSink errors_;
  std::optional<os::Process> process_;
  protocol::turns::Report last_;
  std::int64_t cases_ = 0;
  double least_seconds_ = 0;
  std::optional<int> core_;
  std::size_t seen_ = 0;  ///< The size of its output, when that was last looked at.
  std::size_t taken_ = 0;
};

}  // namespace tare::programs
