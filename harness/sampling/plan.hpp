// The plan for one suite: its selected cases, grouped into the points at which they are measured,
// and in a comparison, where the base has each of them.
#pragma once

#include <set>

#include "model/selection.hpp"
#include "programs/program.hpp"

namespace tare::sampling {

/// The GPU model in the class of a GPU case on a machine that has none.
inline constexpr const char* no_gpu = "none";

/// The selected cases that work on the same data: the variants of a family at one point of its
/// axes.
struct PlannedPoint {
  std::size_t family = 0;
  Coordinates coordinates;
  bool gpu = false;
  std::map<std::size_t, std::size_t> cases =
      {};  ///< From a variant's number to its place in the plan.
  std::size_t base_family = 0;
  Coordinates base_coordinates = {};  ///< They differ if an axis or a value was renamed.
  std::map<std::size_t, std::size_t> base_variants = {};  ///< From the head's number to the base's.
  /// In the head and in the base: the family that a rule names as the reference of its one case.
  std::array<std::optional<std::size_t>, 2> references = {};
};

struct Plan {
  std::shared_ptr<programs::Program> program;
  std::vector<Case> cases = {};
  std::vector<PlannedPoint> points = {};
  bool any_selected = false;        ///< Perhaps only for another shard.
  std::string lost_reference = {};  ///< Says so if a rule names one that the program lacks.

  /// By a case's place: the name of a file that both of its sides write and read.
  std::map<std::size_t, std::string> shared_files = {};

  // All that the suite declares, selected or not.
  std::set<std::string> names = {};
  std::set<std::pair<std::string, std::string>> variants = {};  ///< With their families.
  std::set<MachineClass> machines = {};

  /// By the name of each planned case: its point, and its variant's number.
  std::map<std::string_view, std::pair<const PlannedPoint*, std::size_t>> places() const;

  /// Whether some selection could measure this case again.
  bool offers(const CaseInfo& stored) const;

  /// What shards keep together. With flat names, that is what comes before the first
  /// slash.
  std::string family_to_deal(const std::string& family) const {
    return program->framework->flat_names ? family.substr(0, family.find('/')) : family;
  }

  /// Drops every other case. Returns false if that leaves none.
  bool keep_only(const std::function<bool(const std::string& name)>& is_kept);

  /// Gives a `base` to each case that the base's plan has too, in the same version.
  void pair_with(const Plan& base);
};

/// Lists the selected cases. Kernels come with their counts, and cases without their GPU skipped.
Plan make_plan(const std::shared_ptr<programs::Program>& program, const Selection& selection);

/// Without warnings, debug information and paths, which change no generated code.
std::string code_generation_flags(const std::string& flags);

}  // namespace tare::sampling
