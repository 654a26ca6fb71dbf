// An axis is a parameter of a family, such as its rank or its size. A point is one value for each
// axis, and the family has a case for each point and variant.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace tare::suite {

using AxisValue = std::variant<std::int64_t, std::string>;

/// One value for each of a family's axes, in the order of their declaration.
using Coordinates = std::vector<std::pair<std::string, AxisValue>>;

struct Axis {
  std::string name;
  std::vector<AxisValue> values;
  std::vector<AxisValue> nightly;  ///< Added by `--profile nightly`.
  std::int64_t largest = 0;        ///< Above 0 for a size: `--axis` may set it from 1 to this.
  bool counts_threads = false;

  /// The axis `threads`: how many the fixture is to use. Results have the speed-up over the
  /// value 1. A value above the machine's cores is skipped. `--axis` replaces the values.
  static Axis threads(const std::vector<std::int64_t>& counts);
};

/// An axis of names. `--axis` selects among them.
Axis words(std::string name, const std::vector<std::string>& values);

/// An axis of fixed numbers. `--axis` selects among them.
Axis numbers(std::string name, const std::vector<std::int64_t>& values);

/// An axis that the fixture reads at run time. `--axis` replaces its values.
Axis sizes(std::string name, const std::vector<std::int64_t>& values,
           const std::vector<std::int64_t>& nightly = {}, std::int64_t largest = 1'000'000'000);

/// Where on its family's axes a fixture is built. Throws if no axis has that name and type.
struct Point {
  Coordinates coordinates;

  std::int64_t number(const std::string& axis) const;
  const std::string& word(const std::string& axis) const;
};

std::string to_string(const AxisValue& value);

/// Every combination of the axes' `values`, the last axis running fastest.
std::vector<Coordinates> combinations(const std::vector<Axis>& axes);

/// For example `view/pointer/rank:5/layout:strided/view`.
std::string case_name(const std::string& family, const Coordinates& coordinates,
                      const std::string& variant);

}  // namespace tare::suite
