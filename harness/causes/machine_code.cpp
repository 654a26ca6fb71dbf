#include "causes/machine_code.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace tare::causes {
namespace {

/// A jump backwards is taken to close a loop. One that leaves its loop is seldom taken, and so ends
/// no block.
void follow_jumps(std::vector<Instruction>& instructions) {
  std::vector<std::span<Instruction>> loops;
  std::vector<Instruction*> targets;
  for (auto jump = instructions.begin(); jump != instructions.end(); ++jump) {
    if (jump->is_call || jump->target < instructions[0].address) continue;
    const auto to = std::ranges::lower_bound(instructions, jump->target, {}, &Instruction::address);
    if (to != instructions.end()) targets.push_back(&*to);
    if (to <= jump) loops.emplace_back(to, jump + 1);
  }
  std::ranges::stable_sort(loops, {}, [](auto loop) { return loop.size(); });
  for (const std::span<Instruction> loop : loops) {
    for (Instruction& each : loop) {
      if (std::exchange(each.is_in_loop, true) || &each == &loop.back()) continue;
      const bool leaves = each.target < loop[0].address || each.target > loop.back().address;
      if (each.target != 0 && leaves && !each.always_jumps) (&each + 1)->starts_block = false;
    }
  }
  for (Instruction* target : targets) target->starts_block = true;
}

}  // namespace

std::vector<Instruction> decode(programs::Machine machine, std::string_view code,
                                std::uint64_t address) {
  auto instructions =
      machine == programs::Machine::arm64 ? decode_arm(code, address) : decode_x86(code, address);
  follow_jumps(instructions);
  return instructions;
}

}  // namespace tare::causes
