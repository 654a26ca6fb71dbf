// The instruction sets whose code tare can read and move.
#pragma once

#include <elf.h>

#include <optional>

namespace tare::programs {

enum class Machine { x86_64, arm64 };

/// From the number in a file's header.
inline std::optional<Machine> machine_of(Elf64_Half number) {
  if (number == EM_X86_64) return Machine::x86_64;
  return number == EM_AARCH64 ? std::optional(Machine::arm64) : std::nullopt;
}

}  // namespace tare::programs
