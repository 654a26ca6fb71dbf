#include "programs/sides.hpp"

#include <fmt/ranges.h>

#include "programs/command.hpp"
#include "programs/finding.hpp"
#include "revisions/build_advice.hpp"

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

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
  throw InputError(fmt::format(
      "there is no suite '{}' in {}, and no such file{}", suite, shipped_suites().string(),
      suite == "gpu"                         ? "; it is built only where nvcc is found"
      : suite.find(' ') != std::string::npos ? "; a shell command is written cmd:COMMAND"
                                             : ""));
}

/// Those of a folder that is meant for them, which is the last of the `roots`, or else those that
/// can be found under the first.
std::vector<fs::path> default_suites(const std::vector<fs::path>& roots, const Sources& sources) {
  const fs::path& own = roots.back();
  std::vector<fs::path> meant = programs_in(own);
  const bool is_for_suites = own.filename() == "suites" || fs::is_regular_file(own / "core");
  if (sources.settings.cases || (is_for_suites && !meant.empty())) return meant;
  std::vector<fs::path> found = benchmarks_under(roots.front());
  return found.empty() ? meant : found;
}

/// `roots` are the folders in which a `--suite` may lie.
std::vector<fs::path> suites_in(const std::vector<fs::path>& roots, const Sources& sources,
                                Side& side) {
  std::vector<fs::path> suites;
  for (const std::string& suite : sources.suites) {
    if (fs::path(suite).is_absolute())
      throw InputError("--suite takes a name or a relative path, not " + suite);
    const std::vector<fs::path> named = programs_named(suite, roots);
    if (named.empty()) side.absent_suites.insert(suite);
    for (const fs::path& file : named) {
      if (std::ranges::count(suites, file) == 0) suites.push_back(file);
    }
  }
  if (sources.suites.empty()) suites = default_suites(roots, sources);
  if (!suites.empty()) return suites;
  const std::vector<fs::path> found = benchmarks_under(roots.front());
  if (found.empty() && side.sources && sources.builder.command == revisions::Builder().command &&
      !sources.settings.cases)
    throw revisions::lack_of_benchmarks(*side.sources);
  if (sources.suites.empty()) {
    throw InputError(
        fmt::format("there is no benchmark program in {}; name yours with --suite PATH",
                    roots.front().string()));
  }
  std::string names;
  for (const fs::path& file : found)
    names += (names.empty() ? "; it has " : ", ") + file.filename().string();
  throw InputError(fmt::format("there is no {} in {} (--suite){:.300}",
                               fmt::join(sources.suites, " or "), roots.front().string(), names));
}

std::optional<std::string> command_in(const std::string& label) {
  return label.starts_with("cmd:") ? std::optional(label.substr(4)) : std::nullopt;
}

void add(Side& side, const std::shared_ptr<Program>& program) {
  for (const auto& other : side.programs) {
    if (other->name != program->name) continue;
    throw InputError("two suites are named " + other->name +
                     (side.is_folder ? "; choose one's folder with --suite" : ""));
  }
  side.programs.push_back(program);
}

void add_program(Side& side, const fs::path& path, const Settings& settings) {
  add(side, open_program(path, settings));
}

const revisions::Build& build(Side& side, const std::string& revision,
                              const revisions::Builder& builder) {
  side.commit = revisions::find_commit(revision);
  const revisions::Build& built = revisions::build_revision(revision, builder);
  side.inputs_checksum += built.sources_checksum;
  side.sources = built.folder;
  side.original = fs::absolute(builder.folder);
  side.has_taken = built.has_taken;
  return built;
}

