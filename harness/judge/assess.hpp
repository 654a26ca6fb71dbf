// The verdict on one case. `assess` is the only place where one is reached, whether the case is
// held against a baseline, a paired build or a stored result. It reads no file and no clock.
#pragma once

#include "judge/evidence.hpp"
#include "sampling/sampler.hpp"

namespace tare::judge {

Assessment assess(const Case& item, const Policy& policy, Look look = Look::last);

/// Stores each case's assessment in it. One that was not measured keeps no figures of its base.
void assess_all(std::vector<Case>& cases, const Policy& policy);

/// The stopping rule: what must still be timed, because it could alter the verdict.
sampling::Contrasts contrasts_needed(const Case& item, const Policy& policy);

/// Whether the median of its paired samples lies past its threshold or its budget.
bool leans_to_alarm(const Case& item, const Policy& policy);

}  // namespace tare::judge
