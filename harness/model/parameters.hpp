// Other frameworks put a case's parameters into its name, as in `BM_sum<float>/8` or
// `wrapped/rank:5`. Here they become its axes, as a suite declares them.
#pragma once

#include "model/case.hpp"

namespace tare {

/// Sets the `family` and the `axes` of a case that `is_flat`, from its name alone. Parameters
/// without a name are called arg, arg2 and so on, and those of a template T, T2 and so on.
void read_parameters(CaseInfo& info);

/// Whether `read_parameters` made this name up.
bool is_unnamed_axis(const std::string& axis);

}  // namespace tare
