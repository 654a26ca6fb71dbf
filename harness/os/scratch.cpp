#include "os/scratch.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace tare::os {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view scratch_prefix = "tare-";
/// The one folder within each. It is made once its parent is locked, and so shows that a parent
/// without a lock was abandoned.
constexpr const char* scratch_mark = "tare.scratch";

}  // namespace

ScratchFolder::ScratchFolder() {
  std::string name = fs::absolute(fs::temp_directory_path() / scratch_prefix).string() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + name);
  }
  in_use_ = lock(name);
  path_ = fs::canonical(name) / scratch_mark;
  fs::create_directory(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_.parent_path(), ignored);
}

void remove_abandoned_scratch() {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::temp_directory_path(ignored), ignored)) {
    const fs::path& folder = entry.path();
    struct stat status {};
    if (!folder.filename().string().starts_with(scratch_prefix) ||
        lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid() || !fs::is_directory(folder / scratch_mark, ignored))
      continue;
    if (const auto unused = try_to_lock(folder)) fs::remove_all(folder, ignored);
  }
}

}  // namespace tare::os
