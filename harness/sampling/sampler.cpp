// Which cases each launch serves.
#include "sampling/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tare::measure {
namespace {

/// Not one that lacks an interval, or that seems to have moved.
bool can_wait(const Case& item) {
  return item.change_samples.size() >= usual_launches &&
         std::abs(std::log(statistics::median(item.change_samples))) < 0.05;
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

}  // namespace tare::measure
