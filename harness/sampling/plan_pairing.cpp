// What a comparison does to a plan.
#include "sampling/plan.hpp"

namespace tare::measure {

bool keep_only(Plan& plan, const std::string& name) {
  for (PlannedPoint point : plan.points) {
    std::erase_if(point.cases,
                  [&](const auto& entry) { return plan.cases[entry.second].name != name; });
    if (point.cases.empty()) continue;
    auto& [variant, index] = *point.cases.begin();
    std::erase_if(point.twin.variants,
                  [kept = variant](const auto& entry) { return entry.first != kept; });
    plan.cases = {plan.cases[std::exchange(index, 0)]};
    plan.points = {point};
    return true;
  }
  std::erase_if(plan.cases, [&](const Case& item) { return item.name != name; });
  plan.points.clear();
  return !plan.cases.empty();
}

void pair_up(Plan& head, const Plan& base) {
  std::map<std::string_view, const Case*> known;
  for (const Case& item : base.cases) known[item.name] = &item;
  for (Case& item : head.cases) {
    const auto found = known.find(item.name);
    if (found == known.end() || found->second->outcome != Outcome::measured) continue;
    if (found->second->version == item.version) {
      item.base = static_cast<const Measurements&>(*found->second);
    } else {
      item.notes.push_back(not_compared(item, *found->second));
    }
  }

  std::map<std::string_view, std::pair<std::size_t, std::size_t>> places;
  for (const PlannedPoint& point : base.points) {
    for (const auto& [variant, index] : point.cases) {
      places[base.cases[index].name] = {point.family, variant};
    }
  }
  for (PlannedPoint& point : head.points) {
    for (const auto& [variant, index] : point.cases) {
      Case& item = head.cases[index];
      const auto place = places.find(item.name);
      if (item.base && place != places.end() &&
          (point.twin.variants.empty() || point.twin.family == place->second.first)) {
        point.twin.family = place->second.first;
        point.twin.variants[variant] = place->second.second;
      } else {
        item.base.reset();
      }
    }
  }
}

}  // namespace tare::measure
