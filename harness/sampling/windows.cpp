#include "sampling/windows.hpp"

namespace tare::sampling {
namespace {

class Window {
 public:
  Window(const Windows& both, const Arm& arm, Slices& slices) : arm_(arm), slices_(slices) {
    const double other = both.base != nullptr ? both.base->pace : arm.pace;
    const auto [faster, slower] = std::minmax(other, both.head.pace);
    is_of_common_pace = slower < tuning::drift * faster;
    calls_ =
        std::ceil(tuning::window_margin * both.seconds / (is_of_common_pace ? faster : arm.pace));
  }

  void run_part() {
    const std::int64_t wanted = std::llround(calls_ * ++parts / tuning::window_parts);
    if (wanted != made_) {
      const protocol::Timing timing = arm_.timer(wanted - made_);
      made_ = wanted;
      timed_ += timing.seconds - timing.stalled_seconds;
      elapsed += timing.wall_seconds - timing.stalled_seconds;
    }
    slices_.mean = per_iteration(slices_.total_seconds + timed_, slices_.iterations + made_);
  }

  /// After another arm's window, it goes as far as that did, unless it takes far longer.
  void run(double seconds, const Window* earlier) {
    const bool follows = earlier != nullptr && is_of_common_pace;
    while (parts != (follows ? earlier->parts : tuning::window_parts) &&
           elapsed < seconds * (follows ? 10 : 2))
      run_part();
  }

  bool is_of_common_pace;
  int parts = 0;
  double elapsed = 0;

 private:
  const Arm& arm_;
  Slices& slices_;
  double calls_;  ///< Of all its parts.
  std::int64_t made_ = 0;
  double timed_ = 0;
};

/// Both are 1 where there are too few slices to tell.
std::pair<double, double> quartiles(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  const std::size_t quarter = seconds.size() / 4;
  if (quarter == 0) return {1, 1};
  return {seconds[quarter], seconds[seconds.size() - 1 - quarter]};
}

/// Whether about half of this arm's calls are slow, in its window too, and not the other arm's. The
/// median of its slices then jumps about, and meets the mean only by chance.
bool is_half_slow(const Slices& arm, const Slices& other) {
  const auto [low, high] = quartiles(arm.seconds);
  const auto [other_low, other_high] = quartiles(other.seconds);
  return high / low > tuning::drift * other_high / other_low &&
         arm.mean > tuning::least_disagreement * low;
}

bool calls_outlast(const Windows& windows) {
  const Arm& other = windows.base != nullptr ? *windows.base : windows.head;
  return std::min(other.pace, windows.head.pace) >= windows.seconds;
}

}  // namespace

void Windows::take_means(PairedSlices& pairs) const {
  if (calls_outlast(*this)) return;
  Window of_head(*this, head, pairs.head);
  if (base == nullptr) return of_head.run(seconds, nullptr);
  Window of_base(*this, *base, pairs.base);
  Window& first = base_first ? of_base : of_head;
  Window& second = base_first ? of_head : of_base;
  if (two_builds) {
    // If the calls turn out quicker than their pace, more parts fill the window.
    const auto longer = [&] { return std::max(first.elapsed, second.elapsed); };
    while (first.parts < tuning::window_parts
               ? longer() < 2 * seconds
               : longer() < seconds && first.parts < 2 * tuning::window_parts) {
      first.run_part();
      second.run_part();
    }
  } else {
    first.run(seconds, nullptr);
    second.run(seconds, &first);
  }
  pairs.ratio = pairs.head.mean.value() / pairs.base.mean.value();
}

programs::WindowFinding Windows::check(PairedSlices pairs) const {
  if (calls_outlast(*this)) return {};
  // An arm's mean over its typical call. Among slices, a variant finds the caches as its reference
  // left them, so it may be faster by itself without being uneven.
  const auto excess = [&](const Slices& slices) {
    const double ratio = slices.mean ? *slices.mean / slices.typical() : 1;
    return two_builds ? ratio : std::max(ratio, 1.0);
  };
  const double of_slices = pairs.ratio;
  take_means(pairs);
  return {two_builds ? pairs.ratio / of_slices : excess(pairs.head) / excess(pairs.base),
          is_half_slow(pairs.head, pairs.base) || is_half_slow(pairs.base, pairs.head) ||
              std::min(excess(pairs.head), excess(pairs.base)) > tuning::drift};
}

}  // namespace tare::sampling
