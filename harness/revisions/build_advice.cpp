#include "revisions/build_advice.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <set>

#include "model/pattern.hpp"
#include "revisions/build.hpp"

namespace tare::revisions {
namespace {

namespace fs = std::filesystem;

/// The first group of the pattern, from each line that has it.
std::vector<std::string> found_in(const fs::path& file, const std::string& expression) {
  const Pattern pattern(expression);
  std::vector<std::string> found;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) found.push_back(pattern.part_of(line));
  std::erase(found, "");
  return found;
}

/// Those that `cmake --build` leaves out unless they are named.
std::vector<std::string> excluded_targets(const fs::path& list) {
  std::vector<std::string> targets;
  for (const std::string& name :
       found_in(list, R"(^\s*add_executable\s*\(\s*(\$\{\w+\}|[\w.+-]+)\s.*EXCLUDE_FROM_ALL)")) {
    const std::string variable = Pattern(R"(^\$\{(\w+))").part_of(name);
    if (variable.empty()) targets.push_back(name);
    if (!variable.empty()) {
      std::ranges::copy(found_in(list, R"(^\s*set\s*\(\s*)" + variable + R"(\s+([\w.+-]+)\s*\))"),
                        std::back_inserter(targets));
    }
  }
  return targets;
}

}  // namespace

InputError lack_of_benchmarks(const fs::path& copy) {
  const std::vector<std::string> options = found_in(
      copy / "build/CMakeCache.txt",
      R"(^(\w*(?:BENCH|[Bb]ench|PERF(?!ORM_))\w*):BOOL=(?:OFF|Off|off|FALSE|False|NO|0)$)");
  std::vector<std::string> settings;
  const auto is_plainly_it = [](auto& name) { return Pattern("(?i)benchmarks?$").matches(name); };
  for (const std::string& name : options) {
    if (is_plainly_it(name) || std::ranges::none_of(options, is_plainly_it))
      settings.push_back(" -D" + name + "=ON");
  }
  std::string source = ".";
  std::vector<std::string> targets;
  for (const fs::path& folder : std::set<fs::path>(fs::directory_iterator(copy), {})) {
    const std::string name = folder.filename();
    const fs::path list = folder / "CMakeLists.txt";
    if (!Pattern(R"(^([Bb]ench|[Pp]erf)[\w-]*$)").matches(name)) continue;
    std::ranges::copy(excluded_targets(list), std::back_inserter(targets));
    if (!found_in(list, R"(^\s*(project)\s*\()").empty() &&
        found_in(copy / "CMakeLists.txt", R"(^\s*(add_subdirectory)\s*\(\s*)" + name + R"(\b)")
            .empty())
      source = name;
  }
  const bool is_apart = source != "." && std::ranges::none_of(options, is_plainly_it);
  if (!is_apart) source = ".";
  if (is_apart) settings.clear();

  std::string message = "CMake's default build made no benchmark program. ";
  if (!options.empty())
    message += fmt::format("These options look like benchmarks: {}. ", fmt::join(options, ", "));
  if (is_apart) message += source + "/ is a project of its own. ";
  const bool has_guess = is_apart || !settings.empty() || !targets.empty();
  InputError error(message + (has_guess ? "Write this into tare.toml:"
                                        : "Write into tare.toml how yours are built, as in:"));
  error.quoted = {
      fmt::format("build = '{}{}{}'",
                  cmake_command(
                      source, has_guess ? fmt::to_string(fmt::join(settings, "")) : " -DOPTION=ON"),
                  targets.empty() ? "" : " --target ", fmt::join(targets, " ")),
      "# suite = ['NAME']  # Only these, or a program whose framework tare does not know."};
  return error;
}

}  // namespace tare::revisions
