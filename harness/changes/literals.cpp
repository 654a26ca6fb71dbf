#include "changes/literals.hpp"

#include <algorithm>

namespace tare::changes {

bool is_text(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](unsigned char c) { return c >= ' ' || std::isspace(c); });
}

LiteralBounds::LiteralBounds(const ElfTables& tables, std::span<const Instructions> functions) {
  for (const Instructions& function : functions) {
    for (const Operand& operand : function.operands)
      (operand.bytes == 0 ? taken_ : accessed_).push_back(operand.address);
  }
  for (const auto& [at, pointer] : tables.pointers) {
    if (pointer.symbol.empty()) taken_.push_back(pointer.address);
  }
  std::ranges::sort(taken_);
  std::ranges::sort(accessed_);
}

Extent LiteralBounds::extent_of(const Operand& operand, const Section& section,
                                std::uint64_t next_symbol) const {
  const std::uint64_t start = operand.address;
  if (operand.bytes != 0) return {start, start + operand.bytes};
  const auto next_in = [&](const std::vector<std::uint64_t>& all, std::uint64_t address) {
    const auto next = std::ranges::upper_bound(all, address);
    return next == all.end() ? section.end : std::min(*next, section.end);
  };
  const std::uint64_t end = std::min(next_in(taken_, start), next_symbol);
  const std::string_view rest =
      section.bytes.substr(std::min(start - section.start, section.bytes.size()));
  const std::size_t length = std::min(rest.find('\0'), rest.size());
  if (!is_text(rest.substr(0, length))) return {start, end};
  // A string may end in another one, and the literals that follow it are no part of it.
  const std::uint64_t following =
      start + std::min(rest.find_first_not_of('\0', length), rest.size());
  const bool ends_there = length != 0 && next_in(accessed_, start + length) <= following;
  return {start, ends_there ? start + length : std::max(end, start + length)};
}

}  // namespace tare::changes
