#include "report/one_cause.hpp"

#include <fmt/ranges.h>

#include <map>
#include <span>

namespace tare::report {
namespace {

/// Of a function's name. A short one, such as `run`, keeps its class.
std::string last_part_of(const std::string& function) {
  constexpr std::size_t shortest = 11;
  const std::size_t colons =
      function.rfind("::", function.size() - std::min(function.size(), shortest + 2));
  return colons == std::string::npos ? function : function.substr(colons + 2);
}

}  // namespace

void name_by_cause(const Group& group, const Case& worst, Line& line) {
  std::map<std::string, int> places;
  for (const Case* item : group.cases) {
    if (!item->assessment.cause) continue;
    // Its notes have the namespaces and the folders.
    Frame cause = *item->assessment.cause;
    cause.function = last_part_of(cause.function);
    cause.file.erase(0, cause.file.rfind('/') + 1);
    ++places[cause.spelled()];
  }
  line.name = fmt::format(
      "{} cases, all through {}", line.cases,
      std::ranges::max_element(places, {}, [](auto& one) { return one.second; })->first);
  line.where.clear();
  line.worst = worst.info.name;
  std::map<std::string, std::vector<std::string>> names;
  for (const Group& part : group.parts) {
    const CaseInfo& info = part.cases[0]->info;
    if (part.cases.size() == 1) {
      names[info.variant.empty() ? info.family : info.name].push_back(info.name);
    } else {
      line.parts.push_back(info.family + (info.variant.empty() ? "" : " ") + info.variant +
                           (part.where.empty() ? "" : " (" + part.where + ")"));
    }
  }
  for (const auto& [stem, all] : names)
    line.parts.push_back(all.size() == 1 ? all[0] : fmt::format("{} ({} cases)", stem, all.size()));
}

std::string parts_in_words(const Line& line, std::size_t most) {
  if (line.parts.empty()) return "";
  const auto shown = std::span(line.parts).first(std::min(most, line.parts.size()));
  const std::size_t untold = line.parts.size() - shown.size();
  return fmt::format("in {}{}", fmt::join(shown, ", "),
                     untold == 0 ? "" : fmt::format(" and {} more", untold));
}

}  // namespace tare::report
