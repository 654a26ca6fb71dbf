// Which files a program loads and reads, beyond those that it links. Only running it shows that.
#pragma once

#include <set>

#include "programs/program.hpp"

namespace tare::programs {

/// Runs each selected case of a program once, without timing it.
using Rehearse = std::function<void(const std::shared_ptr<Program>&)>;

/// The libraries outside the system's folders that it loads in any way, and the programs that it
/// starts if it is a script.
std::set<std::filesystem::path> code_loaded_by(const std::shared_ptr<Program>& program,
                                               const Rehearse& rehearse);

/// Whether two programs of the same bytes were seen to read the same bytes too.
bool read_the_same(const std::shared_ptr<Program>& one, const std::shared_ptr<Program>& other,
                   const Rehearse& rehearse);

}  // namespace tare::programs
