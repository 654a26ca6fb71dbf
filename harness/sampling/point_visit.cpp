#include "sampling/point_visit.hpp"

#include "sampling/shuffle.hpp"
#include "sampling/windows.hpp"

namespace tare::sampling {
namespace {

using programs::Reading;

/// As many pairs as the allowance pays for, which is doubled for a case that stays undecided.
std::size_t pairs_within(double allowance, std::size_t most, const Case& item,
                         double pair_seconds) {
  if (pair_seconds > tuning::slow_launch) return 1;
  const std::size_t boost = item.head.time_samples.size() < usual_launches ? 1 : 2;
  if (!item.base) allowance *= static_cast<double>(boost);
  return std::clamp<std::size_t>(static_cast<std::size_t>(allowance / pair_seconds / 2) * 2,
                                 item.info.starred && !item.base ? 4 : 2, most * boost);
}

std::size_t overhead_pairs_for(const Case& item, double pair_seconds) {
  if (!item.base) {
    return pairs_within(
        item.info.starred ? tuning::starred_overhead_seconds : tuning::overhead_seconds,
        tuning::overhead_pairs, item, pair_seconds);
  }
  // In a comparison, an overhead only answers to a budget.
  if (!item.info.starred) return 2;
  return std::min(tuning::change_pairs, pairs_within(tuning::change_seconds / 2,
                                                     tuning::change_pairs, item, pair_seconds));
}

double pair_seconds(const Arm& a, const Arm& b, double slice_seconds) {
  return std::max(a.pace, slice_seconds) + std::max(b.pace, slice_seconds);
}

/// Whether the allocator's thresholds, and the size of its pages, could matter to its calls.
bool allocates_much(const Observation& seen) {
  const auto most = [&](const char* name) {
    return seen.counts.contains(name) ? seen.range_of(name).high : 0;
  };
  return most("allocated_bytes") * seen.batch >= tuning::large_allocations ||
         most("kept_bytes") > 0;
}

void set_overhead(Reading& reading, const PairedSlices& pairs) {
  reading.overhead = pairs.ratio;
  if (pairs.head.host_seconds.empty() || pairs.base.host_seconds.empty()) return;
  reading.host_overhead =
      statistics::median(pairs.head.host_seconds) / statistics::median(pairs.base.host_seconds);
}

}  // namespace

double PointVisit::slice_seconds() const {
  if (point_.gpu || is_threaded()) return tuning::wide_slice;
  return pair_.base.program() != nullptr ? tuning::paired_slice : tuning::slice;
}

double PointVisit::open(const std::vector<Runner*>& runners) {
  bool is_ready = true;
  for (Runner* runner : runners) is_ready = runner->start(number_, point_) && is_ready;
  const double started = pair_.now();
  for (Runner* runner : runners) runner->open(number_, point_, slice_seconds());
  // Starting the program, or its GPU, is no cost of the point that happens to come first.
  return is_ready ? pair_.now() - started : 0;
}

void PointVisit::measure(const Asked& asked, const Take& take) {
  // The reference comes after its variants.
  std::vector<std::pair<std::size_t, const Request*>> turns(asked.begin(), asked.end());
  std::ranges::stable_partition(turns, [](const auto& turn) { return turn.first != 0; });
  std::vector runners = {&pair_.head};
  if (std::ranges::any_of(turns, [](auto& turn) { return turn.second->base_family.has_value(); }))
    runners.push_back(&pair_.base);
  for (const auto& [variant, request] : turns) {
    const Case& item = *request->so_far;
    if (!point_.gpu && (allocates_much(item.head) || (item.base && allocates_much(*item.base))))
      pair_.shared.allocating.insert(number_);
  }
  // Whichever fixture is built first gets other memory, so each side is first half the time.
  put_in_random_order(runners, random_);
  const double set_up = open(runners) / static_cast<double>(turns.size());

  // Until the changes are measured, neither side may do anything that the other does not.
  std::vector<Result> results;
  for (const auto& [variant, request] : turns) {
    const double begun = pair_.now();
    Result& result =
        results.emplace_back(Result{.index = request->index, .set_up_seconds = set_up});
    if (request->base_family && check(variant, *request)) time_change(variant, *request, result);
    result.seconds = set_up + pair_.now() - begun;
  }
  for (std::size_t k = 0; k != turns.size(); ++k) {
    const auto [variant, request] = turns[k];
    const Case& item = *request->so_far;
    Result& result = results[k];
    const double begun = pair_.now();
    if (result.base.reading) {
      if (request->contrasts >= Contrasts::overhead)
        add_overhead(pair_.head, variant, item, result);
      if (request->contrasts >= Contrasts::base_overhead)
        add_overhead(pair_.base, variant, item, result);
      add_details(pair_.base, variant, item.base.value(), *result.base.reading);
    } else if (!request->base_family && check(variant, *request)) {
      result.head.reading =
          time_alone(pair_.head, variant, *request, item.head.method != Method::brief, result);
    }
    if (result.head.reading) add_details(pair_.head, variant, item.head, *result.head.reading);
    result.seconds += pair_.now() - begun;
    result.needs_machine = is_threaded() || point_.gpu;
    take(result);
  }
  // A background thread can pass for a worker once, but not each time that tare looks.
  for (std::size_t k = 0; k != turns.size(); ++k) {
    const auto& [head, base] = std::tie(results[k].head.reading, results[k].base.reading);
    if (!base || !base->uses_threads || head.value().uses_threads) continue;
    for (Runner* runner : runners) runner->forget_threads(own(*runner, turns[k].first));
  }
  pair_.head.close();
  pair_.base.close();
}

void PointVisit::measure_one_side(Runner& runner, const Asked& asked, const Take& take) {
  open({&runner});
  const bool is_base = &runner == &pair_.base;
  for (const auto& [variant, request] : asked) {
    const double begun = pair_.now();
    Result result{.index = request->index, .needs_machine = true};
    Reading reading = time_alone(runner, own(runner, variant), *request, true, result);
    add_details(runner, variant, is_base ? request->so_far->base.value() : request->so_far->head,
                reading);
    (is_base ? result.base : result.head).reading = reading;
    if (!request->shared_file.empty())
      result.remark = note(NoteCode::runs_apart, programs::sharing(request->shared_file));
    result.seconds = pair_.now() - begun;
    take(result);
  }
  runner.close();
}

/// Returns false for a case that turns out slow at its very first call. It then leaves the launch,
/// so that the planner can give quicker ones their turn.
bool PointVisit::check(std::size_t variant, const Request& request) {
  std::vector runners = {&pair_.head};
  if (request.base_family) runners.push_back(&pair_.base);
  // The array that was checked last keeps more of a shared cache for many slices, which made that
  // side 7% faster. So a coin says which side is checked first.
  put_in_random_order(runners, random_);
  const bool is_first = pair_.visited.insert(request.index).second;
  const double started = pair_.now();
  return std::ranges::all_of(runners, [&](Runner* runner) {
    runner->check(own(*runner, variant));
    if (request.base_family && !point_.gpu &&
        runner->first_call(own(*runner, variant)) > tuning::slow_first_call)
      pair_.shared.slow_at_first.insert(number_);
    return !is_first || pair_.now() - started <= tuning::slow_launch;
  });
}

void PointVisit::time_change(std::size_t variant, const Request& request, Result& result) {
  const std::size_t in_base = own(pair_.base, variant);
  // The first use finds the pace, which warms that side too.
  if (random_() % 2 == 0) pair_.head.arm(variant);
  Arm base = pair_.base.arm(in_base);
  Arm head = pair_.head.arm(variant);
  // The other process has just had the core and its caches. Refilling them takes the same time on
  // both sides, which dilutes a change: 5% more work read as 3% in a case bound by the cache. In
  // the shared cache, the side that last ran twice in a row stays 20% faster for many slices.
  if (!point_.gpu && std::max(base.pace, head.pace) < tuning::longest_lead_in) {
    base = pair_.base.arm(in_base, programs::Start::warm);
    head = pair_.head.arm(variant, programs::Start::warm);
  }
  const Case& item = *request.so_far;
  const std::size_t count = pairs_within(tuning::change_seconds, tuning::change_pairs, item,
                                         pair_seconds(base, head, slice_seconds()));
  PairedSlices pairs = run_in_turns(base, head, count, slice_seconds(), random_);
  pair_.base.pace_by(in_base, pairs.base);
  pair_.head.pace_by(variant, pairs.head);
  base = pair_.base.arm(in_base);
  add_windows(&base, pair_.head.arm(variant), pairs, true, request,
              item.head.method != Method::brief, result);
  result.head.reading = reading_of(pair_.head, pairs.head);
  result.base.reading = reading_of(pair_.base, pairs.base);
  result.change = pairs.ratio * pair_.base.workload().operations / pair_.head.workload().operations;
  if (!pair_.head.is_alone()) return;

  const auto excess = [](double first, const Slices& later) {
    const bool is_slow =
        first > plain_ratio * later.typical() && first > tuning::slow_first_call / 2;
    return is_slow ? rounded((first - later.typical()) * 1e9, 4) : 0;
  };
  const double of_head = excess(pair_.head.first_call(variant), pairs.head);
  const double of_base = excess(pair_.base.first_call(in_base), pairs.base);
  if (of_head + of_base == 0 && !item.head.counts.contains("first_call_ns")) return;
  result.head.reading->set_count("first_call_ns", of_head);
  result.base.reading->set_count("first_call_ns", of_base);
}

PairedSlices PointVisit::against_reference(Runner& runner, std::size_t variant, const Case& item,
                                           Result& result) {
  const Arm reference = runner.arm(0);
  const Arm other = runner.arm(variant);
  const std::size_t count =
      overhead_pairs_for(item, pair_seconds(reference, other, slice_seconds()));
  PairedSlices pairs = run_pairs(reference, other, count, slice_seconds(), random_);
  runner.pace_by(0, pairs.base);
  runner.pace_by(variant, pairs.head);
  if (reference.pace < tuning::shortest_steady_call) result.remark = note(NoteCode::tiny_call);
  return pairs;
}

Reading PointVisit::time_alone(Runner& runner, std::size_t variant, const Request& request,
                               bool by_means, Result& result) {
  const Case& item = *request.so_far;
  if (variant != 0) {
    PairedSlices pairs = against_reference(runner, variant, item, result);
    const Arm reference = runner.arm(0);
    add_windows(&reference, runner.arm(variant), pairs, false, request, by_means, result);
    reference_slices_.absorb(pairs.base);
    Reading reading = reading_of(runner, pairs.head);
    set_overhead(reading, pairs);
    return reading;
  }
  PairedSlices alone{.head = reference_slices_};
  if (alone.head.seconds.empty()) {
    const Arm reference = runner.arm(0);
    const double each = std::max(reference.pace, slice_seconds());
    for (std::size_t left = overhead_pairs_for(item, each); left != 0; --left)
      alone.head.run(reference.timer, iterations_for(reference.pace, slice_seconds()));
    runner.pace_by(0, alone.head);
  }
  if (item.info.alone || item.base) {
    add_windows(nullptr, runner.arm(0), alone, false, request, by_means, result);
  } else if (request.purpose == programs::Purpose::check) {
    result.window.emplace();  // Its variants' overheads include its slow calls.
  }
  return reading_of(runner, alone.head);
}

void PointVisit::add_windows(const Arm* base, const Arm& head, PairedSlices& pairs, bool two_builds,
                             const Request& request, bool by_means, Result& result) {
  const Windows windows{window_, base, head, two_builds, random_() % 2 == 0};
  if (by_means) windows.take_means(pairs);
  if (request.purpose != programs::Purpose::check) return;
  result.window = by_means ? programs::WindowFinding() : windows.check(pairs);
}

void PointVisit::add_overhead(Runner& runner, std::size_t variant, const Case& item,
                              Result& result) {
  const std::size_t its_variant = own(runner, variant);
  if (its_variant == 0) return;
  PairedSlices pairs = against_reference(runner, its_variant, item, result);
  if (item.head.method != Method::brief) {
    const Arm reference = runner.arm(0);
    Windows{window_, &reference, runner.arm(its_variant), false, random_() % 2 == 0}.take_means(
        pairs);
  }
  set_overhead((&runner == &pair_.base ? result.base : result.head).reading.value(), pairs);
}

/// Allocations come from the slices alone, since an amortised count depends on the number of calls.
Reading PointVisit::reading_of(const Runner& runner, const Slices& slices) const {
  const double operations = runner.workload().operations;
  Reading reading{.value = slices.mean.value_or(slices.typical()) * 1e9 / operations,
                  .workload = runner.workload()};
  if (!slices.host_seconds.empty())
    reading.host_time = statistics::median(slices.host_seconds) * 1e9 / operations;
  if (point_.gpu)
    reading.peak_bytes_per_second = runner.program()->catalog.device.peak_bytes_per_second;
  if (!pair_.counts_allocations) return reading;
  const suite::AllocationCount made = slices.own_allocations();
  const auto calls = static_cast<double>(slices.iterations);
  reading.counts = {{"allocations", static_cast<double>(made.calls) / calls / operations},
                    {"allocated_bytes", static_cast<double>(made.bytes) / calls / operations}};
  const auto [least, most] = slices.own_bytes_of_a_call();
  reading.ranges["allocated_bytes"] = {least / operations, most / operations};
  reading.counts_vary = made.calls % static_cast<std::uint64_t>(slices.iterations) != 0;
  reading.counts_are_exact = true;
  return reading;
}

/// A peak takes calls of its own. So only a case that allocates makes any, in its first launches,
/// and a slow one makes few. A launch reads the highest peak, and the least that was kept.
void PointVisit::add_details(Runner& runner, std::size_t variant, const Observation& so_far,
                             Reading& reading) const {
  const std::size_t its_variant = own(runner, variant);
  reading.described_counters = runner.counters(its_variant);
  if (is_threaded()) {
    reading.cores = CPU_COUNT(&os::all_cores());
    reading.uses_threads = runner.uses_threads(its_variant);
    add_once(pair_.shared.notes, note(NoteCode::all_cores, reading.cores));
  }
  if (!runner.program()->catalog.reports_peak || !pair_.counts_allocations) return;
  const bool tells_kept = runner.program()->catalog.reports_kept && !point_.gpu;
  reading.counts["peak_bytes"] = 0;
  if (reading.counts.at("allocations") == 0) {
    if (tells_kept) reading.set_count("kept_bytes", 0);
    return;
  }
  const double pace = runner.arm(its_variant).pace;
  const bool needs_few = pace > tuning::slow_peak_call && !so_far.memory_varies(memory_threshold);
  if (so_far.time_samples.size() >= (needs_few ? 2 : usual_launches)) return;
  const double calls =
      std::round(std::clamp(tuning::slow_peak_call / pace, 1.0, tuning::peak_calls));
  protocol::Peak all = runner.peak(its_variant);
  // One call that keeps memory may only have grown a vector.
  for (int made = 1; made < calls || (made == 1 && all.kept != 0); ++made) {
    const protocol::Peak next = runner.peak(its_variant);
    all = {std::max(all.bytes, next.bytes), std::min(all.kept, next.kept)};
  }
  reading.set_count("peak_bytes", static_cast<double>(all.bytes));
  if (tells_kept) reading.set_count("kept_bytes", static_cast<double>(all.kept));
}

}  // namespace tare::sampling
