// An unmodified Catch2 3 executable. Each BENCHMARK is a family without variants.
#pragma once

#include <set>

#include "programs/catch2/process.hpp"
#include "programs/program.hpp"

namespace tare::programs {

/// One of Catch2's samples lasts a thousand ticks of the clock, or else one call.
inline double seconds_per_sample(const formats::Catch2Case& each) {
  return std::max(30e-6, each.seen.time ? each.seen.time->value * 1e-9 : 0);
}

class Catch2Program final : public Program {
 public:
  /// Catch2 cannot list its benchmarks, so this runs the tests once.
  Catch2Program(Executable& file, const Settings& settings);

  std::unique_ptr<Measurer> measurer(Program* base) override;
  void rehearse(const std::vector<std::size_t>& families, const Passed& passed) override;
  double sample(const SampledCase& wanted, Sampler& sampler) override;

  /// Runs just these tests, in the order of their declaration.
  std::unique_ptr<Catch2Process> start(const std::set<std::string>& tests, int samples) const {
    return start(*executable, tests, samples);
  }

  /// What that first run found, in the order of the catalog.
  std::vector<formats::Catch2Case> found;

 private:
  std::unique_ptr<Catch2Process> start(Executable& file, const std::set<std::string>& tests,
                                       int samples) const;
  std::vector<std::string> list_tests(Executable& file, const std::string& wanted) const;
  /// The specification that selects just this test.
  std::string spec_for(Executable& file, const std::string& test) const;

  std::map<std::string, std::string> specs_;   ///< By the name of each selected test.
  std::vector<std::string> options_;           ///< The user's.
  os::Descriptor chosen_ = os::memory_file();  ///< The names of the tests to run.
};

}  // namespace tare::programs
