#include "sampling/schedule.hpp"

#include <cmath>

namespace tare::sampling {
namespace {

/// Not one that seems to have moved, or whose interval one stray launch could spoil.
bool can_wait(const Case& item) {
  return item.change_samples.size() > usual_launches &&
         std::abs(std::log(statistics::median(item.change_samples))) < 0.05;
}

}  // namespace

bool looks_plainly_slower(const Case& item) {
  return !item.change_samples.empty() && statistics::median(item.change_samples) >= plain_ratio;
}

void Schedule::charge(std::size_t index, double seconds, double expected) {
  costs_[index].expected = expected;
  (is_slow(index) ? slow_seconds_ : quick_seconds_) += seconds;
}

std::vector<std::size_t> Schedule::waiting(const std::vector<std::size_t>& undecided,
                                           const std::vector<Case>& cases) const {
  std::vector<std::size_t> quick;
  // Slow cases go in this order: without a sample, plainly slower, and then the rest. Within
  // each kind, those that have had the least time go first.
  enum Urgency { unseen, suspect, other };
  std::vector<std::tuple<Urgency, double, std::size_t>> slow;
  for (const std::size_t index : undecided) {
    const std::size_t launches = cases[index].head.time_samples.size();
    const bool suspected = launches < 2 * usual_launches && looks_plainly_slower(cases[index]);
    if (is_slow(index)) {
      slow.emplace_back(launches == 0 ? unseen
                        : suspected   ? suspect
                                      : other,
                        static_cast<double>(launches) * costs_[index].expected, index);
    } else {
      quick.push_back(index);
    }
  }
  std::ranges::sort(slow);

  // Together, slow cases get as much time as quick ones have had.
  std::vector<std::size_t> result;
  double allowance = quick.empty() ? INFINITY : quick_seconds_ - slow_seconds_;
  for (const auto& [urgency, had, index] : slow) {
    const auto& [first_urgency, first_had, first] = slow.front();
    if (allowance <= 0 || urgency != first_urgency || had > 2 * first_had) result.push_back(index);
    allowance -= costs_[index].expected;
  }
  // Among quick cases, the dearer ones wait for the others to catch up, so that most get decided.
  double least = INFINITY;
  for (const std::size_t index : quick) least = std::min(least, costs_[index].timed);
  for (const std::size_t index : quick) {
    if (costs_[index].timed > 3 * std::abs(least) && can_wait(cases[index]))
      result.push_back(index);
  }
  return result;
}

}  // namespace tare::sampling
