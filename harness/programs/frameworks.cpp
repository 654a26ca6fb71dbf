// Finds out which framework an executable was written with.
#include "programs/program.hpp"

namespace tare::programs {

// The build lists one for each folder, in alphabetical order.
extern const Framework TARE_FRAMEWORKS;

namespace {

/// A program that reads its own file, for one, may not survive being moved.
std::shared_ptr<Program> open_as(const Framework& framework, Executable& executable,
                                 const Settings& settings) {
  try {
    return framework.open(executable, settings);
  } catch (const ProgramError& failure) {
    if (failure.code == NoteCode::timeout) throw;
    Executable original(executable.path(), settings);
    const char* const why = "it does not start when it is moved";
    if (!original.fix_layout(why)) throw;
    std::shared_ptr<Program> program = framework.open(original, settings);
    executable.fix_layout(why);
    return program;
  }
}

}  // namespace

const std::vector<Framework>& all_frameworks() {
  // Those that have no mark are the likeliest kind of a file that shows none.
  static const std::vector<Framework> frameworks = [] {
    std::vector<Framework> all = {TARE_FRAMEWORKS};
    std::ranges::stable_partition(all, [](const Framework& one) { return one.marks == nullptr; });
    return all;
  }();
  return frameworks;
}

std::shared_ptr<Program> open_program(const std::filesystem::path& path, const Settings& settings) {
  const std::vector<Framework>& frameworks = all_frameworks();
  const auto executable = std::make_shared<Executable>(path, settings);
  if (settings.fixed_layout) executable->fix_layout("--fixed-layout");
  // A program that ignores another framework's flags would run in full, so a mark goes first.
  // Without one, as in a wrapper script, each framework has a try until one times out.
  std::vector<const Framework*> marked;
  for (const Framework& framework : frameworks) {
    if (settings.cases ? framework.open == printed_framework.open
                       : framework.marks != nullptr && framework.marks(*executable))
      marked.push_back(&framework);
  }
  std::string nouns;
  std::optional<ProgramError> first;
  for (const Framework& framework : frameworks) {
    if (marked.empty() ? framework.needs_mark : std::ranges::count(marked, &framework) == 0)
      continue;
    nouns.insert(0, framework.noun + std::string(nouns.empty() ? "" : " or "));
    if (first && first->code == NoteCode::timeout) continue;
    try {
      std::shared_ptr<Program> program = open_as(framework, *executable, settings);
      // Catch2's tests may start nanobench.
      if (program->catalog.families.empty() && !marked.empty() && &framework != marked.back())
        continue;
      program->name = path.filename();
      program->metric = settings.metric.value_or(Metric());
      program->framework = &framework;
      program->executable = executable;
      std::map<std::string, int*> versions;
      for (auto& family : program->catalog.families) versions[family.name] = &family.version;
      if (framework.flat_names) version_namesakes(versions);
      return program;
    } catch (const ProgramError& failure) {
      if (!first) first = failure;
    }
  }
  throw InputError(fmt::format(
      "{} does not answer as {}: {}{}", executable->path().string(), nouns, first.value().what(),
      marked.empty() ? ". If it prints results of its own, give --cases REGEX" : ""));
}

}  // namespace tare::programs
