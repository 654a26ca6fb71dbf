#include "model/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <set>

#include "model/parameters.hpp"

namespace tare {
namespace {

using suite::Axis;

/// A whole number, which may be typed as 1e6.
std::optional<std::int64_t> whole_number(const std::string& text) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || value != std::floor(value) || std::abs(value) > 9e15) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(value);
}

bool spells(const std::string& text, const AxisValue& value) {
  const auto* number = std::get_if<std::int64_t>(&value);
  return number != nullptr ? whole_number(text) == *number : text == std::get<std::string>(value);
}

}  // namespace

std::vector<Axis> with_nightly_values(std::vector<Axis> axes) {
  for (Axis& axis : axes) {
    axis.values.insert(axis.values.end(), axis.nightly.begin(), axis.nightly.end());
  }
  return axes;
}

std::vector<Axis> Selection::chosen_axes(const std::vector<Axis>& declared) const {
  std::vector<Axis> chosen = nightly ? with_nightly_values(declared) : declared;
  for (Axis& axis : chosen) {
    const auto asked = axes.find(axis.name);
    if (asked == axes.end() || axis.largest == 0) continue;
    std::set<AxisValue> sizes;
    for (const std::string& text : asked->second) {
      if (const auto size = whole_number(text)) sizes.insert(*size);
    }
    axis.values.assign(sizes.begin(), sizes.end());
  }
  return chosen;
}

bool Selection::admits(const CaseInfo& info) const {
  for (const auto& coordinate : info.axes) {
    const auto asked = axes.find(coordinate.first);
    const auto is_it = [&](const std::string& text) { return spells(text, coordinate.second); };
    if (asked != axes.end() && std::ranges::none_of(asked->second, is_it)) return false;
  }
  return filter.matches(info.name);
}

void AxesOnOffer::add(const protocol::Catalog& catalog) {
  for (const auto& kernel : catalog.kernels.kernels) values["arch"].insert(kernel.arch);
  for (const auto& family : catalog.families) {
    for (const Axis& axis : with_nightly_values(family.axes)) {
      values[axis.name].insert(axis.values.begin(), axis.values.end());
      if (axis.largest > 0) sizes.insert(axis.name);
    }
    CaseInfo flat{"", family.name, "", family.variants.at(0).name};
    read_parameters(flat);
    add(flat);
  }
}

void AxesOnOffer::add(const CaseInfo& info) {
  for (const auto& [axis, value] : info.axes) values[axis].insert(value);
}

void Selection::check_axes(const AxesOnOffer& offer) const {
  const auto& [values, sizes] = offer;
  for (const auto& [axis, asked] : axes) {
    std::vector<std::string> known;
    if (!values.contains(axis)) {
      known.reserve(values.size());
      for (const auto& entry : values) known.push_back(entry.first);
      throw InputError(fmt::format("--axis: there is no axis named '{}'; the axes are: {}", axis,
                                   fmt::join(known, ", ")));
    }
    for (const std::string& text : asked) {
      bool found = sizes.contains(axis) && whole_number(text);
      for (const AxisValue& value : values.at(axis)) {
        found = found || spells(text, value);
        known.push_back(suite::to_string(value));
      }
      if (!found) {
        throw InputError(fmt::format("--axis: {} has no value '{}'; it takes {}{}", axis, text,
                                     sizes.contains(axis) ? "whole numbers, such as " : "",
                                     fmt::join(known, ", ")));
      }
      known.clear();
    }
  }
}

void Selection::refuse() const {
  std::vector<std::string> causes;
  if (!filter.text().empty()) causes.push_back("--filter '" + filter.text() + "'");
  for (const auto& [axis, values] : axes) {
    causes.push_back(fmt::format("--axis {}={}", axis, fmt::join(values, ",")));
  }
  if (causes.empty()) throw InputError("there are no cases");
  throw InputError(
      fmt::format("no case matches {}; `tare list` shows them all", fmt::join(causes, " with ")));
}

}  // namespace tare
