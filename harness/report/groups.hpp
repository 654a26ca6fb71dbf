// Folds many cases into one finding, such as "view/pointer, rank 5 and up".
#pragma once

#include "model/case.hpp"

namespace tare::report {

/// Cases of one variant of one family that have one verdict.
struct Group {
  std::vector<const Case*> cases;
  std::string where;              ///< Such as "rank 5 and up". Empty if it holds everywhere.
  std::vector<Group> parts = {};  ///< If it joins several that have one cause.
};

/// Whether a reader should hear of the case, whatever its verdict.
bool is_singled_out(const Case& item);

/// Folds cases along their axes, keeping their order. `where` never claims a case outside its
/// group: a set that is no product of axis values is split until its parts are.
std::vector<Group> group_along_axes(const std::vector<Case>& cases);

/// Joins the groups of regressions, or of gains, whose cases all have their cause in one function.
std::vector<Group> join_by_cause(const std::vector<Group>& groups);

/// One group for each family, whatever its cases' verdicts.
std::vector<Group> group_by_family(const std::vector<Case>& cases);

}  // namespace tare::report
