// Gives overheads to the cases of a framework that has no variants. A case and its reference take
// turns as a head and its base do: each runs in a process of the same program.
#pragma once

#include "programs/program.hpp"

namespace tare::sampling {

/// The program's own measurer, which also serves requests that have a `reference`. `base` may be
/// null.
std::unique_ptr<programs::Measurer> reference_measurer(programs::Program& head,
                                                       programs::Program* base);

}  // namespace tare::sampling
