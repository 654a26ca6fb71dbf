#include "model/numbers.hpp"

#include <fmt/format.h>

#include <array>

namespace tare {

double rounded(double value, int digits) {
  return std::stod(fmt::format("{:.{}g}", value, digits));
}

Estimate rounded(const Estimate& estimate, int digits) {
  const auto [value, low, high] = estimate;
  return {rounded(value, digits), rounded(low, digits), rounded(high, digits)};
}

std::string amount(double count) {
  return count >= 1000 ? fmt::format("{:.0f}", count)
                       : fmt::format("{:.{}g}", count, count < 1 ? 2 : 4);
}

std::string with_prefix(double value) {
  for (const char* prefix : {"", "k", "M", "G", "T"}) {
    if (std::abs(value) < 999.5) return fmt::format("{:.3g}{}", value, prefix);
    value /= 1000;
  }
  return fmt::format("{:.3g}P", value);
}

std::string in_bytes(double bytes) {
  std::string text = with_prefix(bytes);
  return bytes < 999.5 ? text + " bytes" : text.insert(text.size() - 1, " ") + "B";
}

std::string range(const std::string& low, const std::string& high) {
  return low == high ? low : low + " .. " + high;
}

std::string from_to(const std::string& before, const std::string& after) {
  return before + " -> " + after;
}

std::string spelled(const Estimate& estimate) {
  if (estimate.low == estimate.high) return fmt::format("{:.3f}", estimate.value);
  return fmt::format("{:.3f} ({:.3f} .. {:.3f})", estimate.value, estimate.low, estimate.high);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string iso_date(std::time_t time) {
  std::array<char, 64> text{};
  std::tm parts{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&time, &parts))};
}

}  // namespace tare
