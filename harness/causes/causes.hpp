// Names why a case got slower, by general rules on what its two builds execute. The rules on single
// instructions know x86-64 only. A cause explains a verdict and never changes it.
#pragma once

#include "causes/disassembly.hpp"
#include "model/note.hpp"

namespace tare::causes {

/// What is new in the head, the likeliest cause first, and then what evidence was lacking.
Notes name_causes(const Code& base, const Code& head);

/// The instructions that run at least an eighth as often as the busiest, without addresses.
std::vector<std::string> hot_loop(const Code& code);

/// Every line of both, marked with '-', '+' or ' ' along a longest common subsequence.
std::vector<std::string> diff(const std::vector<std::string>& before,
                              const std::vector<std::string>& after);

}  // namespace tare::causes
