// How a fixture says what an operation produced. A variant is timed only if its output equals the
// reference's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tare::suite {

/// What an operation produced, as named parts. A mismatch is reported by the part's name.
class Output {
 public:
  /// Compared within the family's tolerance. NaN equals nothing.
  Output& number(std::string name, double value);

  /// Compared exactly, through a 64-bit digest, so that a large array is never copied.
  Output& bytes(std::string name, const void* data, std::size_t size);
  Output& digest(std::string name, std::uint64_t value);

  template <class Container>
  Output& elements(const std::string& name, const Container& container) {
    return bytes(name, container.data(), container.size() * sizeof(*container.data()));
  }

  bool empty() const { return parts_.empty(); }

  /// The first difference, in words. `tolerance` is relative.
  std::optional<std::string> difference(const Output& expected, double tolerance) const;

  /// Whether the parts are the same bit for bit, NaN included.
  bool identical(const Output& other) const;

 private:
  struct Part {
    std::string name;
    std::uint64_t bits;
    bool is_number;

    bool operator==(const Part&) const = default;
  };
  std::vector<Part> parts_;
};

/// For filling an output before a check, so that what a variant fails to write shows.
inline constexpr int poison_byte = 0xcd;

/// Says exactly what a block holds, if that is `element` bytes over and over, however long it is.
Output repetition(const void* data, std::size_t bytes, std::size_t element);

/// The same, from the first element and from whether any other differs.
Output repetition_of(const void* first, std::size_t element, bool others_differ);

}  // namespace tare::suite
