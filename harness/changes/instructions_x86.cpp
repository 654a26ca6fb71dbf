#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "changes/instructions.hpp"

namespace tare::changes {
namespace {

class InstructionReader {
 public:
  InstructionReader(std::string_view code, std::uint64_t address, Extent absolute)
      : code_(code), own_{address, address + code.size()}, absolute_(absolute) {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  }

  Instructions read() {
    note_alignment();
    for (std::size_t length = 0; offset_ < code_.size(); offset_ += length) {
      // Zeros to which no instruction goes on only fill the room up to the next one.
      length = std::min(code_.find_first_not_of('\0', offset_), code_.size()) - offset_;
      if (!goes_on_ && length >= 4) {
        idle_bytes_ += length;
        continue;
      }
      const bool is_code = ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
          &decoder_, &context_, &code_[offset_], code_.size() - offset_, &instruction_));
      length = is_code ? instruction_.length : 1;
      if (is_code && (instruction_.mnemonic == ZYDIS_MNEMONIC_NOP ||
                      instruction_.mnemonic == ZYDIS_MNEMONIC_INT3)) {
        idle_bytes_ += length;
        short_no_ops_ += code_[offset_] == '\x90' ? 1 : 0;
        continue;
      }
      end_idle_bytes();
      starts_.push_back(own_.start + offset_);
      is_code ? add_instruction() : void(text_ += code_[offset_]);
      result_.is_pinned |= !is_code;
    }
    result_.is_pinned |= goes_on_;
    // A jump within the function leads to an instruction's number, which padding does not alter.
    for (const std::uint64_t target : jumps_)
      add_number(std::ranges::lower_bound(starts_, target) - starts_.begin());
    result_.hash = std::hash<std::string>()(text_);
    result_.operands.shrink_to_fit();
    return std::move(result_);
  }

 private:
  void add_number(std::uint64_t number) {
    text_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  void note_alignment() {
    const std::uint64_t address = own_.start + offset_;
    result_.alignment = std::max(result_.alignment, address & -address);
  }

  /// An assembler pads with long no-ops up to an aligned address. Any others are the programmer's.
  void end_idle_bytes() {
    const std::size_t bytes = std::exchange(idle_bytes_, 0);
    const bool is_padding = (own_.start + offset_) % 8 == 0 && bytes < 64 && short_no_ops_ <= 1;
    if (bytes != 0 && !is_padding) add_number(bytes);
    if (bytes != 0 && is_padding) note_alignment();
    short_no_ops_ = 0;
  }

  /// Those of the memory operand, unless the instruction only takes its address.
  std::uint16_t bytes_accessed() const {
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
    ZydisDecoderDecodeOperands(&decoder_, &context_, &instruction_, operands.data(),
                               instruction_.operand_count_visible);
    for (const ZydisDecodedOperand& operand : operands) {
      if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.type == ZYDIS_MEMOP_TYPE_MEM &&
          (operand.mem.base == ZYDIS_REGISTER_RIP || operand.mem.base == ZYDIS_REGISTER_NONE) &&
          operand.mem.index == ZYDIS_REGISTER_NONE)
        return operand.size / 8;
    }
    return 0;
  }

  std::uint32_t in_function(std::size_t in_instruction) const { return offset_ + in_instruction; }

  /// It has a short and a long form, and its distance decides between them.
  void add_jump(std::uint64_t target) {
    const auto& distance = instruction_.raw.imm[0];
    add_number(2 * instruction_.mnemonic + (own_.contains(target) ? 1 : 0));
    if (own_.contains(target)) {
      jumps_.push_back(target);
      result_.has_loop |= target <= own_.start + offset_;
    } else {
      result_.operands.push_back({target, 0, true, in_function(distance.offset)});
      result_.is_pinned |= distance.size != 32;
    }
  }

  void add_instruction() {
    const auto& raw = instruction_.raw;
    const std::uint64_t next = own_.start + offset_ + instruction_.length;
    const auto category = instruction_.meta.category;
    // A call at the very end does not return.
    goes_on_ = category != ZYDIS_CATEGORY_RET && category != ZYDIS_CATEGORY_UNCOND_BR &&
               category != ZYDIS_CATEGORY_CALL && instruction_.mnemonic != ZYDIS_MNEMONIC_UD2;
    if (raw.imm[0].is_relative != 0) return add_jump(next + raw.imm[0].value.u);
    const std::size_t at = text_.size();
    text_ += code_.substr(offset_, instruction_.length);
    const auto set_aside = [&](const auto& field, const Operand& operand) {
      std::fill_n(&text_[at + field.offset], field.size / 8, '\0');
      result_.operands.push_back(operand);
    };
    const bool is_relative = (instruction_.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0;
    const std::uint64_t address = (is_relative ? next : 0) + raw.disp.value;
    if (is_relative || (raw.disp.size >= 32 && absolute_.contains(address))) {
      const bool is_branch = instruction_.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
      set_aside(raw.disp, {address, bytes_accessed(), is_branch,
                           is_relative ? in_function(raw.disp.offset) : Operand::no_field});
    }
    result_.indexes_absolute |= !is_relative && raw.disp.size >= 32 && absolute_.size() != 0 &&
                                address > absolute_.start / 2 && address < absolute_.end &&
                                bytes_accessed() == 0;
    result_.is_pinned |= category == ZYDIS_CATEGORY_UNCOND_BR && !is_relative;
    if (raw.imm[0].size >= 32 && absolute_.contains(raw.imm[0].value.u))
      set_aside(raw.imm[0], {raw.imm[0].value.u});

    constexpr int stack_guard = 0x28;
    result_.uses_thread_locals |= (instruction_.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS) != 0 &&
                                  raw.disp.value != stack_guard;
    result_.sets_arithmetic_mode |= instruction_.mnemonic == ZYDIS_MNEMONIC_LDMXCSR ||
                                    instruction_.mnemonic == ZYDIS_MNEMONIC_VLDMXCSR;
  }

  std::string_view code_;
  Extent own_;
  Extent absolute_;
  ZydisDecoder decoder_{};
  ZydisDecoderContext context_{};
  ZydisDecodedInstruction instruction_{};
  std::size_t offset_ = 0;
  std::size_t idle_bytes_ = 0;
  int short_no_ops_ = 0;
  bool goes_on_ = true;  ///< From the last instruction to whatever follows it.

  std::string text_;  ///< All that is hashed.
  std::vector<std::uint64_t> starts_;
  std::vector<std::uint64_t> jumps_;
  Instructions result_;
};

}  // namespace

Instructions read_x86_instructions(std::string_view code, std::uint64_t address, Extent absolute) {
  return InstructionReader(code, address, absolute).read();
}

}  // namespace tare::changes
