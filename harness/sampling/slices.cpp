#include "sampling/slices.hpp"

#include <algorithm>
#include <cmath>

#include "model/tuning.hpp"
#include "sampling/shuffle.hpp"
#include "statistics/median.hpp"

namespace tare::sampling {
namespace {

std::pair<std::int64_t, std::int64_t> counts_for(const Arm& base, const Arm& head,
                                                 double slice_seconds) {
  const std::int64_t base_count = iterations_for(base.pace, slice_seconds);
  // Equal counts cancel the cost of starting a slice, where the two arms are near enough for it.
  const bool alike = head.pace < 2 * base.pace && base.pace < 2 * head.pace;
  return {base_count, alike ? base_count : iterations_for(head.pace, slice_seconds)};
}

}  // namespace

double per_iteration(double seconds, std::int64_t iterations) {
  return std::max(seconds / static_cast<double>(iterations), 1e-11);
}

double find_pace(const Timer& timer, double slice_seconds) {
  // A short slice mostly measures its own cold start, so the count grows until it fills one. The
  // better of two tries keeps a preemption from ending that early.
  for (std::int64_t count = 1;;) {
    double wall = timer(count).wall_seconds;
    if (wall < tuning::longest_second_try) wall = std::min(wall, timer(count).wall_seconds);
    const double pace = per_iteration(wall, count);
    const std::int64_t wanted = iterations_for(pace, slice_seconds);
    if (wanted < 2 * count) return pace;
    count = wanted;
  }
}

void Slices::run(const Timer& timer, std::int64_t count) {
  const protocol::Timing timing = timer(count);
  seconds.push_back(per_iteration(timing.seconds, count));
  paces.push_back(per_iteration(timing.wall_seconds, count));
  if (timing.host_seconds > 0) host_seconds.push_back(per_iteration(timing.host_seconds, count));
  iterations += count;
  total_seconds += timing.seconds - timing.stalled_seconds;
  allocations.add({}, timing.allocations);
  others_always_allocated = others_always_allocated && timing.allocations.other_calls != 0;
  const auto widen = [&](Range& range, std::uint64_t total) {
    const double each = static_cast<double>(total) / static_cast<double>(count);
    range = range.with({each, each});
  };
  const suite::AllocationCount& made = timing.allocations;
  widen(bytes, made.bytes);
  widen(first_thread_bytes, made.bytes - std::min(made.bytes, made.other_bytes));
}

double Slices::typical() const { return statistics::median(seconds); }

suite::AllocationCount Slices::own_allocations() const {
  if (others_always_allocated) return allocations;
  // The counters are read one after the other, so the part can be ahead of the whole.
  return {allocations.calls - std::min(allocations.calls, allocations.other_calls),
          allocations.bytes - std::min(allocations.bytes, allocations.other_bytes)};
}

void Slices::absorb(const Slices& other) {
  seconds.insert(seconds.end(), other.seconds.begin(), other.seconds.end());
  host_seconds.insert(host_seconds.end(), other.host_seconds.begin(), other.host_seconds.end());
  iterations += other.iterations;
  allocations.add({}, other.allocations);
  others_always_allocated = others_always_allocated && other.others_always_allocated;
  bytes = bytes.with(other.bytes);
  first_thread_bytes = first_thread_bytes.with(other.first_thread_bytes);
}

std::int64_t iterations_for(double pace, double slice_seconds) {
  return std::max<std::int64_t>(1, std::llround(slice_seconds / pace));
}

PairedSlices run_pairs(const Arm& base, const Arm& head, std::size_t pairs, double slice_seconds,
                       std::mt19937_64& random) {
  const auto [base_count, head_count] = counts_for(base, head, slice_seconds);

  std::vector<char> head_first(pairs, 0);
  std::fill_n(head_first.begin(), pairs == 1 ? random() % 2 : pairs / 2, 1);
  put_in_random_order(head_first, random);

  PairedSlices result;
  std::vector<double> ratios;
  for (const char swapped : head_first) {
    if (swapped != 0) result.head.run(head.timer, head_count);
    result.base.run(base.timer, base_count);
    if (swapped == 0) result.head.run(head.timer, head_count);
    ratios.push_back(result.head.seconds.back() / result.base.seconds.back());
  }
  result.ratio = statistics::median(ratios);
  return result;
}

PairedSlices run_in_turns(const Arm& base, const Arm& head, std::size_t pairs, double slice_seconds,
                          std::mt19937_64& random) {
  const auto [base_count, head_count] = counts_for(base, head, slice_seconds);
  PairedSlices result;
  std::vector<double> ratios;
  const std::size_t first = random() % 2;
  for (std::size_t turn = 0; turn != 2 * pairs; ++turn) {
    turn % 2 == first ? result.base.run(base.timer, base_count)
                      : result.head.run(head.timer, head_count);
    if (turn != 0) ratios.push_back(result.head.seconds.back() / result.base.seconds.back());
  }
  result.ratio = statistics::median(ratios);
  return result;
}

}  // namespace tare::sampling
