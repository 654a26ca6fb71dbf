// Which cases each launch serves.
#include "sampling/sampler.hpp"

#include <cmath>
#include <numeric>

namespace tare::sampling {
namespace {

/// Not one that lacks an interval, or that seems to have moved.
bool can_wait(const Case& item) {
  return item.change_samples.size() >= usual_launches &&
         std::abs(std::log(statistics::median(item.change_samples))) < 0.05;
}

}  // namespace

Sampler::Sampler(Plan plan, programs::Program* base, StoppingRule rule, std::uint64_t seed)
    : plan_(std::move(plan)),
      rule_(std::move(rule)),
      random_(seed),
      lead_in_(base != nullptr && base->catalog.lead_in && plan_.program->catalog.lead_in),
      head_(plan_.program.get(), false, activity_),
      base_(base, true, activity_),
      needs_(plan_.cases.size(), Contrasts::none),
      efforts_(plan_.cases.size()) {
  choose_cases();
}

void Sampler::launch(const std::function<bool()>& proceed) {
  std::vector<std::size_t> order(plan_.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random_);
  std::erase_if(order, [&](std::size_t point) { return !is_wanted(plan_.points[point]); });

  for (auto next = order.begin(); next != order.end() && proceed();) {
    std::vector<std::size_t> families;
    std::vector<std::size_t> base_families;
    for (auto later = next; later != order.end(); ++later) {
      const PlannedPoint& point = plan_.points[*later];
      families.push_back(point.family);
      if (!point.base_variants.empty()) base_families.push_back(point.base_family);
    }
    head_.relaunch(families);
    base_.relaunch(base_families);
    try {
      for (; next != order.end() && proceed(); ++next) {
        if (is_wanted(plan_.points[*next])) sample(*next, proceed);
      }
    } catch (const programs::Refusal& refusal) {
      // What went wrong may have damaged the process, so the other cases get a new one.
      const PlannedPoint& point = plan_.points[*next];
      activity_->in_base ? blame_base(point, refusal) : blame(point, refusal);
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
      Effort& effort = efforts_[index];
      const bool open = item.head.measured() &&
                        effort.launches < (item.base ? most_paired_launches : most_launches);
      if (effort.need != Contrasts::none) {
        effort.need = !open                            ? Contrasts::none
                      : item.head.time_samples.empty() ? Contrasts::overhead
                                                       : rule_(item);
      }
      needs_[index] = effort.need;
      if (effort.need == Contrasts::none) continue;
      ++undecided_;
      least_spent = std::min(least_spent, effort.seconds);
    }
  }
  // Slow cases wait for the quick ones to have had as much time, so that the most get decided.
  for (std::size_t index = 0; index != needs_.size(); ++index) {
    if (needs_[index] != Contrasts::none && efforts_[index].seconds > 3 * least_spent &&
        can_wait(plan_.cases[index])) {
      needs_[index] = Contrasts::none;
    }
  }
}

bool Sampler::is_wanted(const PlannedPoint& point) const {
  return std::ranges::any_of(
      point.cases, [&](const auto& entry) { return needs_[entry.second] != Contrasts::none; });
}

void Sampler::finish(const Note& why) {
  head_.relaunch();
  base_.relaunch();
  for (Case& item : plan_.cases) {
    if (!item.head.measured() || item.info.kernel) continue;
    item.head.summarise();
    if (item.base) item.base->summarise();
    if (!item.head.time_samples.empty()) continue;
    item.head.outcome = Outcome::skipped;
    item.head.notes.push_back(why);
  }
}

}  // namespace tare::sampling
