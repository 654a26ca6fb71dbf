// A running Catch2 program that moves only when the driver lets it. Its XML report goes into a pipe
// that has the kernel stop the program at each write. Catch2 writes just before and just after it
// times a benchmark, and never in between, so two programs can take turns with nothing preloaded.
#pragma once

#include "formats/catch2_file.hpp"
#include "os/command.hpp"
#include "programs/program_error.hpp"

namespace tare::programs {

class Catch2Process {
 public:
  /// The program's option that names the pipe.
  static std::vector<std::string> report_options();

  explicit Catch2Process(const os::Invocation& invocation);

  pid_t id() const { return process_->id(); }
  bool has_ended() const { return !process_; }
  /// How many benchmarks it has come to, with the one that it is about to time.
  std::size_t benchmarks_reached() const { return reached_; }

  /// Lets all of them run at once, until each is about to time a benchmark or has ended. Throws
  /// os::Interrupted, as the next does.
  static void run_to_next_benchmark(const std::vector<Catch2Process*>& processes);
  void time_benchmark();
  /// Call it first. Catch2 opens its report just before the first test.
  void run_to_first_test();

  /// Once it has ended. If it did not do so in good order, the last test that it began has failed.
  /// Throws ProgramError if it began none.
  std::vector<formats::Catch2Case> cases() const;

 private:
  /// Takes in what has happened since. It is stopped afterwards if it `has_written`.
  void attend(bool has_written);
  void read_report();
  void end(NoteCode code);
  static void run_while(const std::vector<Catch2Process*>& processes, bool at_benchmark);

  /// Their end is kept open, since the pipe's closing would stop the program too.
  os::Ends pipe_ = os::open_pipe();
  os::QuietSink errors_;
  std::optional<os::Process> process_;
  std::string report_;
  std::size_t followed_ = 0;  ///< So much of the report has been looked at.
  std::size_t reached_ = 0;
  bool is_at_benchmark_ = false;
  Note how_it_ended_;
};

}  // namespace tare::programs