void open_folder_for_command(Side& side, const Sources& sources) {
  const Settings& settings = sources.settings;
  if (!sources.suites.empty()) throw InputError("give --command or --suite, and not both");
  const std::string& command = settings.command.value();
  check_command(command, settings);  // Wrong arguments are refused before anything is built.
  fs::path folder = side.label;
  if (const auto revision = revision_in(side.label)) {
    revisions::Builder builder = sources.builder;
    if (builder.command == revisions::Builder().command)
      builder.command = fmt::format("if [ -e CMakeLists.txt ]; then {}; fi", builder.command);
    // A command may change its folder, and --prepare often empties it. This remark gives it one of
    // its own in the cache.
    builder.command += "\n# for a command " + os::checksum(settings.prepare.value_or(""));
    folder = build(side, *revision, builder).folder;
  } else if (!fs::is_directory(folder)) {
    throw InputError(
        "--command needs git:REV or a folder to run in; two different commands are "
        "compared as 'cmd:A' 'cmd:B', without --command");
  }
  add(side, open_command(command, fs::absolute(folder), settings));
}

void open_named(Side& side, const Sources& sources) {
  Settings settings = sources.settings;
  const auto add_suite = [&](const std::string& suite) {
    const auto command = command_in(suite);
    add(side, command ? open_command(*command, {}, settings)
                      : open_program(locate_suite(suite), settings));
  };
  std::ranges::for_each(sources.suites, add_suite);
  if (settings.command) add_suite("cmd:" + *settings.command);
  // Where no program takes arguments, `--` just ends the options.
  if (std::ranges::none_of(side.programs,
                           [](auto& one) { return one->framework->takes_arguments; })) {
    std::ranges::for_each(std::exchange(settings.arguments, {}), add_suite);
  }
  if (!side.programs.empty()) return;
  add_suite("core");
  if (fs::exists(shipped_suites() / "gpu")) return add_suite("gpu");
  side.notes.push_back({NoteCode::no_gpu_suite, "The gpu suite was left out of this build."});
}

void open_labelled(Side& side, const Sources& sources) {
  if (sources.settings.command) return open_folder_for_command(side, sources);
  if (const auto command = command_in(side.label))
    return add(side, open_command(*command, {}, sources.settings));
  std::vector<fs::path> roots;
  Settings settings = sources.settings;
  if (const auto revision = revision_in(side.label)) {
    if (side.role == "base" && sources.suites.empty())
      revisions::warn_of_own_project(sources.builder);
    const revisions::Build& built = build(side, *revision, sources.builder);
    roots = {built.folder, built.folder / "build", built.folder / "build/suites"};
    settings.folder = std::make_shared<WorkingFolder>(built, settings.arguments);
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
    throw InputError(
        "there is no such file or folder; a revision is written git:REV, and a shell command "
        "cmd:COMMAND");
  }
  side.is_folder = true;
  for (const fs::path& path : suites_in(roots, sources, side)) add_program(side, path, settings);
}

}  // namespace

std::optional<std::string> revision_in(const std::string& label) {
  return label.starts_with("git:") ? std::optional(label.substr(4)) : std::nullopt;
}

Side open_side(const std::string& role, const std::string& label, const Sources& sources) {
  const auto is_revision = [](const std::string& suite) { return revision_in(suite).has_value(); };
  if (const auto named = std::ranges::find_if(sources.suites, is_revision);
      label.empty() && named != sources.suites.end()) {
    Sources within = sources;
    if (std::erase_if(within.suites, is_revision) > 1) throw InputError("give only one git:REV");
    return open_side(role, *named, within);
  }
  Side side{role, label};
  os::check_input(sources.settings.input);
  for (const std::string& argument : sources.settings.arguments) os::check_input(argument);
  side.inputs_checksum =
      os::checksum(fmt::format("{}\n", fmt::join(sources.settings.arguments, "\n"))) +
      os::checksum_of_file(sources.settings.input);
  for (const auto& command : {sources.settings.command, sources.settings.prepare}) {
    if (command) side.inputs_checksum += os::checksum(*command);
  }
  if (sources.settings.cases) side.inputs_checksum += os::checksum(sources.settings.cases->text());
  label.empty() ? open_named(side, sources) : side.blamed([&] { open_labelled(side, sources); });
  return side;
}

}  // namespace tare::programs
