#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>
#include <span>

#include "causes/machine_code.hpp"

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
  each.always_jumps = decoded.mnemonic == ZYDIS_MNEMONIC_JMP;
  const std::string word = ZydisMnemonicGetString(decoded.mnemonic);
  each.text = (is_locked ? "lock " : each.repeats ? "rep " : "") + word;
  char separator = ' ';
  bool names_memory = false;
  for (const ZydisDecodedOperand& operand : operands) {
    const std::string kind = kind_of(operand);
    if (!kind.empty()) each.text += std::exchange(separator, ',') + kind;
    names_memory |= operand.type == ZYDIS_OPERAND_TYPE_MEMORY && word != "lea";
    each.uses_memory |= kind == "mem" && word != "lea";
    each.uses_stack |= kind == "stack" && word != "lea";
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

}  // namespace

std::vector<Instruction> decode_x86(std::string_view code, std::uint64_t address) {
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
  return instructions;
}

}  // namespace tare::causes
