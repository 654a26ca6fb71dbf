// One instruction of 64-bit Arm. All are 32 bits long and their groups have fixed bits, so the few
// questions that tare asks need no disassembler, and hold for later extensions too.
#pragma once

#include <cstdint>
#include <optional>

namespace tare::programs {

struct ArmWord {
  static constexpr std::uint64_t size = 4;
  static constexpr std::uint64_t page = 4096;  ///< That of `adrp`, whatever the kernel's is.

  /// A place in memory, by its distance from the address in a register.
  struct Access {
    std::int64_t offset = 0;
    std::uint16_t bytes = 0;  ///< With 0, the address is only worked out.
  };

  bool is(std::uint32_t mask, std::uint32_t value) const { return (bits & mask) == value; }
  std::uint32_t field(int low, int count) const { return bits >> low & ((1U << count) - 1); }
  std::int64_t signed_field(int low, int count) const {
    return static_cast<std::int32_t>(bits << (32 - low - count)) >> (32 - count);
  }
  void set_field(int low, int count, std::uint64_t value) {
    bits ^= (field(low, count) ^ (value & ((1U << count) - 1))) << low;
  }
  std::uint32_t result_register() const { return field(0, 5); }
  std::uint32_t base_register() const { return field(5, 5); }

  bool is_no_op() const { return bits == 0xD503201F; }
  bool is_far_branch() const { return is(0x7C000000, 0x14000000); }  ///< `b` or `bl`
  bool is_conditional_branch() const {
    return is(0xFF000000, 0x54000000) || is(0x7C000000, 0x34000000);
  }
  bool is_register_branch() const { return is(0xFE000000, 0xD6000000); }
  bool is_return() const { return is_register_branch() && field(21, 3) == 2; }
  bool is_call() const {
    return is_far_branch() ? field(31, 1) == 1 : is_register_branch() && field(21, 3) == 1;
  }
  bool is_branch() const {
    return is_far_branch() || is_conditional_branch() || is_register_branch();
  }
  /// Whether the next instruction can follow it. A call is taken to return.
  bool goes_on() const {
    const bool traps = is(0xFFE00000, 0xD4200000) || is(0xFFFF0000, 0);
    return is_call() || !(is_far_branch() || is_register_branch() || traps);
  }
  bool takes_address() const { return is(0x1F000000, 0x10000000); }  ///< `adr` or `adrp`
  bool takes_page() const { return is(0x9F000000, 0x90000000); }
  bool loads_literal() const { return is(0x3B000000, 0x18000000); }
  bool is_load_or_store() const { return is(0x0A000000, 0x08000000); }

  /// The address that it spells as a distance, if it lies at `address`.
  std::optional<std::uint64_t> target(std::uint64_t address) const;
  /// That distance must fit.
  void set_target(std::uint64_t address, std::uint64_t target);

  /// What it accesses or works out from its `base_register`, if that is at a fixed distance.
  std::optional<Access> access() const;
  /// It has the form whose 12 bits the linker fills with an address within a page.
  bool can_complete_page() const {
    return is(0xFFC00000, 0x91000000) || is(0x3B000000, 0x39000000);
  }
  /// Whether it is known to overwrite that general register.
  bool writes(std::uint32_t number) const;

  std::uint32_t bits = 0;
};

}  // namespace tare::programs
