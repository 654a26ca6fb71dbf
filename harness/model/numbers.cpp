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

std::string figure(double value) {
  return fmt::format("{:.{}f}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

std::string duration(double nanoseconds) {
  for (const char* unit : {"ns", "us", "ms"}) {
    if (nanoseconds < 999.5) return figure(nanoseconds) + " " + unit;
    nanoseconds /= 1000;
  }
  return figure(nanoseconds) + " s";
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

std::time_t seconds_of(const std::string& date) {
  std::tm parts{};
  return strptime(date.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr ? 0 : timegm(&parts);
}

std::string utc_date(const std::string& text) {
  if (text.size() == 10 && text.find_first_not_of("0123456789") == std::string::npos)
    return iso_date(std::stoll(text));
  std::string whole = text;  // Without fractions of a second.
  if (const std::size_t point = whole.find('.'); point != std::string::npos)
    whole.erase(point, whole.find_first_not_of("0123456789", point + 1) - point);
  for (const char* form :
       {"%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S %z", "%Y-%m-%d %H:%M:%S",
        "%Y/%m/%d-%H:%M:%S", "%m/%d/%y %H:%M:%S", "%a %b %d %H:%M:%S %Y %z", "%Y-%m-%d"}) {
    std::tm parts{};
    // "01-02-2025" is not in the year 1.
    if (strptime(whole.c_str(), form, &parts) == nullptr || parts.tm_year < 69) continue;
    const long offset = parts.tm_gmtoff;
    return iso_date(timegm(&parts) - offset);
  }
  return "";
}

std::string bare_letters(std::string name) {
  std::erase_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

}  // namespace tare
