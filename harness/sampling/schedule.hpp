// Shares a suite's time among its undecided cases, so that slow ones never starve quick ones. It
// reads no clock: the sampler tells it what each launch took.
#pragma once

#include <vector>

#include "model/case.hpp"

namespace tare::sampling {

/// A case is slow if one launch of it takes more seconds than this.
inline constexpr double slow_launch = 0.5;

class Schedule {
 public:
  explicit Schedule(std::size_t cases) : costs_(cases) {}

  /// The case took so many `seconds`, and its next launch will take about `expected`.
  void charge(std::size_t index, double seconds, double expected);
  /// Adds to the time in which its arms took turns.
  void add_timed(std::size_t index, double seconds) { costs_[index].timed += seconds; }

  double expected(std::size_t index) const { return costs_[index].expected; }
  bool is_slow(std::size_t index) const { return costs_[index].expected > slow_launch; }
  double slow_seconds() const { return slow_seconds_; }

  /// Which of the `undecided` sit out the next launch. Never all of them.
  std::vector<std::size_t> waiting(const std::vector<std::size_t>& undecided,
                                   const std::vector<Case>& cases) const;

 private:
  struct Cost {
    double expected = 0;
    double timed = 0;
  };

  std::vector<Cost> costs_;
  double quick_seconds_ = 0;
  double slow_seconds_ = 0;
};

/// Whether the median of its changes so far is plainly above 1.
bool looks_plainly_slower(const Case& item);

}  // namespace tare::sampling
