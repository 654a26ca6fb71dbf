#include "programs/loose_functions.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <random>

#include "programs/arm_word.hpp"

namespace tare::programs {
namespace {

void add_to_distance(std::string& image, std::uint64_t at, std::uint64_t more) {
  edit_entry<std::uint32_t>(image, at, [&](std::uint32_t& distance) { distance += more; });
}

/// For an instruction, now at `at`, that has moved by `own_step` and its target by `its_step`.
void correct_distance(Machine machine, std::string& image, std::uint64_t at, std::uint64_t own_step,
                      std::uint64_t its_step) {
  if (machine == Machine::x86_64) return add_to_distance(image, at, its_step - own_step);
  edit_entry<ArmWord>(image, at, [&](ArmWord& word) {
    word.set_target(at, word.target(at - own_step).value() + its_step);
  });
}

void leave_jump(Machine machine, std::string& image, std::uint64_t at, std::uint64_t to) {
  if (machine == Machine::x86_64) {
    image.replace(at, jump_size(machine), jump_size(machine), '\0')[at] = '\xE9';
    return add_to_distance(image, at + 1, to - at - jump_size(machine));
  }
  constexpr ArmWord lets_pointers_lead_here{0xD50324DF};  // bti jc
  ArmWord jump{0x14000000};
  jump.set_target(at + ArmWord::size, to);
  edit_entry<std::array<ArmWord, 2>>(image, at, [&](auto& words) {
    words = {lets_pointers_lead_here, jump};
  });
}

/// Tells exceptions which record describes the code at an address. It holds distances from its own
/// start, and all addresses here are those in the image.
class UnwindIndex {
 public:
  UnwindIndex(std::string& image, std::uint64_t start) : image_(image), start_(start) {
    // The version, and the encodings that every linker uses.
    if (part_of(image, start, 4) != "\x01\x1B\x03\x3B") return;
    const auto count = entry_at<std::uint32_t>(image, start + 8);
    for (const auto [code, record] : table_at<Entry>(image, start + header_size, count))
      records_.emplace(start + code, start + record);
  }

  /// Returns false, and changes nothing, unless one record describes just this code.
  bool move(std::uint64_t code, std::uint64_t size, std::uint64_t to) {
    const auto entry = records_.find(code);
    if (entry == records_.end() || std::next(entry) != records_.lower_bound(code + size))
      return false;
    const std::uint64_t own_distance = entry->second + 8;
    if (own_distance + entry_at<std::int32_t>(image_, own_distance) != code) return false;
    add_to_distance(image_, own_distance, to - code);
    records_.emplace(to, entry->second);
    records_.erase(entry);
    return true;
  }

  void write() {
    std::uint64_t at = start_ + header_size;
    for (const auto& moved : records_) {
      edit_entry<Entry>(image_, at, [&](Entry& entry) {
        entry = {static_cast<std::int32_t>(moved.first - start_),
                 static_cast<std::int32_t>(moved.second - start_)};
      });
      at += sizeof(Entry);
    }
  }

 private:
  struct Entry {
    std::int32_t code;
    std::int32_t record;
  };
  static constexpr std::uint64_t header_size = 12;

  std::string& image_;
  std::uint64_t start_;
  std::multimap<std::uint64_t, std::uint64_t> records_;  ///< By the start of their code.
};

std::uint64_t room_for(const LooseFunction& function) {
  return (function.size / cache_line + 2) * cache_line;
}

}  // namespace

std::uint64_t Scattering::room() const {
  std::uint64_t all = 0;
  for (const LooseFunction& function : functions) all += room_for(function);
  return all;
}

void scatter(const Scattering& scattering, Machine machine, std::string& image, std::uint64_t shift,
             std::uint64_t unwind_index, std::uint64_t place) {
  UnwindIndex index(image, unwind_index + shift);
  std::map<const LooseFunction*, std::uint64_t> steps;  // From the old place to the new.
  for (const LooseFunction& function : scattering.functions) {
    const std::uint64_t random = std::mt19937_64(scattering.seed + function.hash)() % cache_line;
    const std::uint64_t from = function.start + shift;
    const std::uint64_t to =
        place + random - random % function.alignment + from % function.alignment;
    place += room_for(function);
    if (!index.move(from, function.size, to)) continue;
    steps[&function] = to - from;
    for (const std::uint64_t call : function.calls)
      correct_distance(machine, image, call + shift, 0, to - from);
  }
  index.write();

  for (const auto& [function, step] : steps) {
    const std::uint64_t from = function->start + shift;
    part_of(image, from, function->size).copy(&image[from + step], function->size);
    for (const std::uint64_t at : function->distances)
      correct_distance(machine, image, at + shift + step, step, 0);
    leave_jump(machine, image, from, from + step);  // Pointers to the function keep their value.
  }
}

}  // namespace tare::programs
