#include "programs/own_libraries.hpp"

#include <set>

#include "programs/command.hpp"

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

/// The top of the build that an executable is part of, or else its own folder.
fs::path build_folder_of(const fs::path& executable) {
  for (fs::path folder = executable; folder.has_relative_path();) {
    folder = folder.parent_path();
    for (const char* const sign : {"CMakeCache.txt", "build.ninja", ".git"}) {
      if (fs::exists(folder / sign)) return folder;
    }
  }
  return executable.parent_path();
}

/// A file whose path ends as that of `library` does, near `executable`: within its build folder,
/// or where the folder that holds the library has an executable in the same place.
std::optional<fs::path> own_copy_of(const fs::path& library, const fs::path& executable) {
  const fs::path build = build_folder_of(executable);
  for (fs::path own = executable.parent_path(); !os::lies_in(library, own);
       own = own.parent_path()) {
    for (fs::path original = library; original.has_relative_path();) {
      original = original.parent_path();
      fs::path copy = own / library.lexically_relative(original);
      if (fs::is_regular_file(copy) && !fs::equivalent(copy, library) &&
          (os::lies_in(own, build) || fs::exists(original / executable.lexically_relative(own))))
        return copy;
    }
  }
  return std::nullopt;
}

/// Knows what each program of a comparison loads.
class Loads {
 public:
  Loads(const Side& base, const Side& head, Rehearse rehearse) : rehearse_(std::move(rehearse)) {
    std::set<fs::path> folders;
    for (const Side* side : {&base, &head}) {
      for (const auto& program : side->programs) {
        if (program->executable && !side->sources)
          folders.insert(program->executable->path().parent_path());
      }
    }
    may_be_copies_ = folders.size() > 1;
  }

  const std::set<fs::path>& of(const std::shared_ptr<Program>& program) {
    const auto [entry, is_new] = known_.try_emplace(program);
    if (!is_new) return entry->second;
    const Executable& executable = *program->executable;
    if (may_be_copies_ && executable.may_load_more())
      entry->second = files_used_by(*program->executable, [&](auto&) { rehearse_(program); }).code;
    for (const Binary* library : executable.own_libraries()) entry->second.insert(library->path());
    return entry->second;
  }

  /// Those of `program` that are the very files which `other` loads too.
  std::set<fs::path> shared_with(const Side& other, const std::shared_ptr<Program>& program) {
    std::set<fs::path> shared;
    for (const auto& theirs : other.programs) {
      if (theirs->executable && theirs->executable->path() != program->executable->path())
        std::ranges::set_intersection(of(program), of(theirs), std::inserter(shared, shared.end()));
    }
    return shared;
  }

 private:
  Rehearse rehearse_;
  bool may_be_copies_ = false;  ///< Only then is it worth a rehearsal.
  std::map<std::shared_ptr<Program>, std::set<fs::path>> known_;
};

/// Opens `program` again if it has its own, different copies of libraries that it shares.
void load_own_copies(std::shared_ptr<Program>& program, const std::string& role, const Side& other,
                     Loads& loads, Notes& notes) {
  const fs::path executable = program->executable->path();
  Settings settings = program->executable->settings();
  for (const fs::path& library : loads.shared_with(other, program)) {
    const auto copy = own_copy_of(library, executable);
    if (!copy || Binary(*copy).has_the_bytes_of(Binary(library))) continue;
    settings.own_copies[library] = *copy;
    notes.push_back(
        note(NoteCode::own_library, role, program->name, library.string(), copy->string()));
  }
  if (settings.own_copies.empty()) return;
  const std::string name = program->name;
  program = open_program(executable, settings);
  program->name = name;
  for (const fs::path& library : loads.of(program)) {
    if (!settings.own_copies.contains(library)) continue;
    throw InputError(fmt::format(
        "it loads {} and not its own copy, since it names that by its path or in an RPATH; give it "
        "a path that starts at its own folder, as $ORIGIN does, or compare git revisions",
        library.string()));
  }
}

/// Sharing is sound for a dependency of both sides, and not for a library that the other side's
/// build has made after this program. Within one build folder, that may be intended.
void check_shared(const std::shared_ptr<Program>& program, const Side& other, Loads& loads,
                  Notes& notes) {
  const fs::path executable = program->executable->path();
  for (const fs::path& library : loads.shared_with(other, program)) {
    const auto builds_it = std::ranges::find_if(other.programs, [&](const auto& theirs) {
      return os::lies_in(library, build_folder_of(theirs->executable->path()));
    });
    if (builds_it == other.programs.end() || own_copy_of(library, executable) ||
        fs::last_write_time(library) <= fs::last_write_time(executable))
      continue;
    if (build_folder_of(executable) != build_folder_of((*builds_it)->executable->path())) {
      throw InputError(fmt::format(
          "it loads the {}'s {}, which was built after it, so a change in that library cannot "
          "show; copy the whole build folder, or compare git revisions",
          other.role, library.string()));
    }
    add_once(notes, note(NoteCode::shared_library, library.string()));
  }
}

}  // namespace

std::pair<Side, Side> with_own_libraries(Side base, Side head, const Rehearse& rehearse) {
  const auto for_each_program = [](Side& side, const auto& work) {
    for (auto& program : side.programs) {
      // A command says itself what it is to load.
      if (program->executable && program->name != command_name) side.blamed([&] { work(program); });
    }
  };
  const Side first_base = base;  // Both may be copies of a third build.
  Loads loads(base, head, rehearse);
  Notes& notes = head.notes;
  for_each_program(base, [&](auto& one) { load_own_copies(one, base.role, head, loads, notes); });
  for_each_program(head,
                   [&](auto& one) { load_own_copies(one, head.role, first_base, loads, notes); });
  for_each_program(base, [&](auto& one) { check_shared(one, head, loads, notes); });
  for_each_program(head, [&](auto& one) { check_shared(one, base, loads, notes); });
  return {std::move(base), std::move(head)};
}

}  // namespace tare::programs
