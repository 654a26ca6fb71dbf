#pragma once

#include <string>
#include <vector>

#include "causes/disassembly.hpp"
#include "model/case.hpp"

// General rules on what two builds execute. The rules on single instructions know x86-64 only.
namespace tare::explain {

/// What is new in the head, the likeliest cause first, and then what evidence was lacking.
std::vector<Note> causes(const Code& base, const Code& head);

/// The instructions that run at least an eighth as often as the busiest, without addresses.
std::vector<std::string> hot_loop(const Code& code);

/// Every line of both, marked with '-', '+' or ' ' along a longest common subsequence.
std::vector<std::string> diff(const std::vector<std::string>& before,
                              const std::vector<std::string>& after);

}  // namespace tare::explain
