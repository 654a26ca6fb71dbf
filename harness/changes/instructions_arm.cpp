// No instruction of 64-bit Arm holds a whole address. One takes a page, and later ones add the
// place within it. A compiler may also take one address for many objects, and reach each by its
// distance from that. So each address is followed through the function, for as long as a register
// or the stack holds it.
#include <set>
#include <string>

#include "changes/instructions.hpp"
#include "programs/arm_word.hpp"
#include "programs/image_bytes.hpp"

namespace tare::changes {
namespace {

using programs::ArmWord;

class ArmReader {
 public:
  ArmReader(std::string_view code, std::uint64_t address)
      : code_(code),
        own_{address, address + code.size()},
        words_(programs::table_at<ArmWord>(code, 0, code.size() / ArmWord::size)),
        hashed_(words_) {}

  Instructions read() {
    number_instructions();
    for (std::size_t at = 0; at != words_.size(); ++at) read_instruction(at);
    std::vector<std::uint32_t> text;
    for (std::size_t at = 0; at != words_.size(); ++at) {
      if (numbers_[at] != numbers_[at + 1]) text.push_back(hashed_[at].bits);
    }
    // A call at the very end does not return.
    const ArmWord last{text.empty() ? 0 : text.back()};
    result_.is_pinned |= last.goes_on() && !last.is_call();
    const std::string_view bytes(reinterpret_cast<char*>(text.data()), text.size() * ArmWord::size);
    result_.hash = std::hash<std::string_view>()(has_data_ ? code_ : bytes);
    result_.operands.shrink_to_fit();
    return std::move(result_);
  }

 private:
  /// An address, or a page, that a register or a word of the stack holds at an instruction.
  struct Held {
    std::size_t at;
    std::int64_t holder;  ///< A register's number, or `first_slot` and a distance into the stack.
    std::uint64_t address;
    bool is_indexed = false;  ///< An unknown number has been added to it.
  };
  static constexpr std::int64_t first_slot = 1 << 20;

  std::uint64_t address_of(std::size_t at) const { return own_.start + at * ArmWord::size; }
  std::size_t place_of(std::uint64_t address) const {
    return (address - own_.start) / ArmWord::size;
  }

  /// Padding gets no number. It is no-ops or zeros up to an aligned address, or up to the end.
  void number_instructions() {
    const auto is_idle = [](ArmWord word) { return word.is_no_op() || word.bits == 0; };
    const auto note_alignment = [&](std::uint64_t address) {
      result_.alignment = std::max(result_.alignment, address & -address);
    };
    note_alignment(own_.start);
    numbers_ = {0};
    for (std::size_t at = 0; at != words_.size();) {
      std::size_t end = at;
      while (end != words_.size() && is_idle(words_[end])) ++end;
      const bool is_last = end == words_.size();
      const bool is_padding = end != at && (is_last || (address_of(end) % 8 == 0 && end - at < 16));
      if (is_padding && !is_last) note_alignment(address_of(end));
      for (end = std::max(end, at + 1); at != end; ++at)
        numbers_.push_back(numbers_.back() + (is_padding ? 0 : 1));
    }
  }

  void read_instruction(std::size_t at) {
    const ArmWord word = words_[at];
    result_.uses_thread_locals |= word.is(0xFFFFFFE0, 0xD53BD040);
    result_.sets_arithmetic_mode |= word.is(0xFFFFFFE0, 0xD51B4400);
    result_.is_pinned |= jumps_by_register(word);
    const auto target = word.target(address_of(at));
    if (!target) return;
    const bool is_own = own_.contains(*target) && !word.takes_page();
    // A place within the function is given by its number, which padding does not alter.
    const std::uint64_t place = is_own ? numbers_[place_of(*target)] + 1 : 0;
    hashed_[at].set_target(0, place * ArmWord::size);
    result_.is_pinned |=
        !word.takes_page() && !word.is_far_branch() && !(is_own && word.is_branch());
    result_.has_loop |= is_own && word.is_branch() && *target <= address_of(at);
    has_data_ |= is_own && !word.is_branch() && (word.loads_literal() || *target % 4 != 0);
    if (is_own) return;

    const std::size_t first = result_.operands.size();
    // Against an erratum, the linker may take a page by `adr`.
    if (word.takes_address() && *target % ArmWord::page == 0) {
      hashed_[at].set_field(31, 1, 1);
      follow_page({at, word.result_register(), *target});
    } else {
      const std::uint16_t bytes = word.loads_literal() ? 4 << word.field(30, 2) : 0;
      result_.operands.push_back({*target, bytes, word.is_branch()});
      if (word.takes_address()) follow_address({at, word.result_register(), *target});
    }
    result_.operands[first].field = at * ArmWord::size;
  }

  static bool jumps_by_register(ArmWord word) {
    return word.is_register_branch() && !word.is_call() && !word.is_return();
  }

