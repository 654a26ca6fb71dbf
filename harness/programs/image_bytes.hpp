// Reads and edits the entries of an executable's bytes, and refuses any that lie outside them.
#pragma once

#include <cstdint>
#include <cstring>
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

}  // namespace tare::programs
