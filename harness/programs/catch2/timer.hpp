// Measures the benchmarks of one or two Catch2 programs. A launch starts one process for each side.
// Both set up at once, since Catch2 first spends about 2 s on studying the clock. Then each times a
// benchmark while the other is stopped. Sides that share a scratch file run one after the other.
#pragma once

#include "programs/catch2/program.hpp"

namespace tare::programs {

class Catch2Timer final : public Measurer {
 public:
  /// `base` may be null.
  Catch2Timer(const Catch2Program& head, const Catch2Program* base) : programs_{&head, base} {}

  void run(const Batch& launch, std::mt19937_64& random) override;

 private:
  std::array<const Catch2Program*, 2> programs_;  ///< The head, and the base.
  std::map<std::string, bool> uses_threads_;      ///< By a benchmark's name.
};

}  // namespace tare::programs
