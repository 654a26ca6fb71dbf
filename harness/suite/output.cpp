#include "tare/suite/output.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

namespace tare::suite {

Output& Output::number(std::string name, double value) {
  parts_.push_back({std::move(name), std::bit_cast<std::uint64_t>(value), true});
  return *this;
}

Output& Output::bytes(std::string name, const void* data, std::size_t size) {
  return digest(std::move(name),
                std::hash<std::string_view>{}({static_cast<const char*>(data), size}));
}

Output& Output::digest(std::string name, std::uint64_t value) {
  parts_.push_back({std::move(name), value, false});
  return *this;
}

std::optional<std::string> Output::difference(const Output& expected, double tolerance) const {
  if (parts_.size() != expected.parts_.size()) {
    return fmt::format("the output has {} parts, expected {}", parts_.size(),
                       expected.parts_.size());
  }
  for (std::size_t k = 0; k != parts_.size(); ++k) {
    const Part& part = parts_[k];
    const Part& wanted = expected.parts_[k];
    if (part.name != wanted.name || part.is_number != wanted.is_number) {
      return fmt::format("the output has '{}' where '{}' was expected", part.name, wanted.name);
    }
    if (!part.is_number) {
      if (part.bits != wanted.bits) return fmt::format("the bytes of '{}' differ", part.name);
      continue;
    }
    const auto value = std::bit_cast<double>(part.bits);
    const auto right = std::bit_cast<double>(wanted.bits);
    const bool close =
        std::isfinite(right) && std::abs(value - right) <= tolerance * std::abs(right);
    if (value != right && !close) {
      return fmt::format("'{}' is {}, expected {}", part.name, value, right);
    }
  }
  return std::nullopt;
}

bool Output::identical(const Output& other) const { return parts_ == other.parts_; }

Output repetition(const void* data, std::size_t bytes, std::size_t element) {
  const auto* first = static_cast<const char*>(data);
  return repetition_of(first, element, std::memcmp(first, first + element, bytes - element) != 0);
}

Output repetition_of(const void* first, std::size_t element, bool others_differ) {
  return Output()
      .bytes("first element", first, element)
      .number("others differ", others_differ ? 1 : 0);
}

}  // namespace tare::suite
