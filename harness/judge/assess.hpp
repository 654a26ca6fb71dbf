// The verdict on one case. `assess` is the only place where one is reached, whether the case is
// held against a baseline, a paired build or a stored result. It reads no file and no clock. It
// also says what the case still needs, so that measuring stops exactly when the verdict stands.
#pragma once

#include "judge/evidence.hpp"

namespace tare::judge {

Assessment assess(const Case& item, const Policy& policy);

/// Stores each case's assessment in it. One that was not measured keeps no figures of its base.
void assess_all(std::vector<Case>& cases, const Policy& policy);

}  // namespace tare::judge
