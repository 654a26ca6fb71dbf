// Reads and edits the entries of an executable's bytes, and refuses any that lie outside them.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tare::programs {

/// A file that cannot safely be moved. The message says why, such as "it holds CUDA code".
struct Immovable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw Immovable("it is cut short");
  return bytes.substr(offset, size);
}

template <class Entry>
Entry entry_at(std::string_view bytes, std::uint64_t offset) {
  Entry entry;
  const std::string_view part = part_of(bytes, offset, sizeof entry);
  std::memcpy(&entry, part.data(), part.size());
  return entry;
}

template <class Entry>
std::vector<Entry> table_at(std::string_view bytes, std::uint64_t offset, std::size_t count) {
  std::vector<Entry> table;
  while (table.size() != count) {
    table.push_back(entry_at<Entry>(bytes, offset + table.size() * sizeof(Entry)));
  }
  return table;
}

template <class Entry, class Change>
void edit_entry(std::string& bytes, std::uint64_t offset, const Change& change) {
  auto entry = entry_at<Entry>(bytes, offset);
  change(entry);
  std::memcpy(&bytes[offset], &entry, sizeof entry);
}

/// The type of a section of packed relocations, which the headers before glibc 2.36 do not name.
inline constexpr std::uint32_t packed_relocations = 19;

/// The addresses of the pointers that such a section lists. An even entry is one of them. In an odd
/// one, each higher bit says whether the next word is a pointer too.
inline std::vector<std::uint64_t> unpacked(std::span<const std::uint64_t> entries) {
  std::vector<std::uint64_t> addresses;
  std::uint64_t last = 0;
  for (const std::uint64_t entry : entries) {
    if (entry % 2 == 0) addresses.push_back(last = entry);
    for (int bit = 1; entry % 2 == 1 && bit != 64; ++bit) {
      last += sizeof last;
      if ((entry >> bit) % 2 == 1) addresses.push_back(last);
    }
  }
  return addresses;
}

}  // namespace tare::programs
