#include "formats/printed_lines.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <boost/regex.hpp>
#include <cmath>
#include <sstream>

namespace tare::formats {
namespace {

/// No result is that long, and a pattern such as ^(.+?) *: would take long to find that out.
constexpr std::size_t longest_line = 2000;

/// What the last digit of a number is worth.
double last_digit_of(const std::string& number) {
  const std::size_t end = std::min(number.find_first_of("eE"), number.size());
  const std::size_t point = std::min(number.find('.'), end - 1);
  const double exponent = end == number.size() ? 0 : std::strtod(&number[end + 1], nullptr);
  return std::pow(10, exponent - static_cast<double>(end - 1 - point));
}

/// The most specific first.
constexpr std::array likely_patterns = {
    R"(^(?<name>.+?) *[:=] *(?<value>\d[\d.,e+-]*) *(?<unit>(?:[num]?s|[a-zA-Z]+/s)\b\S*))",
    R"(^(?<name>.+?)\s+(?<value>\d[\d.,e+-]*) *(?<unit>(?:[num]?s|[a-zA-Z]+/s)\b\S*))",
    R"(^(?<name>.+?)[:=\s]+(?<value>\d[\d.,e+-]*) *(?<unit>[a-zA-Z]\S*))",
    R"(^(?<name>.+?)[:=,;\s]+(?<value>\d[\d.e+-]*)\s*$)"};

}  // namespace

std::string as_shown(std::string line) {
  static const boost::regex colour("\x1b\\[[0-9;]*[A-Za-z]");
  line.erase(line.find_last_not_of('\r') + 1);
  line.erase(0, line.rfind('\r') + 1);
  if (line.starts_with("\ufeff")) line.erase(0, 3);
  if (line.size() > longest_line) return "";
  return line.find('\x1b') == std::string::npos ? line : boost::regex_replace(line, colour, "");
}

// Python spells a named group (?P<name>...).
CasePattern::CasePattern(const std::string& expression)
    : pattern_(boost::regex_replace(expression, boost::regex(R"(\(\?P<)"), R"(\(\?<)")) {
  for (const char* group : {"name", "value"}) {
    if (text().find(fmt::format("(?<{}>", group)) != std::string::npos) continue;
    throw InputError(
        fmt::format("the pattern needs a group (?<{}>...), as in '{}'", group, likely_patterns[0]));
  }
}

bool CasePattern::gives_value(const std::string& line) const {
  return !pattern_.groups_in(as_shown(line), {"value"})[0].empty();
}

std::vector<Figure> CasePattern::figures_in(const std::string& output) const {
  std::vector<Figure> figures;
  std::string heading;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    auto groups = pattern_.groups_in(as_shown(line), {"name", "value", "unit", "heading"});
    for (std::string& each : groups) boost::trim(each);
    if (!groups[3].empty()) heading = groups[3] + '/';
    if (groups[1].empty()) continue;
    const double value = number_in(groups[1]);
    if (groups[0].empty() || std::isnan(value)) {
      throw InputError(fmt::format("--cases finds {} in the line '{:.200}'",
                                   groups[0].empty() ? "no name" : "no number with a decimal point",
                                   as_shown(line)));
    }
    figures.push_back({heading + groups[0], value, groups[2], last_digit_of(groups[1])});
  }
  return figures;
}

void refuse_unmatched(const std::string& output) {
  constexpr std::size_t shown = 8;
  constexpr std::size_t tried = 1000;
  std::vector<std::string> first;
  std::istringstream lines(output);
  for (std::string line; first.size() != tried && std::getline(lines, line);) {
    if (!as_shown(line).empty()) first.push_back(as_shown(line).substr(0, 200));
  }
  if (first.empty()) throw InputError("it printed nothing in which --cases could match");
  const auto* const fitting = std::ranges::find_if(likely_patterns, [&](const char* pattern) {
    return std::ranges::any_of(first,
                               std::bind_front(&CasePattern::gives_value, CasePattern(pattern)));
  });
  InputError error(fmt::format("no line matches --cases; try --cases '{}'. Its output begins:",
                               fitting == likely_patterns.end() ? likely_patterns[0] : *fitting));
  first.resize(std::min(shown, first.size()));
  error.quoted = first;
  throw InputError(error);
}

}  // namespace tare::formats
