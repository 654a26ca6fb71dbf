// Joins a profile with the text of its instructions, from objdump, so that rules can read it.
#pragma once

#include "causes/profile.hpp"

namespace tare::causes {

/// One instruction that an operation executes.
struct Instruction {
  std::string function;
  std::string text;    ///< Without addresses. Empty if there is no disassembly.
  std::string callee;  ///< If it calls one; the most frequent, if several.
  double count = 0;
  bool enters_allocator = false;
};

/// What an operation executes, without the inside of the allocator.
struct Code {
  double instructions = 0;               ///< With it.
  std::vector<Instruction> executed;     ///< The busiest function first, and each by address.
  std::vector<Instruction> allocations;  ///< The calls that allocate.
  bool disassembled = false;
  bool stripped = false;
};

/// objdump's lines by address, with what depends on where code and data lie taken out.
std::map<std::uint64_t, std::string> parse_objdump(const std::string& listing);

/// A function's name without its return type, its template arguments and its parameters.
std::string short_name(const std::string& demangled);

/// Joins a profile with objdump's text for its instructions.
Code disassemble(const Profile& profile);

}  // namespace tare::causes