  std::vector<std::size_t> successors_of(std::size_t at) const {
    const ArmWord word = words_[at];
    std::vector<std::size_t> next;
    if (word.goes_on() && at + 1 != words_.size()) next.push_back(at + 1);
    const auto target = word.target(address_of(at));
    if (word.is_branch() && !word.is_call() && target && own_.contains(*target))
      next.push_back(place_of(*target));
    // The cases of a switch.
    for (std::size_t start = 1; jumps_by_register(word) && start < words_.size(); ++start) {
      if (!words_[start - 1].goes_on() || words_[start - 1].is_call()) next.push_back(start);
    }
    return next;
  }

  /// The registers that it stores on the stack or loads from there, with their slots.
  static std::vector<std::pair<std::int64_t, std::int64_t>> spills_of(ArmWord word) {
    const bool is_pair = word.is(0xFF8003E0, 0xA90003E0);
    if (!is_pair && !word.is(0xFF8003E0, 0xF90003E0)) return {};
    const std::int64_t slot = first_slot + word.access().value().offset;
    if (!is_pair) return {{word.result_register(), slot}};
    return {{word.result_register(), slot}, {word.field(10, 5), slot + 8}};
  }

  /// Where the same value is after the instruction.
  std::vector<Held> copies_of(const Held& held) const {
    const ArmWord word = words_[held.at];
    std::vector<Held> copies;
    const auto copy_to = [&](std::int64_t holder) { copies.emplace_back(held).holder = holder; };
    bool stays = held.holder > 31 || !word.writes(held.holder);
    if (word.is(0xFFE0FFE0, 0xAA0003E0) && word.field(16, 5) == held.holder)
      copy_to(word.result_register());
    for (const auto& [number, slot] : spills_of(word)) {
      const auto [from, to] =
          word.field(22, 1) == 1 ? std::pair(slot, number) : std::pair(number, slot);
      if (from == held.holder && to != 31) copy_to(to);
      stays = stays && to != held.holder;
    }
    if (stays) copies.push_back(held);
    return copies;
  }

  /// The accesses and additions that work from the value which the instruction at `origin` leaves.
  /// With `follows_sums`, also those that work from the results.
  std::vector<Held> users_of(const Held& origin, bool follows_sums) const {
    std::vector<Held> users;
    std::set<std::pair<std::size_t, std::int64_t>> seen;
    std::vector<Held> open;
    const auto pass_on = [&](const Held& held) {
      for (const std::size_t next : successors_of(held.at)) {
        if (seen.emplace(next, held.holder).second) open.emplace_back(held).at = next;
      }
    };
    for (pass_on(origin); !open.empty();) {
      const Held held = open.back();
      open.pop_back();
      const ArmWord word = words_[held.at];
      const auto access = word.base_register() == held.holder ? word.access() : std::nullopt;
      if (access) users.push_back(held);
      std::ranges::for_each(copies_of(held), pass_on);
      if (!follows_sums || word.result_register() == 31) continue;
      if (access && access->bytes == 0)
        pass_on({held.at, word.result_register(), held.address + access->offset, held.is_indexed});
      const bool adds_registers = word.is(0xFF000000, 0x8B000000);
      if (adds_registers &&
          (word.base_register() == held.holder || word.field(16, 5) == held.holder))
        pass_on({held.at, word.result_register(), held.address, true});
    }
    return users;
  }

  void follow_address(const Held& origin) {
    for (const Held& user : users_of(origin, true)) {
      const auto [offset, bytes] = words_[user.at].access().value();
      result_.operands.push_back(
          {user.address + offset, user.is_indexed ? std::uint16_t{} : bytes});
    }
  }

  void follow_page(const Held& origin) {
    const std::uint64_t page = origin.address;
    const std::size_t before = result_.operands.size();
    for (const Held& user : users_of(origin, false)) {
      const ArmWord word = words_[user.at];
      if (!word.can_complete_page()) continue;
      const auto [offset, bytes] = word.access().value();
      hashed_[user.at].set_field(10, 12, 0);
      result_.operands.push_back({page + offset, bytes});
      if (bytes == 0) follow_address({user.at, word.result_register(), page + offset});
    }
    if (result_.operands.size() != before) return;
    // Its use was not found, so anything in the page may be meant.
    constexpr std::uint16_t step = 16;
    for (std::uint64_t offset = 0; offset != ArmWord::page; offset += step)
      result_.operands.push_back({page + offset, step});
  }

  std::string_view code_;
  Extent own_;
  std::vector<ArmWord> words_;
  std::vector<ArmWord> hashed_;         ///< The same, without what depends on addresses.
  std::vector<std::uint32_t> numbers_;  ///< For each, how many before it are no padding.
  bool has_data_ = false;               ///< Some of its words are no instructions.
  Instructions result_;
};

}  // namespace

Instructions read_arm_instructions(std::string_view code, std::uint64_t address) {
  return ArmReader(code, address).read();
}

}  // namespace tare::changes
