#include "programs/files_used.hpp"

#include <fstream>

#include "revisions/inputs.hpp"

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

FilesUsed files_used_by(Executable& executable,
                        const std::function<void(const std::function<void()>&)>& rehearse) {
  const os::ScratchFolder logs;
  const Watching watching(executable);
  const revisions::ReadList reads(logs.path() / "reads", executable.surroundings());
  executable.surroundings().prepend("LD_DEBUG", "files");
  executable.surroundings().environment.push_back("LD_DEBUG_OUTPUT=" +
                                                  (logs.path() / "log").string());
  std::vector<std::uintmax_t> ends;
  rehearse([&] { ends.push_back(reads.size()); });

  FilesUsed used;
  for (const auto& [path, places] : reads.scratch_files()) {
    for (const std::uintmax_t place : places)
      used.scratch[fs::path(path).filename()].insert(std::ranges::upper_bound(ends, place) -
                                                     ends.begin());
  }
  const auto add = [&](const fs::path& file, bool is_code) {
    const auto is_linked = [&](auto* one) { return one->path().filename() == file.filename(); };
    std::error_code gone;
    const fs::path real = fs::canonical(executable.surroundings().folder / file, gone);
    if (!fs::is_regular_file(real, gone) || os::lies_in(file, "/proc") ||
        real == executable.path() || std::ranges::any_of(executable.own_libraries(), is_linked))
      return;
    used.all.insert(real);
    if (is_code && !belongs_to_system(real)) used.code.insert(real);
  };
  for (const auto& [path, was_run] : reads.files()) add(path, was_run);
  for (const fs::path& library : libraries_in_logs(logs.path())) add(library, true);
  return used;
}

std::optional<fs::path> other_file(const FilesUsed& one, const FilesUsed& other) {
  std::map<std::pair<fs::path, std::string>, int> balance;
  for (const auto& [own, others, sign] : {std::tuple(&one, &other, 1), {&other, &one, -1}}) {
    for (const fs::path& file : own->all) {
      if (!others->all.contains(file))
        balance[{file.filename(), os::checksum_of_file(file)}] += sign;
    }
  }
  const auto odd = std::ranges::find_if(balance, [](auto& entry) { return entry.second != 0; });
  return odd == balance.end() ? std::nullopt : std::optional(odd->first.first);
}

}  // namespace tare::programs
