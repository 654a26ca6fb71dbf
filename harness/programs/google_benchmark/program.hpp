#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/benchmark_file.hpp"
#include "os/command.hpp"
#include "programs/executable.hpp"
#include "programs/launch.hpp"

namespace tare::measure {

/// How the user wants executables to be run.
struct Settings {
  double timeout = 20;
  std::vector<std::string> arguments = {};
  results::Metric metric = {};
  /// Asks a suite's malloc for huge pages. With small ones, large arrays in two processes differed
  /// by a steady 10%, according to which physical pages each had been given.
  bool huge_pages = false;
};

/// A program that adopts a locale with decimal commas would misread its flags and write no JSON.
inline constexpr const char* plain_locale = "LC_ALL=C.UTF-8";

/// An unmodified Google Benchmark executable, version 1.7 to 1.9, seen as a suite. Each case is a
/// family without variants, and each slice is a short launch of a fresh copy.
class BenchmarkProgram {
 public:
  /// Asks for its cases. Throws Refusal if it does not answer as such an executable.
  BenchmarkProgram(Executable& executable, Settings settings);

  protocol::Catalog catalog() const;
  std::unique_ptr<Session> launch();

  /// The flags that run these cases once in each of so many repetitions of at least `seconds`.
  std::vector<std::string> arguments_for(const std::vector<std::size_t>& cases, int repetitions,
                                         double seconds, const Descriptor& output) const;

  /// Makes both take the same repetitions, and many cases in a launch if either starts slowly.
  void keep_step_with(BenchmarkProgram& other);

 private:
  class Launches;

  struct Entry {
    std::string name;
    int occurrence = 1;
  };

  /// What decides the number of repetitions, which must be the same on both sides of a pair.
  struct Pacing {
    std::map<std::string, bool> is_slow;
    std::optional<bool> batches_are_slow;
  };

  Invocation invoke(const std::vector<std::string>& arguments);
  Finished list(const std::vector<std::string>& more);
  /// Runs the cases in one launch. Throws Refusal if that launch does not end well.
  std::map<std::size_t, Case> run(const std::vector<std::size_t>& cases, int repetitions,
                                  const CoreLease& lease);

  Executable& executable_;
  Settings settings_;
  std::vector<Entry> cases_;
  double start_up_ = 0;
  std::shared_ptr<Pacing> pacing_ = std::make_shared<Pacing>();
};

}  // namespace tare::measure
