// Strings, literals and jump tables have no symbols. Their bounds follow from how they are used.
#pragma once

#include <span>

#include "changes/elf_tables.hpp"

namespace tare::changes {

bool is_text(std::string_view bytes);

class LiteralBounds {
 public:
  LiteralBounds() = default;
  /// `functions` are all those of the file.
  LiteralBounds(const ElfTables& tables, std::span<const Instructions> functions);

  /// Unless the instruction says how many bytes it reads, the literal is taken to reach up to the
  /// next address that anything takes, or to the symbol that starts at `next_symbol`.
  Extent extent_of(const Operand& operand, const Section& section, std::uint64_t next_symbol) const;

 private:
  std::vector<std::uint64_t> taken_;     ///< The addresses that code or data takes, in order.
  std::vector<std::uint64_t> accessed_;  ///< Those that an instruction reads or writes directly.
};

}  // namespace tare::changes
