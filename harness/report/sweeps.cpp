#include "report/sweeps.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "model/parameters.hpp"

namespace tare::report {
namespace {

constexpr std::size_t most_of_changes = 3;
constexpr std::size_t most_without_base = 6;
constexpr double least_range_of_sizes = 16;

using Axes = std::vector<std::size_t>;

/// The timed cases that differ from `through` on those axes at most.
std::map<Coordinates, std::size_t> line_along(const Axes& free, const Case& through,
                                              const Run& run) {
  const CaseInfo& own = through.info;
  std::map<Coordinates, std::size_t> line;
  for (std::size_t k = 0; k != run.cases.size(); ++k) {
    const Case& item = run.cases[k];
    if (item.info.family != own.family || item.info.suite != own.suite ||
        item.info.variant != own.variant || item.info.axes.size() != own.axes.size() ||
        !item.head.time || item.head.is_zero() ||
        (through.base && !(item.base && item.base->time && item.assessment.change)))
      continue;
    Coordinates moved = item.info.axes;
    for (const std::size_t axis : free) {
      if (moved[axis].second.index() == 0) moved[axis].second = own.axes[axis].second;
    }
    if (moved == own.axes) line.emplace(item.info.axes, k);
  }
  return line;
}

/// Along the one axis that gives the most points. Where none gives any, as with square matrices,
/// along all that are numbers.
std::optional<Sweep> sweep_through(const Case& through, const Run& run) {
  const CaseInfo& own = through.info;
  Axes numeric;
  for (std::size_t axis = 0; axis != own.axes.size(); ++axis) {
    if (own.axes[axis].second.index() == 0) numeric.push_back(axis);
  }
  if (numeric.empty()) return std::nullopt;
  const auto points = [&](std::size_t axis) { return line_along({axis}, through, run).size(); };
  const std::size_t best = std::ranges::max(numeric, {}, points);
  const Axes free = points(best) > 1 ? Axes{best} : numeric;
  const auto line = line_along(free, through, run);
  if (line.size() < 2) return std::nullopt;

  Sweep sweep{own.family + (own.variant.empty() ? "" : " ") + own.variant, ""};
  for (std::size_t axis = 0; axis != own.axes.size(); ++axis) {
    const auto& [name, value] = own.axes[axis];
    if (std::ranges::count(free, axis) == 0) {
      sweep.title += fmt::format(", {} {}", name, suite::to_string(value));
    } else {
      sweep.axis += (sweep.axis.empty() ? "" : " / ") +
                    (free.size() == 1 && is_unnamed_axis(name) ? "argument" : name);
    }
  }
  for (const auto& [axes, place] : line) {
    std::vector<std::int64_t> numbers;
    for (const std::size_t axis : free) numbers.push_back(std::get<0>(axes[axis].second));
    sweep.cases.push_back(place);
    sweep.ticks.push_back(fmt::to_string(fmt::join(numbers, "/")));
    sweep.sizes.push_back(static_cast<double>(numbers[0]));
  }
  if (free.size() != 1 || !run.metric.is_time() || sweep.sizes[0] < 1 ||
      sweep.sizes.back() < least_range_of_sizes * sweep.sizes[0])
    sweep.sizes.clear();
  return sweep;
}

/// No more than one for a family.
std::vector<Sweep> sweeps_through(const std::vector<const Case*>& cases, std::size_t most,
                                  const Run& run) {
  constexpr std::size_t most_tries = 100;
  std::vector<Sweep> sweeps;
  std::set<std::pair<std::string, std::string>> tried;
  for (const Case* item : cases) {
    if (sweeps.size() == most || tried.size() == most_tries) break;
    if (item->info.axes.empty() || !tried.emplace(item->info.suite, item->info.family).second)
      continue;
    if (const auto sweep = sweep_through(*item, run)) sweeps.push_back(*sweep);
  }
  return sweeps;
}

}  // namespace

std::vector<Sweep> sweeps_of_changes(const Run& run) {
  const Verdict wanted =
      run.count(Verdict::regressed) != 0 ? Verdict::regressed : Verdict::improved;
  std::vector<const Case*> cases;
  for (const Case& item : run.cases) {
    if (item.verdict() == wanted && item.base && item.assessment.change) cases.push_back(&item);
  }
  std::ranges::stable_sort(cases, {}, [](const Case* item) {
    return -std::abs(std::log(item->assessment.change.value().ratio.value));
  });
  return sweeps_through(cases, most_of_changes, run);
}

std::vector<Sweep> sweeps_without_base(const Run& run) {
  std::vector<const Case*> cases;
  for (const Case& item : run.cases) {
    if (run.base.empty() && item.info.is_flat()) cases.push_back(&item);
  }
  return sweeps_through(cases, most_without_base, run);
}

}  // namespace tare::report
