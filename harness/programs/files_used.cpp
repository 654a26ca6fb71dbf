#include "programs/files_used.hpp"

#include <fstream>

#include "revisions/inputs.hpp"

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

/// By their real paths. None has a linked library's name, since each launch has new copies of
/// those.
struct FilesUsed {
  std::set<fs::path> code;
  std::set<fs::path> all;
};

/// The loader writes a log for each process, with a line for each library that it starts.
std::set<fs::path> libraries_in_logs(const fs::path& folder) {
  constexpr std::string_view mark = "\tcalling init: ";
  std::set<fs::path> libraries;
  for (const auto& log : fs::directory_iterator(folder)) {
    std::ifstream lines(log.path());
    for (std::string line; std::getline(lines, line);) {
      if (const std::size_t at = line.find(mark); at != std::string::npos)
        libraries.insert(line.substr(at + mark.size()));
    }
  }
  return libraries;
}

FilesUsed files_used_by(const std::shared_ptr<Program>& program, const Rehearse& rehearse) {
  Executable& executable = *program->executable;
  const os::ScratchFolder logs;
  const os::Invocation unwatched = executable.surroundings();
  const revisions::ReadList reads(logs.path() / "reads", executable.surroundings());
  executable.surroundings().prepend("LD_DEBUG", "files");
  executable.surroundings().environment.push_back("LD_DEBUG_OUTPUT=" +
                                                  (logs.path() / "log").string());
  rehearse(program);
  executable.surroundings() = unwatched;

  FilesUsed used;
  const auto add = [&](const fs::path& file, bool is_code) {
    const auto is_linked = [&](auto* one) { return one->path().filename() == file.filename(); };
    std::error_code gone;
    const fs::path real = fs::canonical(unwatched.folder / file, gone);
    if (!fs::is_regular_file(real, gone) || os::lies_in(file, "/proc") ||
        std::ranges::any_of(executable.own_libraries(), is_linked))
      return;
    used.all.insert(real);
    if (is_code && !belongs_to_system(real) && real != executable.path()) used.code.insert(real);
  };
  for (const auto& [path, was_run] : reads.files()) add(path, was_run);
  for (const fs::path& library : libraries_in_logs(logs.path())) add(library, true);
  return used;
}

}  // namespace

std::set<fs::path> code_loaded_by(const std::shared_ptr<Program>& program,
                                  const Rehearse& rehearse) {
  return files_used_by(program, rehearse).code;
}

bool read_the_same(const std::shared_ptr<Program>& one, const std::shared_ptr<Program>& other,
                   const Rehearse& rehearse) try {
  const Executable& first = *one->executable;
  const Executable& second = *other->executable;
  // They then reach the same files by every path.
  if (first.path() == second.path()) return true;
  if (first.is_static() || first.settings().whole_launches) return false;  // Nothing is preloaded.
  const std::set<fs::path> of_one = files_used_by(one, rehearse).all;
  const std::set<fs::path> of_other = files_used_by(other, rehearse).all;
  const auto contents = [](const std::set<fs::path>& own, const std::set<fs::path>& others,
                           const Executable& executable) {
    std::multiset<std::string> checksums;
    for (const fs::path& file : own) {
      if (!others.contains(file) && file != executable.path())
        checksums.insert(file.filename().string() + os::checksum_of_file(file));
    }
    return checksums;
  };
  return contents(of_one, of_other, first) == contents(of_other, of_one, second);
} catch (const std::runtime_error&) {
  return false;  // They are then measured like any others.
}

}  // namespace tare::programs
