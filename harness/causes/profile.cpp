#include "causes/profile.hpp"

#include <algorithm>

namespace tare::causes {

Place place_of(const Stack& steps, const std::filesystem::path& root) {
  Place place;
  for (const Step* step : steps) place.push_back(step->frame);
  name_files_from(root, place);
  return place;
}

Stack Spot::to_blame() const {
  Stack steps = stack;
  if (is_in_allocator()) steps.erase(steps.begin());
  Owner best = Owner::shipped_case;
  for (const Step* step : steps) best = std::min(best, step->owner);
  std::erase_if(steps, [&](const Step* step) { return step->owner != best; });
  return steps;
}

}  // namespace tare::causes
