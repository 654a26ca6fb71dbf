#include "causes/machine_code.hpp"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>
#include <span>

namespace tare::causes {
namespace {

using Operands = std::span<const ZydisDecodedOperand>;

std::string kind_of(const ZydisDecodedOperand& operand) {
  if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY)
    return operand.mem.base == ZYDIS_REGISTER_RSP ? "stack" : "mem";
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return operand.imm.is_relative != 0 ? "" : "imm";
  if (operand.reg.value == ZYDIS_REGISTER_K0) return "";  // That stands for no mask.
  const std::string name = ZydisRegisterGetString(operand.reg.value);
  return name.substr(1, 2) == "mm" ? name.substr(0, 3) : name[0] == 'k' ? "mask" : "reg";
}

/// Logic, shuffles and moves between whole registers serve scalar code too, so they do not count.
bool is_vector(const Instruction& each, std::string word) {
  if (word.starts_with('v')) word.erase(0, 1);
  const auto has = [&](const char* part) { return word.find(part) != std::string::npos; };
  const bool is_packed = word.ends_with("ps") || word.ends_with("pd") || word.starts_with('p');
  static constexpr std::array computing = {"add", "sub", "mul", "div", "sqrt",
                                           "min", "max", "cmp", "cvt"};
  static constexpr std::array moving = {"movup", "movap", "movdq", "movnt"};
  return each.repeats || (each.text.find("mm") != std::string::npos &&
                          ((each.uses_memory && std::ranges::any_of(moving, has)) ||
                           (is_packed && std::ranges::any_of(computing, has))));
}

Instruction describe(const ZydisDecodedInstruction& decoded, Operands operands,
                     std::uint64_t address) {
  Instruction each{address};
  const bool is_locked = (decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0;
  each.repeats = (decoded.attributes & ZYDIS_ATTRIB_HAS_REP) != 0;
  each.is_call = decoded.meta.category == ZYDIS_CATEGORY_CALL;
  const std::string word = ZydisMnemonicGetString(decoded.mnemonic);
  each.text = (is_locked ? "lock " : each.repeats ? "rep " : "") + word;
  char separator = ' ';
  bool names_memory = false;
  for (const ZydisDecodedOperand& operand : operands) {
    const std::string kind = kind_of(operand);
    if (!kind.empty()) each.text += std::exchange(separator, ',') + kind;
    names_memory |= operand.type == ZYDIS_OPERAND_TYPE_MEMORY && word != "lea";
    each.uses_memory |= kind == "mem" && word != "lea";
    if (decoded.meta.branch_type == ZYDIS_BRANCH_TYPE_NONE) continue;
    if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
      ZydisCalcAbsoluteAddress(&decoded, &operand, address, &each.target);
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base == ZYDIS_REGISTER_RIP)
      ZydisCalcAbsoluteAddress(&decoded, &operand, address, &each.slot);
  }
  each.uses_memory |= each.repeats || is_locked;
  each.is_atomic = is_locked || word == "mfence" || (word == "xchg" && names_memory);
  each.is_slow = each.is_atomic || word.find("div") != word.npos || word.find("sqrt") != word.npos;
  each.is_vector = is_vector(each, word);
  return each;
}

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
      if (each.target != 0 && leaves && each.text != "jmp") (&each + 1)->starts_block = false;
    }
  }
  for (Instruction* target : targets) target->starts_block = true;
}

}  // namespace

std::vector<Instruction> decode(std::string_view code, std::uint64_t address) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction decoded;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
  std::vector<Instruction> instructions;
  bool has_branched = true;
  for (std::size_t offset = 0; offset < code.size(); offset += decoded.length) {
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, &code[offset], code.size() - offset,
                                             &decoded, operands.data())))
      break;
    if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP) continue;
    Instruction& each = instructions.emplace_back(describe(
        decoded, Operands(operands).first(decoded.operand_count_visible), address + offset));
    each.starts_block = std::exchange(
        has_branched, decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE && !each.is_call);
  }
  follow_jumps(instructions);
  return instructions;
}

}  // namespace tare::causes
