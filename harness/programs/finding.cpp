#include "programs/finding.hpp"

#include <fnmatch.h>

#include <fstream>

#include "formats/result_files.hpp"
#include "programs/program.hpp"

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

bool has_executables_name(const fs::path& file) {
  return !os::is_library_name(file) && file.extension() != ".o";
}

std::vector<fs::path> files_in(const fs::path& folder, const auto& is_wanted) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (fs::is_regular_file(file) && is_wanted(file)) files.push_back(file);
  }
  return files;
}

/// A link would give a program a second time.
std::vector<fs::path> executables_under(const fs::path& folder) {
  static const Pattern of_others(R"(^(\..*|CMakeFiles|_deps|meson-private|vcpkg_installed)$)");
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder,
                                              fs::directory_options::skip_permission_denied);
       entry != fs::recursive_directory_iterator(); ++entry) {
    const fs::file_status status = entry->symlink_status();
    const fs::path& path = entry->path();
    if (fs::is_directory(status) && of_others.matches(path.filename()))
      entry.disable_recursion_pending();
    if (fs::is_regular_file(status) &&
        (status.permissions() & fs::perms::owner_exec) != fs::perms::none &&
        has_executables_name(path) && is_compiled(path))
      files.push_back(path);
  }
  std::ranges::sort(files);
  return files;
}

bool has_benchmarks(const fs::path& file) {
  const Binary binary(file);
  const auto holds = [&](const char* sign) { return sign != nullptr && binary.contains(sign); };
  // A copy of the driver holds every sign.
  return std::ranges::any_of(all_frameworks(),
                             [&](const Framework& framework) {
                               return std::ranges::any_of(framework.signs, holds);
                             }) &&
         !holds("TARE_GATE_FILE");
}

}  // namespace

bool is_program(const fs::path& file, bool or_script) {
  std::string start(2, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), 2);
  return is_compiled(file) || (or_script && start == "#!");
}

/// Scripts count only in a folder that is named for suites. Elsewhere they may do anything.
std::vector<fs::path> programs_in(const fs::path& folder) {
  const bool has_core = fs::is_regular_file(folder / "core");
  return files_in(folder, [&](const fs::path& file) {
    return (!has_core || file.filename() == "core" || file.filename() == "gpu") &&
           is_program(file, folder.filename() == "suites") && has_executables_name(file);
  });
}

/// Not hidden ones, such as those that macOS puts into an archive.
std::vector<fs::path> result_files_in(const fs::path& folder) {
  return files_in(folder, [](const fs::path& file) {
    return formats::is_result_file(file) && file.filename().string()[0] != '.';
  });
}

std::vector<fs::path> benchmarks_under(const fs::path& folder) {
  std::vector<fs::path> files = executables_under(folder);
  std::erase_if(files, std::not_fn(has_benchmarks));
  return files;
}

std::vector<fs::path> programs_named(const std::string& suite, const std::vector<fs::path>& roots) {
  for (const fs::path& root : roots) {
    if (fs::is_regular_file(root / suite)) return {root / suite};
  }
  const bool is_glob = suite.find_first_of("*?[") != std::string::npos;
  const std::string wanted = (fs::path(suite) / "").lexically_normal().parent_path();
  const auto fits = [&](const std::string& glob, const fs::path& name) {
    return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  };
  std::vector<fs::path> files = executables_under(roots.front());
  std::erase_if(files, [&](const fs::path& file) {
    if (!is_glob && file.filename() == suite) return false;
    const auto is_meant = [&](const fs::path& root) {
      const fs::path within = file.lexically_relative(root);
      return wanted == "." || fits(wanted, within) || fits(wanted + "/*", within);
    };
    return !(fits(wanted, file.filename()) || std::ranges::any_of(roots, is_meant)) ||
           !has_benchmarks(file);
  });
  return files;
}

}  // namespace tare::programs
