// A build's run path is often absolute, and so is the path of a plug-in. A copy of that build then
// loads the original's libraries, and a comparison of the two would measure one library against
// itself.
#pragma once

#include "programs/files_used.hpp"
#include "programs/sides.hpp"

namespace tare::programs {

/// Runs each selected case of a program once, without timing it.
using Rehearse = std::function<void(const std::shared_ptr<Program>&)>;

/// The sides, with each program that would load one of the other side's libraries opened again on
/// its own copy of it. Throws InputError if it needs such a copy and cannot be given one.
std::pair<Side, Side> with_own_libraries(Side base, Side head, const Rehearse& rehearse);

}  // namespace tare::programs
