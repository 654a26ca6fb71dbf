#include "cli/sides.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "report/terminal.hpp"

namespace tare::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view git_prefix = "git:";

/// By its first bytes, since result files from other systems are often marked executable.
bool is_program(const fs::path& file) {
  std::string start(4, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), 4);
  return start == "\177ELF" || start.starts_with("#!");
}

fs::path cache_folder(const Options& options) {
  if (options.cache) return *options.cache;
  for (const auto& [variable, rest] :
       {std::pair("XDG_CACHE_HOME", "tare"), {"HOME", ".cache/tare"}}) {
    const char* const value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return fs::path(value) / rest;
  }
  throw InputError("there is no home folder to build revisions in; give --cache");
}

/// `roots` are the folders in which a `--suite` may lie; the last is that of the default suites.
std::vector<fs::path> suites_in(const std::vector<fs::path>& roots, const Options& options) {
  std::vector<fs::path> suites;
  for (const std::string& suite : options.suites) {
    if (fs::path(suite).is_absolute())
      throw InputError("--suite takes a name or a relative path, not " + suite);
    const auto root = std::find_if(roots.begin(), roots.end(), [&](const fs::path& folder) {
      return fs::is_regular_file(folder / suite);
    });
    if (root != roots.end()) suites.push_back(*root / suite);
  }
  if (options.suites.empty() && fs::is_directory(roots.back())) {
    const bool has_core = fs::exists(roots.back() / "core");
    for (const auto& entry : fs::directory_iterator(roots.back())) {
      const std::string name = entry.path().filename();
      const bool wanted = !has_core || name == "core" || name == "gpu";
      if (wanted && entry.is_regular_file() && is_program(entry) &&
          name.find(".so") == std::string::npos) {
        suites.push_back(entry);
      }
    }
    std::sort(suites.begin(), suites.end());
  }
  if (suites.empty()) {
    throw InputError(options.suites.empty()
                         ? fmt::format("there is no executable in {}; name yours with --suite PATH",
                                       roots.back().string())
                         : fmt::format("there is no {} in {} (--suite)",
                                       fmt::join(options.suites, " or "), roots.front().string()));
  }
  return suites;
}

void resolve(Side& side, const Options& options, const Console& console,
             std::optional<double> build_seconds) {
  if (side.label.starts_with(git_prefix)) {
    const std::string revision = side.label.substr(git_prefix.size());
    side.commit = measure::find_commit(revision);
    measure::Workshop workshop{
        cache_folder(options), options.build_command,
        [&](const std::string& line) { console.err << report::printable(line) << '\n'; }};
    workshop.timeout = build_seconds.value_or(workshop.timeout);
    const fs::path root = measure::build_revision(revision, workshop);
    side.sources = root;
    side.is_folder = true;
    side.suites = suites_in({root, root / "build", root / "build/suites"}, options);
  } else if (const fs::path path = side.label;
             fs::is_directory(path) &&
             (side.label.find('/') != std::string::npos || !fs::exists(shipped_suites() / path))) {
    side.is_folder = true;
    side.suites = suites_in({path, path / "suites"}, options);
  } else if (const fs::path found = locate_suite(side.label); is_program(found)) {
    side.suites = {found};
  } else if (fs::exists(found)) {
    side.file = found;
  } else {
    throw InputError("there is no such file or folder; a revision is written git:REV");
  }
}

}  // namespace

fs::path shipped_suites() {
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  return fs::is_directory(here / "suites") ? here / "suites"
                                           : (here / TARE_INSTALLED_SUITES).lexically_normal();
}

fs::path locate_suite(const std::string& suite) {
  if (suite.find('/') != std::string::npos) return suite;
  if (fs::is_regular_file(shipped_suites() / suite)) return shipped_suites() / suite;
  if (fs::is_regular_file(suite)) return suite;
  throw InputError(fmt::format("there is no suite '{}' in {}, and no such file{}", suite,
                               shipped_suites().string(),
                               suite == "gpu" ? "; it is built only where nvcc is found" : ""));
}

Side resolve_side(const char* role, const std::string& label, const Options& options,
                  const Console& console, std::optional<double> build_seconds) {
  Side side{role, label};
  side.blamed([&] { resolve(side, options, console, build_seconds); });
  return side;
}

std::pair<Side, Side> resolve_sides(const Options& options, const Console& console) {
  if (options.head.starts_with(git_prefix)) {
    Side{"head", options.head}.blamed(
        [&] { measure::find_commit(options.head.substr(git_prefix.size())); });
    Side base = resolve_side("base", options.base, options, console);
    return {base, resolve_side("head", options.head, options, console)};
  }
  Side head = resolve_side("head", options.head, options, console);
  return {resolve_side("base", options.base, options, console), head};
}

}  // namespace tare::cli
