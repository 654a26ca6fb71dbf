#pragma once

#include <chrono>
#include <ostream>
#include <vector>

#include "sampling/sampler.hpp"

namespace tare::cli {

/// Tables go to `out`; progress, warnings and errors go to `err`.
struct Console {
  std::ostream& out;
  std::ostream& err;
  bool colour = false;
  bool progress = false;
};

/// A line that redraws itself, and is gone afterwards. It draws nothing off a terminal.
class ProgressBar {
 public:
  ProgressBar(const Console& console, const std::vector<measure::Sampler>& samplers);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void tick();

 private:
  const Console& console_;
  const std::vector<measure::Sampler>& samplers_;
  std::chrono::steady_clock::time_point drawn_;
};

}  // namespace tare::cli
