#include "programs/libraries.hpp"

#include <sstream>

#include "model/pattern.hpp"
#include "os/command.hpp"

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

/// The path of each library, by the name under which it is asked for. The loader prints
/// "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)" for one that is asked for by its path.
std::map<std::string, fs::path> loaded_by(os::Invocation program) {
  program.environment.emplace_back("LD_TRACE_LOADED_OBJECTS=1");
  std::map<std::string, fs::path> found;
  std::istringstream lines(os::run_command(program).out);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    line.resize(std::min(line.size(), line.rfind(" (0x")));
    const std::size_t arrow = line.find(" => ");
    const fs::path path =
        program.folder / (arrow == std::string::npos ? line : line.substr(arrow + 4));
    if (!fs::is_regular_file(path)) continue;
    found[line.substr(0, arrow)] =
        fs::canonical(fs::absolute(path).parent_path()) / path.filename();
  }
  return found;
}

}  // namespace

bool belongs_to_system(const fs::path& library) {
  const std::string name = library.filename();
  return os::is_system_library(library) || name.starts_with("ld-linux") ||
         name.starts_with("libc.so");
}

bool is_runtime(const std::string& name) {
  static const Pattern runtime(R"(^(ld-linux|lib(c|m|mvec|dl|rt|pthread|gcc_s|unwind|atomic|)"
                               R"((std)?c\+\+(abi)?|g?omp|benchmark(_main)?)\.so))");
  return runtime.matches(name);
}

Libraries::Libraries(const os::Invocation& program) {
  for (const auto& [name, path] : loaded_by(program)) by_name_.emplace(name, path);
}

bool Libraries::prepare_copies() {
  std::map<fs::path, fs::path> mirrored;
  for (auto& [name, library] : by_name_) {
    if (belongs_to_system(library.path())) continue;
    if (name.find('/') != std::string::npos) {
      library.why_fixed = "it is linked by its path; give it a SONAME";
      continue;
    }
    if (!mirrors_) mirrors_ = std::make_unique<os::ScratchFolder>();
    // Each folder has a root of its own. In a shared one, a copy could be written through a link
    // and replace the original.
    const fs::path folder = library.path().parent_path();
    const auto [place, is_new] = mirrored.try_emplace(folder);
    if (is_new) {
      place->second = mirror(folder, mirrors_->path() / std::to_string(mirrored.size()));
      search_path_ += (search_path_.empty() ? "" : ":") + place->second.string();
    }
    copies_[name] = place->second / name;
  }
  return are_copied();
}

void Libraries::copy_for(os::Invocation& program) {
  for (const auto& [name, copy] : copies_) {
    Binary& library = by_name_.at(name);
    // Another job's launch may be loading the last copy, which must stay whole.
    const fs::path next = mirrors_->path() / "next";
    fs::remove(next);
    if (library.is_worth_copying()) {
      library.copy_to(next, LibrarySearch::environment_first);
    } else {
      fs::create_symlink(library.file()->path(), next);
    }
    fs::rename(next, copy);
  }
  program.prepend("LD_LIBRARY_PATH", search_path_);
}

bool Libraries::copies_reach(const os::Invocation& program) const {
  const auto loaded = loaded_by(program);
  return std::ranges::all_of(by_name_, [&](const auto& entry) {
    const auto& [name, library] = entry;
    return loaded.contains(name) &&
           fs::equivalent(loaded.at(name),
                          copies_.contains(name) ? copies_.at(name) : library.path());
  });
}

void Libraries::stop_copying(const std::string& why) {
  for (auto& [name, library] : by_name_) {
    if (library.why_fixed.empty()) library.why_fixed = why;
  }
  copies_.clear();
}

std::vector<const Binary*> Libraries::own() const {
  std::vector<const Binary*> found;
  for (const auto& [name, library] : by_name_) {
    if (!belongs_to_system(library.path())) found.push_back(&library);
  }
  return found;
}

Binary& Libraries::at(const fs::path& path) {
  return std::ranges::find(by_name_, path, [](auto& entry) { return entry.second.path(); })->second;
}

std::optional<std::string> Libraries::other_of_system(const Libraries& other) const {
  for (const auto& [mine, theirs] : {std::pair(this, &other), {&other, this}}) {
    for (const auto& [name, library] : mine->by_name_) {
      const auto twin = theirs->by_name_.find(name);
      if (twin == theirs->by_name_.end() ||
          (belongs_to_system(library.path()) && !library.has_the_bytes_of(twin->second)))
        return name;
    }
  }
  return std::nullopt;
}

bool Libraries::are_own_or_runtimes() const {
  return std::ranges::all_of(by_name_, [](const auto& entry) {
    const fs::path& path = entry.second.path();
    return !belongs_to_system(path) || is_runtime(path.filename());
  });
}

bool Libraries::are_identical_to(const Libraries& other) const {
  return std::ranges::equal(by_name_, other.by_name_, [](const auto& mine, const auto& theirs) {
    return mine.second.has_the_bytes_of(theirs.second);
  });
}

}  // namespace tare::programs
