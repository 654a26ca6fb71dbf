#include "cli/option_values.hpp"

#include <CLI/StringTools.hpp>
#include <charconv>
#include <map>

namespace tare::cli {

double parse_seconds(const std::string& text) {
  static const std::map<std::string, double> units = {{"", 1},   {"ms", 1e-3}, {"s", 1},
                                                      {"m", 60}, {"min", 60},  {"h", 3600}};
  double amount = 0;
  const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const auto scale = units.find(CLI::detail::trim_copy(unit));
  if (error != std::errc() || scale == units.end() || !(amount > 0 && amount < 1e6)) {
    throw InputError("expected a time such as 500ms, 60s or 10m, not '" + text + "'");
  }
  return amount * scale->second;
}

std::uint64_t parse_whole(const std::string& text) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || *stop != '\0') {
    throw InputError("expected a whole number, not '" + text + "'");
  }
  return value;
}

void read_axis(const std::string& text, measure::Selection& selection) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size()) {
    throw InputError("expected NAME=VALUE,... such as rank=5,6, not '" + text + "'");
  }
  auto& values = selection.axes[CLI::detail::trim_copy(text.substr(0, equals))];
  for (const std::string& value : CLI::detail::split(text.substr(equals + 1), ',')) {
    values.push_back(CLI::detail::trim_copy(value));
  }
}

void read_shard(const std::string& text, measure::Selection& selection) {
  const auto parts = CLI::detail::split(text, '/');
  if (parts.size() == 2) {
    selection.shard = parse_whole(parts[0]);
    selection.shards = parse_whole(parts[1]);
  }
  if (parts.size() != 2 || selection.shard < 1 || selection.shard > selection.shards ||
      selection.shards > 1'000'000) {
    throw InputError("expected K/N with K from 1 to N, and N up to a million, not '" + text + "'");
  }
}

}  // namespace tare::cli
