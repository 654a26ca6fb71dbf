#include "revisions/inputs.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>

#include "model/pattern.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "revisions/git.hpp"

namespace tare::revisions {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::pair<const char*, std::set<std::string> Inputs::*>, 5> lists = {
    {{"source", &Inputs::sources},
     {"script", &Inputs::scripts},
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

/// The checksum of each variable that is set, and whose name is a word in one of the files. Values
/// may be secret, so they are not stored.
std::map<std::string, std::string> variables_named_in(const std::set<std::string>& files) {
  // These differ from one shell to the next. Where PATH leads is checked by itself.
  const Pattern incidental("^(_|PWD|OLDPWD|SHLVL|PATH|MAKEFLAGS|MFLAGS|MAKELEVEL|TARE_\\w+)$");
  std::set<std::string_view> names;
  for (char** entry = environ; *entry != nullptr; ++entry)
    names.emplace(*entry, std::strcspn(*entry, "="));
  std::map<std::string, std::string> named;
  for (const std::string& file : files) {
    std::ifstream text(file);
    std::string word;
    for (int letter = 0; letter != EOF;) {
      letter = text.rdbuf()->sbumpc();
      if (std::isalnum(letter) != 0 || letter == '_') {
        word += static_cast<char>(letter);
        continue;
      }
      if (names.erase(word) != 0 && !incidental.matches(word))
        named[word] = os::checksum(os::variable(word.c_str()));
      word.clear();
    }
  }
  return named;
}

/// Whether a file that a build read could be a Makefile or a script of the user's.
bool may_be_script(const fs::path& file) {
  constexpr std::uintmax_t longest = 4 << 20;
  return !is_code(file) && fs::file_size(file) < longest && access(file.c_str(), R_OK) == 0 &&
         os::MappedFile(os::open_to_read(file)).bytes().find('\0') == std::string::npos;
}

}  // namespace

bool is_code(const std::string& name) {
  static const Pattern code(
      R"([.](c|cc|cpp|cxx|cu|h|hh|hpp|hxx|cuh|inc|inl|ipp|tpp|def|[fF](90)?|[sS])$)");
  return code.matches(name);
}

void preload_reads_library(os::Invocation& program) {
  static const os::Descriptor library = os::open_own_library("libtare_reads.so");
  if (library.get() < 0) throw InputError("libtare_reads.so is missing: install tare whole");
  program.prepend("LD_PRELOAD", library.path());
  // A program under AddressSanitizer otherwise insists that its runtime is loaded first.
  program.prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

ReadList::ReadList(fs::path list, os::Invocation& program)
    : list_(std::move(list)), started_(fs::file_time_type::clock::now()) {
  os::write_file(list_, "");
  preload_reads_library(program);
  program.environment.push_back("TARE_READS=" + list_.string());
}

ReadList::~ReadList() { std::remove(list_.c_str()); }

std::map<std::string, bool> ReadList::files() const {
  std::set<std::string> entries;
  std::ifstream list(list_);
  for (std::string entry; std::getline(list, entry, '\0');) entries.insert(entry);
  std::map<std::string, bool> found;
  for (const std::string& entry : entries) {
    const std::string path = entry.substr(1);
    if (!entries.contains('w' + path) && !is_incidental(path)) found[path] |= entry[0] == 'x';
  }
  return found;
}

std::vector<fs::path> ReadList::written() const {
  std::set<fs::path> paths;
  std::ifstream list(list_);
  std::error_code gone;
  for (std::string entry; std::getline(list, entry, '\0');) {
    const fs::path path = fs::path(entry.substr(1)).lexically_normal();
    if (entry[0] == 'w' && fs::is_regular_file(path, gone)) paths.insert(path);
  }
  return {paths.begin(), paths.end()};
}

std::map<std::string, std::vector<std::uintmax_t>> ReadList::scratch_files() const {
  std::map<std::string, std::vector<std::uintmax_t>> written;
  std::set<std::string> read;
  std::ifstream list(list_);
  std::uintmax_t place = 0;
  for (std::string entry; std::getline(list, entry, '\0'); place += entry.size() + 1) {
    const std::string path = fs::path(entry.substr(1)).lexically_normal();
    if (entry[0] != 'w' && !written.contains(path)) continue;
    written[path].push_back(place);
    if (entry[0] == 'r' && (!is_incidental(path) || path.starts_with("/dev/shm/")))
      read.insert(path);
  }
  std::erase_if(written, [&](const auto& file) { return !read.contains(file.first); });
  return written;
}

std::optional<Inputs> Inputs::read(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  const std::vector<std::string> fields = split(os::read_file(file));
  Inputs inputs;
  for (std::size_t k = 0; k + 2 < fields.size(); k += 3) {
    if (fields[k] == "file") inputs.files_[fields[k + 1]] = fields[k + 2];
    if (fields[k] == "variable") inputs.variables_[fields[k + 1]] = fields[k + 2];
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
  for (const auto& [name, checksum] : variables_) put("variable", name, checksum);
  for (const auto& [name, path] : programs_) put("program", name, path);
  for (const auto& [kind, list] : lists) {
    for (const std::string& name : this->*list) put(kind, name, "");
  }
  os::write_file(file, text);
}

void Inputs::add(const ReadList& reads, const fs::path& tree) {
  for (const auto& [path, was_run] : reads.files()) {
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
      if (was_run) programs_[name] = found_on_path(name);
    }
    const bool is_own = os::lies_in(real, tree) || !os::lies_in(real, "/usr");
    if (type == fs::file_type::regular && is_own && may_be_script(real)) scripts.insert(real);
  }
  variables_ = variables_named_in(scripts);
}

void Inputs::watch(const fs::path& file) { files_[file] = os::checksum_of_file(file); }

std::optional<std::string> Inputs::first_change() const {
  std::vector<std::pair<std::string, std::string>> changed;
  std::ranges::set_symmetric_difference(variables_, variables_named_in(scripts),
                                        std::back_inserter(changed));
  if (!changed.empty()) return "the variable " + changed[0].first;
  for (const auto& [name, path] : programs_) {
    if (found_on_path(name) != path) return "the " + name + " on PATH";
  }
  for (const auto& [path, checksum] : files_) {
    if (os::checksum_of_file(path) != checksum) return path;
  }
  return std::nullopt;
}

}  // namespace tare::revisions
