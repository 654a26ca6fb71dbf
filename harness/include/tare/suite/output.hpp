// How a fixture says what an operation produced. A variant is timed only if its output equals the
// reference's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace tare::suite {

namespace detail {

/// A number is close to the `expected` one if it is within `absolute + relative * |expected|`.
struct Tolerance {
  double relative = 0;
  double absolute = 0;

  bool is_exact() const { return relative == 0 && absolute == 0; }
};

/// A number of any floating-point or complex type.
struct Number {
  long double real = 0;
  long double imaginary = 0;
  bool is_complex = false;
};

/// Such as std::complex and its twins in the CUDA libraries.
template <class T>
concept Complex = std::is_floating_point_v<typename T::value_type> && requires(const T& value) {
  value.real();
  value.imag();
} && sizeof(T) == 2 * sizeof(typename T::value_type);

template <class T>
Number number_at(const void* data, std::size_t index) {
  const T& value = static_cast<const T*>(data)[index];
  if constexpr (Complex<T>) {
    return {value.real(), value.imag(), true};
  } else {
    return {value};
  }
}

}  // namespace detail

/// What an operation produced, as named parts. A mismatch is reported by the part's name.
class Output {
 public:
  /// Compared within the family's tolerance. NaN equals nothing.
  Output& number(std::string name, double value);

  /// Compared exactly, through a 64-bit digest, so that a large array is never copied.
  Output& bytes(std::string name, const void* data, std::size_t size);
  Output& digest(std::string name, std::uint64_t value);

  /// Floating-point and complex elements are compared within the family's tolerance, if it has one.
  /// NaN then matches NaN, an infinity only itself, and -0 matches 0. Others are compared as bytes.
  template <class Container>
  Output& elements(const std::string& name, const Container& container) {
    using T = std::remove_cvref_t<decltype(*container.data())>;
    bytes(name, container.data(), container.size() * sizeof(T));
    if constexpr (std::is_floating_point_v<T> || detail::Complex<T>) {
      keep_numbers(container.data(), container.size(), sizeof(T), detail::number_at<T>);
    }
    return *this;
  }

  bool empty() const { return parts_.empty(); }

  /// The first difference, in words.
  std::optional<std::string> difference(const Output& expected, double relative,
                                        double absolute = 0) const;

  /// Whether the parts are the same bit for bit, NaN included.
  bool identical(const Output& other) const;

 private:
  using NumberAt = detail::Number (*)(const void*, std::size_t);

  struct Part {
    std::string name;
    std::uint64_t bits;
    bool is_number;
    // For an array of floating-point or complex numbers:
    NumberAt number_at = nullptr;
    std::size_t count = 0;
    std::vector<std::byte> copy = {};  ///< Empty where only equal bytes will do.

    std::optional<std::string> array_difference(const Part& wanted, const detail::Tolerance&) const;
  };

  void keep_numbers(const void* data, std::size_t count, std::size_t size, NumberAt number_at);

  std::vector<Part> parts_;
};

/// For filling an output before a check, so that what a variant fails to write shows.
inline constexpr int poison_byte = 0xcd;

/// Says exactly what a block holds, if that is `element` bytes over and over, however long it is.
Output repetition(const void* data, std::size_t bytes, std::size_t element);

/// The same, from the first element and from whether any other differs.
Output repetition_of(const void* first, std::size_t element, bool others_differ);

}  // namespace tare::suite
