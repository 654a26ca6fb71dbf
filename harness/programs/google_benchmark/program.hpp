// An unmodified Google Benchmark executable, of version 1.7 or later. Each case is a family without
// variants. timer.hpp says how its cases are measured.
#pragma once

#include <atomic>

#include "os/command.hpp"
#include "programs/google_benchmark/names.hpp"
#include "programs/program.hpp"

namespace tare::programs {

/// Google Benchmark's options without their prefix, such as {"min_time", "0.1"}.
using BenchmarkOptions = std::map<std::string, std::string>;

class BenchmarkProgram final : public Program {
 public:
  BenchmarkProgram(Executable& file, Settings chosen);

  std::unique_ptr<Launch> launch(const os::Invocation* profiler) override;
  std::unique_ptr<Measurer> measurer(Program* base) override;
  void rehearse(const std::vector<std::size_t>& families, const Passed& passed) override;
  double sample(const SampledCase& wanted, Sampler& sampler) override;

  os::Invocation command(const BenchmarkOptions& options, const os::Invocation* profiler) const {
    return command(*executable, options, profiler);
  }

  /// Whether the user's arguments say how long a case runs. They then replace the driver's.
  bool has_lengths_from_user() const;

  /// An argument that is named `threads` can end a name as declared threads do. Until a result has
  /// told which it is, the case counts as threaded.
  Traits traits(std::size_t family) const {
    return traits_of(names[family], has_one_thread[family] != 0);
  }

  Settings settings;
  std::vector<std::string> names;  ///< As the program has them, so that two may be the same.
  /// For each family, whether its results have shown that. Jobs write different entries at once.
  mutable std::vector<char> has_one_thread;
  /// It was seen to run them in another order than it listed. Each then gets a process.
  mutable std::atomic<bool> shuffles_cases = false;
  double start_up_seconds = std::numeric_limits<double>::infinity();

 private:
  os::Invocation command(Executable& file, const BenchmarkOptions& options,
                         const os::Invocation* profiler) const;
  bool user_gave(const std::string& option) const;
  os::Finished list(Executable& file, BenchmarkOptions options);
  os::Finished list_nothing(Executable& file);

  bool takes_variables_ = false;
};

}  // namespace tare::programs
