#include "revisions/inputs.hpp"

#include <unistd.h>

#include <fstream>

#include "os/files.hpp"
#include "os/host.hpp"
#include "revisions/git.hpp"

namespace tare::revisions {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::pair<const char*, std::set<std::string> Inputs::*>, 4> lists = {
    {{"source", &Inputs::sources},
     {"missed", &Inputs::missed},
     {"unread", &Inputs::unread},
     {"warning", &Inputs::warnings}}};

/// These change all the time, or between two machines from one image, and do not shape the code.
bool is_incidental(const std::string& path) {
  const auto starts = [&](const char* folder) { return path.starts_with(folder); };
  return std::ranges::any_of(std::array{"/proc/", "/sys/", "/dev/", "/run/", "/etc/"}, starts) ||
         path.find("ccache/") != std::string::npos ||
         (!os::variable("CCACHE_DIR").empty() && os::lies_in(path, os::variable("CCACHE_DIR")));
}

std::string found_on_path(const std::string& name) {
  for (const fs::path folder : split(os::variable("PATH"), ':')) {
    if (folder.is_absolute() && access((folder / name).c_str(), X_OK) == 0) return folder / name;
  }
  return "";
}

}  // namespace

ReadList::ReadList(fs::path list, os::Invocation& build)
    : list_(std::move(list)),
      library_(os::open_own_library("libtare_reads.so")),
      started_(fs::file_time_type::clock::now()) {
  if (library_.get() < 0) throw InputError("libtare_reads.so is missing: install tare whole");
  os::write_file(list_, "");
  // A build may run a tool under AddressSanitizer, which otherwise insists on being loaded first.
  build.environment.insert(
      build.environment.end(),
      {"TARE_READS=" + list_.string(),
       "LD_PRELOAD=" + library_.path() + " " + os::variable("LD_PRELOAD"),
       "ASAN_OPTIONS=verify_asan_link_order=0:" + os::variable("ASAN_OPTIONS")});
}

ReadList::~ReadList() { std::remove(list_.c_str()); }

std::optional<Inputs> Inputs::read(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  const std::vector<std::string> fields = split(os::read_file(file));
  Inputs inputs;
  for (std::size_t k = 0; k + 2 < fields.size(); k += 3) {
    if (fields[k] == "file") inputs.files_[fields[k + 1]] = fields[k + 2];
    if (fields[k] == "program") inputs.programs_[fields[k + 1]] = fields[k + 2];
    for (const auto& [kind, list] : lists) {
      if (fields[k] == kind) (inputs.*list).insert(fields[k + 1]);
    }
  }
  return inputs;
}

void Inputs::write(const fs::path& file) const {
  std::string text;
  const auto put = [&](const std::string& kind, const std::string& name, const std::string& value) {
    text += kind + '\0' + name + '\0' + value + '\0';
  };
  for (const auto& [path, checksum] : files_) put("file", path, checksum);
  for (const auto& [name, path] : programs_) put("program", name, path);
  for (const auto& [kind, list] : lists) {
    for (const std::string& name : this->*list) put(kind, name, "");
  }
  os::write_file(file, text);
}

void Inputs::add(const ReadList& reads, const fs::path& tree) {
  std::set<std::string> entries;
  std::ifstream list(reads.list_);
  for (std::string entry; std::getline(list, entry, '\0');) entries.insert(entry);

  for (const std::string& entry : entries) {
    const std::string path = entry.substr(1);
    if (entries.contains('w' + path) || is_incidental(path)) continue;
    std::error_code error;
    const fs::path real = fs::weakly_canonical(path, error);
    const fs::file_type type = fs::status(path, error).type();
    if (os::lies_in(real, tree.parent_path())) {
      // Under both names, since a link in the copy may be what changes.
      for (const fs::path& name : {real, fs::path(path).lexically_normal()}) {
        const std::string relative = name.lexically_relative(tree);
        if (type == fs::file_type::regular) sources.insert(relative);
        if (type == fs::file_type::not_found) missed.insert(relative);
        unread.erase(relative);
      }
    } else if (type == fs::file_type::not_found) {
      watch(path);
    } else if (type == fs::file_type::regular) {
      // If it changed during the build, nobody knows which contents were read.
      const auto changed = fs::last_write_time(path, error);
      const bool holds = changed < reads.started_ || changed > fs::file_time_type::clock::now();
      files_[path] = holds ? os::checksum_of_file(path) : "unknown";
      const std::string name = fs::path(path).filename();
      if (entry[0] == 'x') programs_[name] = found_on_path(name);
    }
  }
}

void Inputs::watch(const fs::path& file) { files_[file] = os::checksum_of_file(file); }

std::optional<std::string> Inputs::first_change() const {
  for (const auto& [name, path] : programs_) {
    if (found_on_path(name) != path) return "the " + name + " on PATH";
  }
  for (const auto& [path, checksum] : files_) {
    if (os::checksum_of_file(path) != checksum) return path;
  }
  return std::nullopt;
}

}  // namespace tare::revisions
