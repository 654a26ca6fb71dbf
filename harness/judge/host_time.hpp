// A GPU case has two times: the device's, and what the host takes to queue the work. This file
// presents the second in the forms that the rules for changes and for budgets already judge.
#pragma once

#include "model/case.hpp"

namespace tare::judge {

/// The nanoseconds of each call on the host that never count as a difference. The CUDA driver's own
/// time for a launch varies by that much between processes, and between a memset and a kernel.
inline constexpr double host_slack = 2000;

/// A case and its base, with their times on the host in place of the device's.
struct OnHost {
  Case item;
  Observation base;
  double slack = 0;  ///< `host_slack`, as a share of the base's time.
};

/// Nothing unless both have such times.
std::optional<OnHost> on_host(const Case& item, const Observation& base);

/// The overheads that a budget limits, one for each launch. Where the host takes longer for a
/// variant than for its reference, that is the ratio of both times together, if this is higher.
std::vector<double> budgeted_overheads(const Observation& seen);

}  // namespace tare::judge
