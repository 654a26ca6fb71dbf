#include "revisions/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <map>
#include <set>

#include "model/pattern.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "revisions/git.hpp"

namespace tare::revisions {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t builds_kept = 40;

/// Its date says when the folder was last used, and a shared lock on it that it still is.
constexpr const char* use_mark = "tare.used";

fs::path default_cache() {
  for (const auto& [name, rest] : {std::pair("XDG_CACHE_HOME", "tare"), {"HOME", ".cache/tare"}}) {
    if (!os::variable(name).empty()) return fs::path(os::variable(name)) / rest;
  }
  throw InputError("there is no home folder to build revisions in; give --cache");
}

/// What decides a build's result and is no file that it reads. The CPU does under -march=native.
std::string recipe(const std::string& command, const std::string& prefix) {
  const Pattern steers_builds(
      "^(CC|CXX|CPP|FC|LD|AR|CUDACXX|CUDAHOSTCXX|CUDAARCHS|CPATH|CONDA_PREFIX|VIRTUAL_ENV|"
      "LD_RUN_PATH|(LD_)?LIBRARY_PATH|\\w+_INCLUDE_PATH|(?!MAKEFLAGS|MFLAGS)\\w+FLAGS|LDLIBS|LIBS|"
      "PKG_CONFIG\\w*|CMAKE_(?!BUILD_PARALLEL_LEVEL)\\w+|\\w+_ROOT|MKLROOT|CUDA_(HOME|PATH))$");
  std::set<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    const auto is_named = [&](const char* start) {
      return name != "PWD" && command.find(start + name) != std::string::npos;
    };
    if (steers_builds.matches(name) || is_named("$") || is_named("${")) variables.insert(*entry);
  }
  std::string text = command + '\0' + prefix + '\0' + os::cpu_model();
  for (const std::string& variable : variables) text += '\0' + variable;
  return text;
}

/// An exclusive lock, unless somebody holds any lock on the file.
std::optional<os::Descriptor> try_to_lock(const fs::path& path) {
  os::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return file;
}

}  // namespace

CacheEntry::CacheEntry(const fs::path& cache, const std::string& source, const std::string& command,
                       const std::string& prefix)
    : cache_(cache.empty() ? default_cache() : cache),
      // Names have one length, since a path can end up in the executable and move its code.
      name_(source + "-" + os::checksum(recipe(command, prefix))) {
  fs::create_directories(cache_);
  cache_ = fs::canonical(cache_);
  {
    const os::Descriptor tidying = os::lock(cache_);
    use(0);
    remove_old_builds();
  }
  building_ = os::lock(folder(0));
}

fs::path CacheEntry::folder(int slot) const { return cache_ / fmt::format("{}-{}", name_, slot); }

os::Descriptor CacheEntry::use(int slot) const {
  fs::create_directories(folder(slot));
  os::Descriptor file(
      os::checked(open((folder(slot) / use_mark).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)));
  std::ofstream(folder(slot) / ".gitignore") << "*\n";  // For a cache within a repository.
  futimens(file.get(), nullptr);
  flock(file.get(), LOCK_SH);
  return file;
}

bool CacheEntry::is_in_use(int slot) const { return !try_to_lock(folder(slot) / use_mark); }

void CacheEntry::clear(const fs::path& folder) {
  fs::remove(folder / record_name);  // First, so that half of a build never counts.
  for (const auto& entry : fs::directory_iterator(folder)) {
    const fs::path name = entry.path().filename();
    if (name != use_mark && name != ".gitignore") os::remove_tree(entry);
  }
}

/// Those that were used longest ago go. Only folders with tare's own mark count.
void CacheEntry::remove_old_builds() const {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> builds;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(cache_)) {
    const auto used = fs::last_write_time(entry.path() / use_mark, error);
    if (!error) builds.emplace(used, entry.path());
  }
  std::size_t place = 0;
  for (const auto& [used, old] : builds) {
    if (++place <= builds_kept) continue;
    const auto unused = try_to_lock(old / use_mark);
    if (!unused || access(old.c_str(), W_OK) != 0) continue;
    clear(old);
    fs::remove_all(old, error);
  }
}

}  // namespace tare::revisions
