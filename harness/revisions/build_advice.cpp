#include "revisions/build_advice.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <set>

#include "model/pattern.hpp"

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

std::set<fs::path> benchmark_folders(const fs::path& project) {
  std::set<fs::path> folders(fs::directory_iterator(project), {});
  const Pattern name(R"(^([Bb]ench|[Pp]erf)[\w-]*$)");
  std::erase_if(folders, [&](const fs::path& folder) { return !name.matches(folder.filename()); });
  return folders;
}

/// The name of a folder of benchmarks that is a CMake project, and no part of the top one.
std::optional<std::string> own_project(const fs::path& project) {
  std::optional<std::string> last;
  for (const fs::path& folder : benchmark_folders(project)) {
    const std::string name = folder.filename();
    if (!found_in(folder / "CMakeLists.txt", R"(^\s*(project)\s*\()").empty() &&
        found_in(project / "CMakeLists.txt", R"(^\s*(add_subdirectory)\s*\(\s*)" + name + R"(\b)")
            .empty())
      last = name;
  }
  return last;
}

}  // namespace

void warn_of_own_project(const Builder& builder) {
  if (builder.command != Builder().command) return;
  const auto apart = own_project(builder.folder);
  if (!apart) return;
  builder.tell(*apart +
               "/ is a project of its own, which the default build leaves out. If it has your "
               "benchmarks, stop and write this into tare.toml:");
  builder.tell(fmt::format("build = '{}'", cmake_command(*apart, "")));
}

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
  std::vector<std::string> targets;
  for (const fs::path& folder : benchmark_folders(copy))
    std::ranges::copy(excluded_targets(folder / "CMakeLists.txt"), std::back_inserter(targets));
  const auto apart = std::ranges::any_of(options, is_plainly_it) ? std::nullopt : own_project(copy);
  if (apart) settings.clear();

  std::string message = "CMake's default build made no benchmark program. ";
  if (!options.empty())
    message += fmt::format("These options look like benchmarks: {}. ", fmt::join(options, ", "));
  if (apart) message += *apart + "/ is a project of its own. ";
  const bool has_guess = apart || !settings.empty() || !targets.empty();
  InputError error(message + (has_guess ? "Write this into tare.toml:"
                                        : "Write into tare.toml how yours are built, as in:"));
  error.quoted = {
      fmt::format(
          "build = '{}{}{}'",
          cmake_command(apart.value_or("."),
                        has_guess ? fmt::to_string(fmt::join(settings, "")) : " -DOPTION=ON"),
          targets.empty() ? "" : " --target ", fmt::join(targets, " ")),
      "# suite = ['NAME']  # Only these, or a program whose framework tare does not know."};
  return error;
}

}  // namespace tare::revisions
