// What a comparison does to a plan.
#include "sampling/plan.hpp"

namespace tare::sampling {

bool Plan::keep_only(const std::function<bool(const std::string&)>& is_kept) {
  std::map<std::size_t, std::size_t> new_places;
  std::vector<Case> all = std::exchange(cases, {});
  for (std::size_t index = 0; index != all.size(); ++index) {
    if (!is_kept(all[index].info.name)) continue;
    new_places[index] = cases.size();
    cases.push_back(std::move(all[index]));
  }
  for (PlannedPoint& point : points) {
    std::erase_if(point.cases, [&](auto& entry) { return !new_places.contains(entry.second); });
    for (auto& [variant, index] : point.cases) index = new_places[index];
    std::erase_if(point.base_variants,
                  [&](auto& pair) { return !point.cases.contains(pair.first); });
  }
  std::erase_if(points, [](const PlannedPoint& point) { return point.cases.empty(); });
  return !cases.empty();
}

std::map<std::string_view, std::pair<const PlannedPoint*, std::size_t>> Plan::places() const {
  decltype(places()) found;
  for (const PlannedPoint& point : points) {
    for (const auto& [variant, index] : point.cases)
      found[cases[index].info.name] = {&point, variant};
  }
  return found;
}

void Plan::pair_with(const Plan& base) {
  std::map<std::string_view, const Case*> known;
  for (const Case& item : base.cases) {
    if (item.head.measured()) known[item.info.name] = &item;
  }
  for (Case& item : cases) {
    if (known.contains(item.info.name)) set_base(item, *known[item.info.name]);
  }

  const auto places = base.places();
  for (PlannedPoint& point : points) {
    const PlannedPoint* partner = nullptr;
    for (const auto& [variant, index] : point.cases) {
      Case& item = cases[index];
      const auto place = places.find(item.info.name);
      if (item.base && place != places.end() &&
          (partner == nullptr || partner == place->second.first)) {
        std::tie(partner, point.base_variants[variant]) = place->second;
        point.base_family = partner->family;
        point.references[1] = partner->references[0];
        point.base_coordinates = partner->coordinates;
      } else {
        item.base.reset();
      }
    }
  }
}

}  // namespace tare::sampling
