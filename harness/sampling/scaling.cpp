#include "sampling/scaling.hpp"

namespace tare::sampling {
namespace {

/// The axis of sizes with the most values, or else such an axis of fixed numbers.
std::string size_axis_of(const protocol::FamilyEntry& family) {
  std::string name;
  std::pair<bool, std::size_t> best = {false, 0};
  for (const suite::Axis& axis : family.axes) {
    if (axis.counts_threads || axis.values.empty() ||
        !std::holds_alternative<std::int64_t>(axis.values[0]))
      continue;
    const std::pair fit = {axis.largest > 0, axis.values.size()};
    if (fit > best) std::tie(best, name) = std::pair(fit, axis.name);
  }
  return name;
}

void set_speed_up(Observation& seen, const Observation& with_one) {
  if (seen.measured() && with_one.measured() && seen.time && with_one.time)
    seen.speed_up = rounded(with_one.time->value / seen.time->value, 4);
}

}  // namespace

void add_scaling(Plan& plan) {
  std::map<std::string_view, const Case*> by_name;
  for (const Case& item : plan.cases) by_name[item.info.name] = &item;
  for (const PlannedPoint& point : plan.points) {
    const protocol::FamilyEntry& family = plan.program->catalog.families[point.family];
    Coordinates one_thread = point.coordinates;
    for (std::size_t k = 0; k != family.axes.size(); ++k) {
      if (family.axes[k].counts_threads) one_thread[k].second = 1;
    }
    for (const auto& [variant, index] : point.cases) {
      Case& item = plan.cases[index];
      if (item.head.bandwidth || item.head.gigaflops) item.info.size_axis = size_axis_of(family);
      const auto one = by_name.find(suite::case_name(family.name, one_thread, item.info.variant));
      if (one_thread == point.coordinates || one == by_name.end()) continue;
      set_speed_up(item.head, one->second->head);
      if (item.base && one->second->base) set_speed_up(*item.base, *one->second->base);
    }
  }
}

}  // namespace tare::sampling
