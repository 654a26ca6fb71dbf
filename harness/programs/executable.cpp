#include "programs/executable.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "model/error.hpp"
#include "os/files.hpp"

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

constexpr double profiler_slowdown = 20;

/// Repeats `folder` and those above it under `root`, with links to all else that they hold, so that
/// any relative path leads where it does from the original.
void mirror(const fs::path& folder, const fs::path& root) {
  fs::create_directories(root / folder.relative_path());
  for (fs::path level = folder;; level = level.parent_path()) {
    std::error_code unreadable_or_taken;
    for (const auto& entry : fs::directory_iterator(level, unreadable_or_taken)) {
      fs::create_symlink(entry, root / entry.path().relative_path(), unreadable_or_taken);
    }
    if (level == level.root_path()) return;
  }
}

}  // namespace

Executable::Executable(const fs::path& path, double timeout) : timeout_(timeout) {
  if (!fs::is_regular_file(path) || access(path.c_str(), R_OK | X_OK) != 0) {
    throw InputError(path.string() + " is not an executable file");
  }
  path_ = fs::canonical(path);
  file_ = std::make_shared<os::Descriptor>(os::checked(open(path_.c_str(), O_RDONLY | O_CLOEXEC)));
  std::array<char, 2> start{};
  is_script_ = read(file_->get(), start.data(), 2) == 2 && start == std::array{'#', '!'};
}

bool Executable::contains(std::string_view text) const {
  return os::read_file(path_).find(text) != std::string::npos;
}

os::Descriptor Executable::copy_into(const fs::path& folder) const {
  const os::Descriptor copy(
      os::checked(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0700)));
  fs::copy_file(file_->path(), copy.path(), fs::copy_options::overwrite_existing);
  os::checked(access(copy.path().c_str(), X_OK));  // A file system may forbid execution.
  // A file that is open for writing cannot be executed.
  return os::Descriptor(os::checked(open(copy.path().c_str(), O_RDONLY | O_CLOEXEC)));
}

os::Descriptor Executable::copy() {
  const fs::path folder = path_.parent_path();
  if (!mirror_) {
    try {
      return copy_into(folder);
    } catch (const std::system_error&) {
      mirror(folder, mirror_.emplace().path());
    }
  }
  return copy_into(mirror_->path() / folder.relative_path());
}

os::Invocation Executable::command(const std::vector<std::string>& arguments,
                                   const os::Invocation* profiler) {
  os::Invocation invocation = profiler != nullptr ? *profiler : os::Invocation();
  invocation.timeout = timeout_ * (profiler != nullptr ? profiler_slowdown : 1);
  invocation.words.push_back(path_);
  invocation.words.insert(invocation.words.end(), arguments.begin(), arguments.end());
  if (is_script_ || profiler != nullptr) return invocation;  // Another program opens it by name.
  try {
    invocation.file = std::make_shared<os::Descriptor>(copy());
  } catch (const std::system_error& error) {
    copy_failure_ = error.code().message();
    invocation.file = file_;
  }
  return invocation;
}

}  // namespace tare::programs
