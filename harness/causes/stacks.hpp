// Turns the addresses of one sample into the stack of functions that a reader would expect.
#pragma once

#include <span>

#include "causes/object_file.hpp"

namespace tare::causes {

/// An address in a file.
struct Site {
  const MachineFunction& function() const { return file->function_at(address); }
  const Instruction* instruction() const { return function().instruction_at(address); }
  auto operator<=>(const Site&) const = default;

  ObjectFile* file;
  std::uint64_t address;
};

/// Where a stack has such a frame, the framework times nothing outside it.
bool marks_timed_part(const Step* step);

/// The steps of the calls that led to a site. `callers` are the innermost first.
Stack whole_stack(Site site, std::span<const Site> callers);

/// See `Spot::stack`.
Stack trimmed(Stack stack);

}  // namespace tare::causes
