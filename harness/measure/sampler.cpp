#include "measure/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "results/run_file.hpp"

namespace tare::measure {
namespace {

constexpr double shortest_steady_call = 5e-9;
constexpr double longest_lead_in = 0.5e-3;  // Longer calls outgrow the core's own caches anyway.

/// Most go to the cases with tight limits, and to those that have stayed undecided.
std::size_t pairs_for(const Case& item, double pair_seconds) {
  const std::size_t boost = item.time_samples.size() < usual_launches ? 1 : 2;
  const double allowance = (item.starred ? 24e-3 : 4e-3) * static_cast<double>(boost);
  const auto affordable = static_cast<std::size_t>(allowance / pair_seconds / 2) * 2;
  return std::clamp<std::size_t>(affordable, item.starred ? 4 : 2, 24 * boost);
}

/// Two processes differ by where their memory lies, which more pairs in one launch cannot average
/// out. So a comparison takes fewer pairs than a run, and more launches.
std::size_t change_pairs_for(const Case& item, double pair_seconds) {
  const std::size_t boost = item.time_samples.size() < usual_launches ? 1 : 2;
  const auto affordable =
      static_cast<std::size_t>(32e-3 * static_cast<double>(boost) / pair_seconds / 2) * 2;
  return std::clamp<std::size_t>(affordable, 2, 12 * boost);
}

/// Not one that lacks an interval, or that seems to have moved.
bool can_wait(const Case& item) {
  return item.change_samples.size() >= usual_launches &&
         std::abs(std::log(statistics::median(item.change_samples))) < 0.05;
}

double pair_seconds(const PairedSide& a, const PairedSide& b, double slice_seconds) {
  return std::max(a.pace, slice_seconds) + std::max(b.pace, slice_seconds);
}

}  // namespace

Sampler::Sampler(Plan plan, const Builds& builds, Rule rule, std::uint64_t seed)
    : plan_(std::move(plan)),
      rule_(std::move(rule)),
      random_(seed),
      peak_(builds.device_peak_bytes_per_second),
      lead_in_(builds.both_lead_in),
      head_(builds.head, false, at_work_),
      base_(builds.base, true, at_work_),
      needs_(plan_.cases.size(), Need::nothing),
      accounts_(plan_.cases.size()) {
  choose_cases();
}

void Sampler::launch(const std::function<bool()>& proceed) {
  std::vector<std::size_t> order(plan_.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random_);
  std::erase_if(order, [&](std::size_t point) { return !is_wanted(plan_.points[point]); });

  for (auto next = order.begin(); next != order.end() && proceed();) {
    std::vector<std::size_t> families;
    std::vector<std::size_t> twins;
    for (auto later = next; later != order.end(); ++later) {
      const PlannedPoint& point = plan_.points[*later];
      families.push_back(point.family);
      if (!point.twin.variants.empty()) twins.push_back(point.twin.family);
    }
    head_.relaunch(families);
    base_.relaunch(twins);
    try {
      for (; next != order.end() && proceed(); ++next) {
        if (is_wanted(plan_.points[*next])) sample(*next, proceed);
      }
    } catch (const Refusal& refusal) {
      // What went wrong may have damaged the process, so the other cases get a new one.
      const PlannedPoint& point = plan_.points[*next];
      at_work_->in_base ? blame_base(point, refusal) : blame(point, refusal);
    }
  }
  head_.relaunch();
  base_.relaunch();
  ++launches_;
  choose_cases();
}

void Sampler::choose_cases() {
  undecided_ = 0;
  double least_spent = std::numeric_limits<double>::infinity();
  for (const PlannedPoint& point : plan_.points) {
    for (const auto& [variant, index] : point.cases) {
      const Case& item = plan_.cases[index];
      Account& account = accounts_[index];
      const bool open = item.outcome == Outcome::measured &&
                        account.launches < (item.base ? most_paired_launches : most_launches);
      if (account.need != Need::nothing) {
        account.need = !open                       ? Need::nothing
                       : item.time_samples.empty() ? Need::overhead
                                                   : rule_(item);
      }
      needs_[index] = account.need;
      if (account.need == Need::nothing) continue;
      ++undecided_;
      least_spent = std::min(least_spent, account.seconds);
    }
  }
  // Slow cases wait for the quick ones to have had as much time, so that the most get decided.
  for (std::size_t index = 0; index != needs_.size(); ++index) {
    if (needs_[index] != Need::nothing && accounts_[index].seconds > 3 * least_spent &&
        can_wait(plan_.cases[index])) {
      needs_[index] = Need::nothing;
    }
  }
}

bool Sampler::is_wanted(const PlannedPoint& point) const {
  return std::any_of(point.cases.begin(), point.cases.end(),
                     [&](const auto& entry) { return needs_[entry.second] != Need::nothing; });
}

void Sampler::give_up(const Note& why) {
  head_.relaunch();
  base_.relaunch();
  for (Case& item : plan_.cases) {
    if (item.outcome == Outcome::measured && !item.kernel && item.time_samples.empty()) {
      item.outcome = Outcome::skipped;
      item.notes.push_back(why);
    }
  }
}

void Sampler::sample(std::size_t point, const std::function<bool()>& proceed) {
  const PlannedPoint& planned = plan_.points[point];
  Visit visit{point, planned, plan_.foreign ? 0 : planned.gpu ? 2e-3 : lead_in_ ? 50e-6 : 100e-6};
  const auto open_head = [&] {
    visit.workload = head_.open(point, planned.family, planned.coordinates, visit.slice_seconds);
  };
  // Whichever fixture is built first gets other memory, so each side is first half the time.
  const bool paired =
      std::any_of(planned.cases.begin(), planned.cases.end(), [&](const auto& entry) {
        return needs_[entry.second] != Need::nothing && plan_.cases[entry.second].base;
      });
  const bool head_first = !paired || random_() % 2 == 0;
  if (head_first) open_head();
  if (paired) {
    visit.base_workload =
        base_.open(point, planned.twin.family, planned.coordinates, visit.slice_seconds);
  }
  if (!head_first) open_head();

  // The reference comes last, since the slices that its variants took serve it too.
  std::vector<std::pair<std::size_t, std::size_t>> turns(planned.cases.begin(),
                                                         planned.cases.end());
  if (turns.front().first == 0) std::rotate(turns.begin(), turns.begin() + 1, turns.end());
  for (const auto& [variant, index] : turns) {
    if (needs_[index] == Need::nothing || (variant != 0 && !proceed())) continue;
    Case& item = plan_.cases[index];
    item.base ? sample_change(visit, variant, item, needs_[index])
              : sample_alone(visit, variant, item);
    needs_[index] = Need::nothing;
    ++accounts_[index].launches;
  }
  head_.close();
  base_.close();
}

PairedSlices Sampler::against_reference(Seat& seat, const Visit& visit, std::size_t variant,
                                        Case& item) {
  const PairedSide reference = seat.side(0);
  const PairedSide other = seat.side(variant);
  const double seconds = pair_seconds(reference, other, visit.slice_seconds);
  const std::size_t count = !item.base ? pairs_for(item, seconds)
                            : item.starred
                                ? std::min<std::size_t>(change_pairs_for(item, 2 * seconds), 12)
                                : 2;
  PairedSlices pairs = run_pairs(reference, other, count, visit.slice_seconds, random_);
  seat.pace_by(0, pairs.base);
  seat.pace_by(variant, pairs.head);
  if (reference.pace < shortest_steady_call && !item.has_note("tiny-call")) {
    item.notes.push_back({"tiny-call",
                          "a call of its reference takes under 5 ns, too short for "
                          "a steady ratio; batch several operations"});
  }
  return pairs;
}

void Sampler::sample_alone(Visit& visit, std::size_t variant, Case& item) {
  if (variant != 0) {
    const PairedSlices pairs = against_reference(head_, visit, variant, item);
    item.overhead_samples.push_back(results::rounded(pairs.ratio, 5));
    visit.reference_slices.absorb(pairs.base);
    return record(item, pairs.head, visit.workload, visit.point.gpu);
  }
  if (visit.reference_slices.seconds.empty()) {
    const PairedSide reference = head_.side(0);
    auto left = plan_.foreign ? 1 : pairs_for(item, std::max(reference.pace, visit.slice_seconds));
    for (; left != 0; --left) {
      visit.reference_slices.run(reference.side,
                                 iterations_for(reference.pace, visit.slice_seconds));
    }
  }
  record(item, visit.reference_slices, visit.workload, visit.point.gpu);
}

void Sampler::sample_change(Visit& visit, std::size_t variant, Case& item, Need need) {
  const std::size_t twin = visit.point.twin.variants.at(variant);
  PairedSide base = base_.side(twin);
  PairedSide head = head_.side(variant);
  // The other process has just had the core and its caches. Refilling them takes the same time on
  // both sides, which dilutes a change: 5% more work read as 3% in a case bound by the cache.
  if (lead_in_ && !visit.point.gpu && std::max(base.pace, head.pace) < longest_lead_in) {
    base = base_.side(twin, Start::warm);
    head = head_.side(variant, Start::warm);
  }
  const double seconds = pair_seconds(base, head, visit.slice_seconds);
  // Where each slice is a process of its own, each pair is independent and so a sample.
  const std::size_t count = plan_.foreign ? 1 : change_pairs_for(item, seconds);
  const PairedSlices pairs = run_in_turns(base, head, count, visit.slice_seconds, random_);
  accounts_[visit.point.cases.at(variant)].seconds += static_cast<double>(count) * seconds;
  base_.pace_by(twin, pairs.base);
  head_.pace_by(variant, pairs.head);

  if (variant != 0 && need >= Need::overhead) {
    item.overhead_samples.push_back(
        results::rounded(against_reference(head_, visit, variant, item).ratio, 5));
  }
  if (twin != 0 && need >= Need::base_overhead) {
    const double ratio = against_reference(base_, visit, twin, item).ratio;
    item.base->overhead_samples.push_back(results::rounded(ratio, 5));
  }
  const double per_operation = visit.base_workload.operations / visit.workload.operations;
  item.change_samples.push_back(results::rounded(pairs.ratio * per_operation, 5));
  record(item, pairs.head, visit.workload, visit.point.gpu);
  record(*item.base, pairs.base, visit.base_workload, visit.point.gpu);
}

void Sampler::record(Measurements& into, const Slices& slices, const protocol::Workload& workload,
                     bool on_gpu) const {
  const double nanoseconds = statistics::median(slices.seconds) * 1e9 / workload.operations;
  into.time_samples.push_back(results::rounded(nanoseconds, 5));
  if (plan_.foreign) return;

  const auto calls = static_cast<std::uint64_t>(slices.iterations);
  const auto per_operation = [&](std::uint64_t total) {
    return static_cast<double>(total) / static_cast<double>(calls) / workload.operations;
  };
  const Allocations now{per_operation(slices.allocations.calls),
                        per_operation(slices.allocations.bytes),
                        slices.allocations.calls % calls == 0};
  Allocations& all = into.allocations ? *into.allocations : into.allocations.emplace(now);
  const auto launches = static_cast<double>(into.time_samples.size());
  all.steady = all.steady && now.steady && now.count == all.count;
  all.count += (now.count - all.count) / launches;
  all.bytes += (now.bytes - all.bytes) / launches;

  if (workload.bytes > 0) {
    const double rate =
        workload.bytes / workload.operations / statistics::median(into.time_samples);
    into.bandwidth = {results::rounded(rate, 4), std::nullopt};
    if (on_gpu && peak_ > 0)
      into.bandwidth->share_of_peak = results::rounded(rate * 1e9 / peak_, 3);
  }
}

/// A variant answers for itself. The fixture and the reference take the whole point with them.
void Sampler::blame(const PlannedPoint& point, const Refusal& refusal) {
  const std::optional<std::size_t> running = at_work_->variant;
  for (const auto& [variant, index] : point.cases) {
    Case& item = plan_.cases[index];
    if (item.outcome != Outcome::measured || (running > 0U && running != variant)) continue;
    const std::string culprit = !running             ? "its fixture: "
                                : running != variant ? "its reference: "
                                                     : "";
    item.outcome = refusal.outcome;
    item.notes = {{refusal.code, (item.base ? "head: " : "") + culprit + refusal.what()}};
    needs_[index] = Need::nothing;
    if (item.base && refusal.outcome == Outcome::skipped && !runs_in_base(point, variant))
      item.base.reset();
  }
}

/// Whether something was lost, where the head skips a case.
bool Sampler::runs_in_base(const PlannedPoint& point, std::size_t variant) {
  try {
    base_.open(static_cast<std::size_t>(&point - plan_.points.data()), point.twin.family,
               point.coordinates, 0);
    base_.side(point.twin.variants.at(variant)).side(1);
    return true;
  } catch (const Refusal&) {
    base_.relaunch();
    return false;
  }
}

/// A base that crashes or hangs fails the case. One that reports an error, or skips it, only leaves
/// nothing to compare with: the head may be the mend.
void Sampler::blame_base(const PlannedPoint& point, const Refusal& refusal) {
  const std::optional<std::size_t> running = at_work_->variant;
  const bool orderly =
      refusal.code == std::string_view("error") || refusal.outcome == Outcome::skipped;
  for (const auto& [variant, twin] : point.twin.variants) {
    const std::size_t index = point.cases.at(variant);
    Case& item = plan_.cases[index];
    if (item.outcome != Outcome::measured || !item.base || (running > 0U && running != twin))
      continue;
    if (orderly) {
      static_cast<Measurements&>(item) = {};
      item.base.reset();
      item.change_samples.clear();
      item.notes = {{"not-compared", std::string("not compared; in the base: ") + refusal.what()}};
      needs_[index] = Need::overhead;
    } else {
      item.outcome = Outcome::failed;
      item.notes = {{refusal.code, std::string("base: ") + refusal.what()}};
      needs_[index] = Need::nothing;
    }
  }
}

}  // namespace tare::measure
