#include "programs/executable.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/error.hpp"
#include "revisions/git.hpp"
#include "revisions/inputs.hpp"

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

constexpr double profiler_slowdown = 20;

fs::path executable_at(const fs::path& path) {
  if (!fs::is_regular_file(path) || access(path.c_str(), R_OK | X_OK) != 0) {
    throw InputError(path.string() + " is not an executable file");
  }
  return fs::canonical(path);
}

/// The stack starts below the environment. Google Benchmark, which suites link too, also copies
/// this one variable to the heap before `main`. So its length moves both.
std::string stack_and_heap_padding() {
  return "BENCHMARK_CONTEXT=tare_padding=" + std::string(1 + random_layout() % 4096, '-');
}

}  // namespace

Executable::Executable(const fs::path& path, Settings settings)
    : binary_(executable_at(path)), settings_(std::move(settings)) {
  if (settings_.folder) surroundings_ = revisions::inside(settings_.folder->path(), {});
  for (const auto& [library, copy] : settings_.own_copies) {
    surroundings_.prepend("LD_LIBRARY_PATH", copy.parent_path());
    struct stat status {};
    os::checked(stat(library.c_str(), &status));
    surroundings_.environment.push_back(
        fmt::format("TARE_OWN_COPY_{}_{}={}", status.st_dev, status.st_ino, copy.string()));
  }
  const os::MappedFile mapped(*binary_.file());
  is_script_ = mapped.bytes().starts_with("#!");
  const std::string_view loader = dynamic_loader_of(mapped.bytes());
  if (is_script_) {
    binary_.why_fixed = "it is a script";
  } else if (loader.find("ld-linux") != loader.npos) {
    find_libraries();
  } else {
    binary_.why_fixed = why_closed_ =
        loader.empty() ? "it is linked statically"
                       : "it is linked with musl or another C library; link it with glibc";
  }
  if (!settings_.own_copies.empty() && may_load_more())
    revisions::preload_reads_library(surroundings_);
}

void Executable::find_libraries() {
  os::Invocation original = surroundings_;
  original.words = {path()};
  original.timeout = settings_.timeout;
  libraries_ = Libraries(original);
  try {
    if (libraries_.prepare_copies() && !libraries_.copies_reach(command({}, nullptr)))
      libraries_.stop_copying("the loader does not take a copy of it");
  } catch (const std::system_error& error) {
    libraries_.stop_copying("it cannot be copied: " + error.code().message());
  }
}

os::Descriptor Executable::copy_into(const os::Descriptor& copy) {
  binary_.copy_to(copy.path(), libraries_.are_copied() ? LibrarySearch::environment_first
                                                       : LibrarySearch::as_linked);
  os::checked(access(copy.path().c_str(), X_OK));  // A file system may forbid execution.
  // A file that is open for writing cannot be executed.
  return os::Descriptor(os::checked(open(copy.path().c_str(), O_RDONLY | O_CLOEXEC)));
}

os::Descriptor Executable::copy() {
  if (mirror_.empty()) {
    try {
      return copy_into(os::Descriptor(
          os::checked(open(path().parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0700))));
    } catch (const std::system_error&) {
      mirror_ = mirror(path().parent_path(), scratch_.emplace().path());
    }
  }
  // Not every file system can make a file without a name, and here one can do no harm.
  std::string name = mirror_ / "copy-XXXXXX";
  const os::Descriptor named(os::checked(mkostemp(name.data(), O_CLOEXEC)));
  os::checked(fchmod(named.get(), 0700));
  os::checked(unlink(name.c_str()));
  return copy_into(named);
}

os::Invocation Executable::command(const std::vector<std::string>& arguments,
                                   const os::Invocation* profiler) {
  const auto alone = os::hold_back_starts();  // It also lets several jobs share this object.
  os::Invocation invocation = profiler != nullptr ? *profiler : os::Invocation();
  invocation.timeout = settings_.timeout * (profiler != nullptr ? profiler_slowdown : 1);
  invocation.input = settings_.input;
  invocation.folder = surroundings_.folder;
  std::ranges::copy(surroundings_.environment, std::back_inserter(invocation.environment));
  invocation.words.push_back(path());
  invocation.words.insert(invocation.words.end(), arguments.begin(), arguments.end());
  if (profiler != nullptr) return invocation;
  invocation.environment.push_back(stack_and_heap_padding());
  if (is_script_) return invocation;  // Its interpreter opens it by name.
  invocation.file = binary_.file();
  if (runs_as_linked) return invocation;
  try {
    if (libraries_.are_copied()) libraries_.copy_for(invocation);
  } catch (const std::system_error& error) {
    libraries_.stop_copying("it cannot be copied: " + error.code().message());
  }
  try {
    if (binary_.is_worth_copying()) invocation.file = std::make_shared<os::Descriptor>(copy());
  } catch (const std::system_error& error) {
    copy_failure_ = error.code().message();
  }
  return invocation;
}

bool Executable::fix_layout(const std::string& why) {
  const bool moved = binary_.why_fixed.empty() || libraries_.are_copied();
  if (binary_.why_fixed.empty()) binary_.why_fixed = why;
  libraries_.stop_copying(why);
  return moved;
}

bool Executable::may_load_more() const {
  return is_script_ ||
         std::ranges::any_of(own_files(), [](auto* file) { return file->contains("dlopen"); });
}

bool Executable::is_identical_to(const Executable& other) const {
  return binary_.has_the_bytes_of(other.binary_) && libraries_.are_identical_to(other.libraries_);
}

std::vector<const Binary*> Executable::own_files() const {
  std::vector<const Binary*> files = libraries_.own();
  files.insert(files.begin(), &binary_);
  return files;
}

std::string Executable::checksum() const {
  std::string all;
  for (const Binary* file : own_files()) all += file->checksum();
  return os::checksum(all);
}

Notes Executable::notes(const std::string& name) const {
  Notes notes;
  if (!copy_failure_.empty()) notes.push_back(note(NoteCode::no_fresh_copies, name, copy_failure_));
  if (!binary_.why_fixed.empty())
    notes.push_back(note(NoteCode::fixed_layout, name, binary_.why_fixed));
  const auto has_loose = [](const Binary* file) { return !file->loose_functions.empty(); };
  if (binary_.why_fixed.empty() && is_for_arm(os::MappedFile(*binary_.file()).bytes()) &&
      std::ranges::none_of(own_files(), has_loose)) {
    notes.push_back(note(NoteCode::fixed_layout, name,
                         "on Arm, only a comparison of two builds with symbols moves code"));
  }
  for (const Binary* library : libraries_.own()) {
    if (library->why_fixed.empty()) continue;
    notes.push_back(
        note(NoteCode::fixed_layout, library->path().filename().string(), library->why_fixed));
  }
  return notes;
}

}  // namespace tare::programs
