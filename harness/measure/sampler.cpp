#include "measure/sampler.hpp"

#include <algorithm>
#include <numeric>

#include "results/run_file.hpp"

namespace tare::measure {
namespace {

constexpr double shortest_steady_call = 5e-9;

double slice_seconds(const PlannedPoint& point) { return point.gpu ? 2e-3 : 100e-6; }

/// Most go to the cases with tight limits, and to those that have stayed undecided.
std::size_t pairs_for(const Case& item, double pair_seconds) {
  const std::size_t boost = item.time_samples.size() < 8 ? 1 : 2;
  const double allowance = (item.starred ? 24e-3 : 4e-3) * static_cast<double>(boost);
  const auto affordable = static_cast<std::size_t>(allowance / pair_seconds / 2) * 2;
  return std::clamp<std::size_t>(affordable, item.starred ? 4 : 2, 24 * boost);
}

}  // namespace

Sampler::Sampler(Plan plan, Launcher launcher, Decided decided, std::uint64_t seed,
                 double device_peak_bytes_per_second)
    : plan_(std::move(plan)),
      launcher_(std::move(launcher)),
      decided_(std::move(decided)),
      random_(seed),
      peak_(device_peak_bytes_per_second),
      wanted_(plan_.cases.size(), false) {
  choose_cases();
}

void Sampler::launch(const std::function<bool()>& proceed) {
  std::vector<std::size_t> order(plan_.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random_);
  for (const std::size_t point : order) visit(point, proceed);
  session_.reset();
  ++launches_;
  choose_cases();
}

void Sampler::choose_cases() {
  for (const PlannedPoint& point : plan_.points) {
    for (const auto& [variant, index] : point.cases) {
      const Case& item = plan_.cases[index];
      wanted_[index] = item.outcome == Outcome::measured &&
                       item.time_samples.size() < most_launches &&
                       (item.time_samples.empty() || !decided_(item));
    }
  }
  undecided_ = static_cast<std::size_t>(std::count(wanted_.begin(), wanted_.end(), true));
}

void Sampler::give_up(const Note& why) {
  session_.reset();
  for (Case& item : plan_.cases) {
    if (item.outcome == Outcome::measured && !item.kernel && item.time_samples.empty()) {
      item.outcome = Outcome::skipped;
      item.notes.push_back(why);
    }
  }
}

void Sampler::visit(std::size_t point, const std::function<bool()>& proceed) {
  const auto& cases = plan_.points[point].cases;
  const auto is_wanted = [&](const auto& entry) -> bool { return wanted_[entry.second]; };
  while (std::any_of(cases.begin(), cases.end(), is_wanted) && proceed()) {
    try {
      sample(point, proceed);
    } catch (const Refusal& refusal) {
      // What went wrong may have damaged the process, so the other cases get a new one.
      session_.reset();
      blame(plan_.points[point], refusal);
    }
  }
}

void Sampler::sample(std::size_t point, const std::function<bool()>& proceed) {
  const PlannedPoint& planned = plan_.points[point];
  const double slice = slice_seconds(planned);
  running_.reset();
  if (!session_) session_ = launcher_();
  const protocol::Workload workload = session_->open(planned.family, planned.coordinates);
  const PairedSide reference = side(point, 0);

  Slices reference_slices;
  for (const auto& [variant, index] : planned.cases) {
    if (variant == 0 || !wanted_[index] || !proceed()) continue;
    Case& item = plan_.cases[index];
    const PairedSide head = side(point, variant);
    const double pair_seconds = std::max(reference.pace, slice) + std::max(head.pace, slice);
    const PairedSlices pairs =
        run_pairs(reference, head, pairs_for(item, pair_seconds), slice, random_);
    item.overhead_samples.push_back(results::rounded(pairs.ratio, 5));
    record(item, pairs.head, workload);
    if (reference.pace < shortest_steady_call && !item.has_note("tiny-call")) {
      item.notes.push_back({"tiny-call",
                            "a call of its reference takes under 5 ns, too short for "
                            "a steady ratio; batch several operations"});
    }
    // Slices of unequal length bias a ratio by their cold starts. Pacing both sides anew from the
    // same moments keeps one bad calibration from doing that to every launch of the run.
    paces_[{point, 0}] = statistics::median(pairs.base.paces);
    paces_[{point, variant}] = statistics::median(pairs.head.paces);
    reference_slices.absorb(pairs.base);
    wanted_[index] = false;
  }

  if (const auto own = planned.cases.find(0); own != planned.cases.end() && wanted_[own->second]) {
    Case& item = plan_.cases[own->second];
    if (reference_slices.seconds.empty()) {
      for (auto left = pairs_for(item, std::max(reference.pace, slice)); left != 0; --left) {
        reference_slices.run(reference.side, iterations_for(reference.pace, slice));
      }
    }
    record(item, reference_slices, workload);
    wanted_[own->second] = false;
  }
  running_.reset();
  session_->close();
}

/// Checks the variant's output, so that nothing unchecked is ever timed.
PairedSide Sampler::side(std::size_t point, std::size_t variant) {
  running_ = variant;
  session_->check(variant);
  const Side run = [this, variant](std::int64_t iterations) {
    running_ = variant;
    return session_->slice(variant, iterations);
  };
  double& pace = paces_[{point, variant}];
  if (pace == 0) pace = calibrate(run, slice_seconds(plan_.points[point]));
  return {run, pace};
}

void Sampler::record(Case& item, const Slices& slices, const protocol::Workload& workload) const {
  const double nanoseconds = statistics::median(slices.seconds) * 1e9 / workload.operations;
  item.time_samples.push_back(results::rounded(nanoseconds, 5));

  const auto calls = static_cast<std::uint64_t>(slices.iterations);
  const auto per_operation = [&](std::uint64_t total) {
    return static_cast<double>(total) / static_cast<double>(calls) / workload.operations;
  };
  const Allocations now{per_operation(slices.allocations.calls),
                        per_operation(slices.allocations.bytes),
                        slices.allocations.calls % calls == 0};
  Allocations& all = item.allocations ? *item.allocations : item.allocations.emplace(now);
  const auto launches = static_cast<double>(item.time_samples.size());
  all.steady = all.steady && now.steady && now.count == all.count;
  all.count += (now.count - all.count) / launches;
  all.bytes += (now.bytes - all.bytes) / launches;

  if (workload.bytes > 0) {
    const double rate =
        workload.bytes / workload.operations / statistics::median(item.time_samples);
    item.bandwidth = {results::rounded(rate, 4), std::nullopt};
    if (!item.machine.gpu.empty() && peak_ > 0) {
      item.bandwidth->share_of_peak = results::rounded(rate * 1e9 / peak_, 3);
    }
  }
}

/// A variant answers for itself. The fixture and the reference take the whole point with them.
void Sampler::blame(const PlannedPoint& point, const Refusal& refusal) {
  for (const auto& [variant, index] : point.cases) {
    Case& item = plan_.cases[index];
    if (item.outcome != Outcome::measured || (running_ > 0U && running_ != variant)) continue;
    const std::string culprit = !running_             ? "its fixture: "
                                : running_ != variant ? "its reference: "
                                                      : "";
    item.outcome = refusal.outcome;
    item.notes = {{refusal.code, culprit + refusal.what()}};
    wanted_[index] = false;
  }
}

}  // namespace tare::measure
