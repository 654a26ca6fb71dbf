// Joins a profile with the text and the source of its instructions, so that rules can read it.
#pragma once

#include <filesystem>

#include "causes/profile.hpp"
#include "model/explanation.hpp"

namespace tare::causes {

/// One instruction that an operation executes.
struct Instruction {
  Place place;
  std::string text;    ///< Without addresses. Empty if there is no disassembly.
  std::string callee;  ///< If it calls one; the most frequent, if several.
  double count = 0;
  bool enters_allocator = false;
};

/// What an operation executes, without the inside of the allocator.
struct Code {
  double instructions = 0;               ///< With it.
  std::vector<Instruction> executed;     ///< In the busy functions, and all calls.
  std::vector<Instruction> allocations;  ///< The calls that allocate.
  bool disassembled = false;
  bool stripped = false;
};

/// objdump's lines by address, with what depends on where code and data lie taken out.
std::map<std::uint64_t, std::string> parse_objdump(const std::string& listing);

/// Runs objdump and addr2line. Source files in `root`, if it is given, are named from there.
Code disassemble(const Profile& profile, const std::filesystem::path& root);

}  // namespace tare::causes
