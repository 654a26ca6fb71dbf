#include "revisions/added_flags.hpp"

#include <fstream>

#include "model/pattern.hpp"

namespace tare::revisions {

std::optional<std::string> with_own_flags(const std::string& command,
                                          const std::filesystem::path& tree,
                                          const std::set<std::string>& files) {
  // Make's conditions, the shell's, autoconf, CMake's call of another build system, and nvcc.
  const Pattern own_flags(
      R"(C(XX)?FLAGS\s*\?=|(ifn?def|origin)\s+C(XX)?FLAGS|ifn?eq.*\(C(XX)?FLAGS\)|)"
      R"(\$\{C(XX)?FLAGS:?[-=+]|-[zn] "?\$\{?C(XX)?FLAGS|AC_PROG_C(C|XX)|CONFIGURE_COMMAND|)"
      R"((nvcc|NVCC).*\$[({]?C(XX)?FLAGS)");
  if (own_flags.matches(command)) return "the build command";
  // These two add the variables to their own flags, and read no Makefile of the project's.
  const Pattern steers_the_build(
      Pattern(R"(\b(cmake|meson)\b)").matches(command)
          ? R"(CMakeLists\.txt$|\.cmake$)"
          : R"((CMakeLists\.txt|[Mm]akefile[^/]*|configure[^/]*|\.(cmake|mk|mak|inc|sh))$)");
  for (const std::string& name : files) {
    if (!steers_the_build.matches(name)) continue;
    std::ifstream text(tree / name);
    for (std::string line; std::getline(text, line);) {
      if (own_flags.matches(line.substr(0, 1000))) return name;
    }
  }
  return std::nullopt;
}

}  // namespace tare::revisions
