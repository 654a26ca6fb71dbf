#include "programs/sides.hpp"

#include <fmt/ranges.h>
#include <strings.h>

#include <fstream>

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

/// By its first bytes, since result files from other systems are often marked executable.
bool is_program(const fs::path& file, bool or_script = true) {
  std::string start(4, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), 4);
  return start == "\177ELF" || (or_script && start.starts_with("#!"));
}

/// In the build folder, or where they were installed.
fs::path shipped_suites() {
  const fs::path here = os::own_folder();
  return fs::is_directory(here / "suites") ? here / "suites"
                                           : (here / TARE_INSTALLED_SUITES).lexically_normal();
}

/// A shipped suite's name, or a path.
fs::path locate_suite(const std::string& suite) {
  if (suite.find('/') != std::string::npos) return suite;
  if (fs::is_regular_file(shipped_suites() / suite)) return shipped_suites() / suite;
  if (fs::is_regular_file(suite)) return suite;
  throw InputError(fmt::format("there is no suite '{}' in {}, and no such file{}", suite,
                               shipped_suites().string(),
                               suite == "gpu" ? "; it is built only where nvcc is found" : ""));
}

template <class Predicate>
std::vector<fs::path> files_in(const fs::path& folder, const Predicate& is_wanted) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && is_wanted(entry.path())) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

/// Scripts count only in a folder that is named for suites. Elsewhere they may do anything.
std::vector<fs::path> programs_in(const fs::path& folder) {
  const bool has_core = fs::exists(folder / "core");
  return files_in(folder, [&](const fs::path& file) {
    const std::string name = file.filename();
    return (!has_core || name == "core" || name == "gpu") &&
           is_program(file, folder.filename() == "suites") &&
           name.find(".so") == std::string::npos && file.extension() != ".o";
  });
}

/// Not hidden ones, such as those that macOS puts into an archive.
std::vector<fs::path> result_files_in(const fs::path& folder) {
  return files_in(folder, [](const fs::path& file) {
    return strcasecmp(file.extension().c_str(), ".json") == 0 && file.filename().string()[0] != '.';
  });
}

/// `roots` are the folders in which a `--suite` may lie; the last is that of the default suites.
std::vector<fs::path> suites_in(const std::vector<fs::path>& roots, const Sources& sources) {
  std::vector<fs::path> suites;
  for (const std::string& suite : sources.suites) {
    if (fs::path(suite).is_absolute())
      throw InputError("--suite takes a name or a relative path, not " + suite);
    const auto root =
        std::ranges::find_if(roots, [&](auto& in) { return fs::is_regular_file(in / suite); });
    if (root != roots.end()) suites.push_back(*root / suite);
  }
  if (sources.suites.empty() && fs::is_directory(roots.back())) suites = programs_in(roots.back());
  if (suites.empty()) {
    throw InputError(sources.suites.empty()
                         ? fmt::format("there is no executable in {}; name yours with --suite PATH",
                                       roots.back().string())
                         : fmt::format("there is no {} in {} (--suite)",
                                       fmt::join(sources.suites, " or "), roots.front().string()));
  }
  return suites;
}

void add_program(Side& side, const fs::path& path, const Settings& settings) {
  for (const auto& other : side.programs) {
    if (other->name == path.filename()) throw InputError("two suites are named " + other->name);
  }
  side.programs.push_back(open_program(path, settings));
}

void open_named(Side& side, const Sources& sources) {
  Settings settings = sources.settings;
  const auto add = [&](const std::string& suite) {
    add_program(side, locate_suite(suite), settings);
  };
  std::ranges::for_each(sources.suites, add);
  // Where no program takes arguments, `--` just ends the options.
  if (std::ranges::none_of(side.programs,
                           [](auto& one) { return one->framework->takes_arguments; })) {
    std::ranges::for_each(std::exchange(settings.arguments, {}), add);
  }
  if (!side.programs.empty()) return;
  add("core");
  if (fs::exists(shipped_suites() / "gpu")) return add("gpu");
  side.notes.push_back({NoteCode::no_gpu_suite, "The gpu suite was left out of this build."});
}

void open_labelled(Side& side, const Sources& sources) {
  std::vector<fs::path> roots;
  if (const auto revision = revision_in(side.label)) {
    side.commit = revisions::find_commit(*revision);
    const revisions::Build& build = revisions::build_revision(*revision, sources.builder);
    side.inputs_checksum += build.sources_checksum;
    const fs::path root = side.sources.emplace(build.folder);
    roots = {root, root / "build", root / "build/suites"};
  } else if (const fs::path path = side.label;
             fs::is_directory(path) &&
             (side.label.find('/') != std::string::npos || !fs::exists(shipped_suites() / path))) {
    roots = {path};
    // The top of a build folder holds other tools too, which must not be run.
    if (fs::is_directory(path / "suites") || fs::exists(path / "CMakeCache.txt") ||
        !sources.suites.empty())
      roots.push_back(path / "suites");
    if (roots.size() == 1 && programs_in(path).empty()) side.files = result_files_in(path);
    if (!side.files.empty()) return;
  } else if (const fs::path found = locate_suite(side.label); is_program(found)) {
    return add_program(side, found, sources.settings);
  } else if (fs::exists(found)) {
    side.files = {found};
    return;
  } else {
    throw InputError("there is no such file or folder; a revision is written git:REV");
  }
  side.is_folder = true;
  for (const fs::path& path : suites_in(roots, sources)) add_program(side, path, sources.settings);
}

}  // namespace

std::optional<std::string> revision_in(const std::string& label) {
  return label.starts_with("git:") ? std::optional(label.substr(4)) : std::nullopt;
}

Side open_side(const std::string& role, const std::string& label, const Sources& sources) {
  Side side{role, label};
  side.inputs_checksum =
      os::checksum(fmt::format("{}\n", fmt::join(sources.settings.arguments, "\n"))) +
      os::checksum_of_file(sources.settings.input);
  label.empty() ? open_named(side, sources) : side.blamed([&] { open_labelled(side, sources); });
  return side;
}

}  // namespace tare::programs
