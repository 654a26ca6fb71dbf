#include "causes/machine_code.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace tare::causes {
namespace {

/// The jumps to each address.
using Jumps = std::multimap<std::uint64_t, Instruction*>;

/// A jump backwards is taken to close a loop. One that leaves its loop is seldom taken, and so ends
/// no block.
void mark_loops_and_blocks(std::vector<Instruction>& instructions, const Jumps& jumps) {
  std::vector<std::span<Instruction>> loops;
  std::vector<Instruction*> targets;
  for (const auto& [address, jump] : jumps) {
    const auto to = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
    if (address < instructions[0].address || to == instructions.end()) continue;
    targets.push_back(&*to);
    if (&*to <= jump) loops.emplace_back(&*to, jump + 1);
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

/// The slow instruction at most `steps` before `next`, on the first of the ways to it. It is 0
/// unless all ways have one, since a way without may be the only one that runs.
std::uint64_t slow_before(const Instruction* next, int steps, const Instruction* first,
                          const Jumps& jumps) {
  std::uint64_t found = 0;
  const auto has_slow = [&](const Instruction* way) {
    if (way->is_call) return false;
    const auto slow = way->is_slow ? way->address : slow_before(way, steps - 1, first, jumps);
    if (found == 0) found = slow;
    return slow != 0;
  };
  if (steps == 0 || next == first || (!(next - 1)->always_jumps && !has_slow(next - 1))) return 0;
  const auto [from, to] = jumps.equal_range(next->address);
  return std::all_of(from, to, [&](const auto& jump) { return has_slow(jump.second); }) ? found : 0;
}

}  // namespace

std::vector<Instruction> decode(programs::Machine machine, std::string_view code,
                                std::uint64_t address) {
  auto instructions =
      machine == programs::Machine::arm64 ? decode_arm(code, address) : decode_x86(code, address);
  Jumps jumps;
  for (Instruction& each : instructions) {
    if (each.target != 0 && !each.is_call) jumps.emplace(each.target, &each);
  }
  mark_loops_and_blocks(instructions, jumps);
  constexpr int shadow_of_slow_one = 4;
  for (Instruction& each : instructions)
    each.waits_for = slow_before(&each, shadow_of_slow_one, instructions.data(), jumps);
  return instructions;
}

}  // namespace tare::causes
