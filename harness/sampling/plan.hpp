#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sampling/selection.hpp"

namespace tare::measure {

/// The GPU model in the class of a GPU case on a machine that has none.
inline constexpr const char* no_gpu = "none";

/// Where the base of a comparison has the cases of a point.
struct Twin {
  std::size_t family = 0;
  std::map<std::size_t, std::size_t> variants;  ///< From the head's number to the base's.
};

/// The selected cases that share one fixture.
struct PlannedPoint {
  std::size_t family = 0;
  Coordinates coordinates;
  bool gpu = false;
  std::map<std::size_t, std::size_t> cases;  ///< From a variant's number to its place in the plan.
  Twin twin = {};
};

struct Plan {
  std::string suite;
  std::vector<Case> cases;
  std::vector<PlannedPoint> points;
  bool foreign = false;       ///< A Google Benchmark executable: each slice is a launch.
  bool any_selected = false;  ///< Perhaps only for another shard.

  // All that the suite declares, selected or not.
  std::set<std::string> names;
  std::set<std::pair<std::string, std::string>> variants;  ///< With their families.
  std::set<Machine> machines;

  /// Whether some selection could measure this case again.
  bool offers(const Case& stored) const;
};

/// Lists the selected cases. Kernel records come measured, and cases without their device skipped.
Plan make_plan(const std::string& suite, const protocol::Catalog& catalog, const std::string& cpu,
               const Selection& selection);

/// Without warnings, debug information and paths, which change no generated code.
std::string code_generation_flags(const std::string& flags);

/// Drops every other case. Returns false if that leaves none.
bool keep_only(Plan& plan, const std::string& name);

/// Gives each of the head's cases that the base has too, in the same version, its twin and a
/// `base`.
void pair_up(Plan& head, const Plan& base);

}  // namespace tare::measure
