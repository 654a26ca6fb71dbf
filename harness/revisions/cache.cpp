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

/// Its date says when the folder was last used, and a shared lock on it that it still is. It
/// holds the size of the folder, unless that is changing.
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

std::uintmax_t bytes_under(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  std::error_code changing;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, changing),
       end;
       entry != end; entry.increment(changing)) {
    struct stat status {};
    if (lstat(entry->path().c_str(), &status) == 0)
      bytes += 512 * static_cast<std::uintmax_t>(status.st_blocks);
  }
  return bytes;
}

}  // namespace

Cache::Cache(const fs::path& folder, std::uintmax_t limit)
    : folder_(fs::weakly_canonical(fs::absolute(folder.empty() ? default_cache() : folder))),
      limit_(limit) {}

std::vector<CachedBuild> Cache::builds() const {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> by_use;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder_, error)) {
    const auto used = fs::last_write_time(entry.path() / use_mark, error);
    if (!error) by_use.emplace(used, entry.path());
  }
  std::vector<CachedBuild> all;
  for (const auto& [used, folder] : by_use) {
    std::uintmax_t bytes = 0;
    if (!(std::ifstream(folder / use_mark) >> bytes)) bytes = bytes_under(folder);
    const auto since_1970 = fs::file_time_type::clock::to_sys(used).time_since_epoch();
    all.push_back({folder, static_cast<std::time_t>(since_1970 / std::chrono::seconds(1)), bytes});
  }
  return all;
}

void Cache::shrink_to(std::uintmax_t bytes) const {
  const os::Descriptor tidying = os::lock(folder_);
  std::uintmax_t total = 0;
  std::size_t place = 0;
  for (const CachedBuild& build : builds()) {
    total += build.bytes;
    if (++place <= builds_kept && total < bytes) continue;
    const auto unused = os::try_to_lock(build.folder / use_mark);
    const auto not_being_built = os::try_to_lock(build.folder);
    if (!unused || !not_being_built || access(build.folder.c_str(), W_OK) != 0) continue;
    CacheEntry::clear(build.folder);
    std::error_code ignored;
    fs::remove_all(build.folder, ignored);
  }
}

void Cache::account_for(const fs::path& build) const {
  std::ofstream(build / use_mark) << bytes_under(build);
  shrink_to(limit_);
}

CacheEntry::CacheEntry(const Cache& cache, const std::string& source, const std::string& command,
                       const std::string& prefix)
    : cache_(cache.folder()),
      // Names have one length, since a path can end up in the executable and move its code.
      name_(source + "-" + os::checksum(recipe(command, prefix))) {
  fs::create_directories(cache_);
  // While this waits for its turn, another driver may remove the folder.
  do {
    {
      const os::Descriptor not_tidied = os::lock(cache_);
      use(0);
    }
    building_ = os::lock(folder(0));
  } while (!fs::exists(folder(0) / use_mark) || !fs::equivalent(folder(0), building_.path()));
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

bool CacheEntry::is_in_use(int slot) const { return !os::try_to_lock(folder(slot) / use_mark); }

void CacheEntry::clear(const fs::path& folder) {
  fs::remove(folder / record_name);  // First, so that half of a build never counts.
  fs::resize_file(folder / use_mark, 0);
  for (const auto& entry : fs::directory_iterator(folder)) {
    const fs::path name = entry.path().filename();
    if (name != use_mark && name != ".gitignore") os::remove_tree(entry);
  }
}

}  // namespace tare::revisions
