#include "programs/working_folder.hpp"

#include "programs/binary.hpp"
#include "revisions/checkout.hpp"

namespace tare::programs {

namespace fs = std::filesystem;

WorkingFolder::WorkingFolder(const revisions::Build& build,
                             const std::vector<std::string>& arguments)
    : checkout_(revisions::git({"rev-parse", "--show-toplevel"})),
      root_(mirror(checkout_.parent_path(), scratch_.path()) / checkout_.filename()) {
  fs::remove(root_);
  fs::create_symlink(build.tree, root_);
  const fs::path here = build.folder.lexically_relative(build.tree);
  open_up(here);
  path_ = fs::canonical(root_ / here);
  add_untracked({});
  for (const std::string& argument : arguments) {
    for (const std::string& word : {argument, argument.substr(argument.find('=') + 1)}) {
      const fs::path name = (here / word).lexically_normal();
      std::error_code no_path;
      if (name.is_relative() && *name.begin() != ".." && fs::exists(word, no_path) &&
          !fs::exists(root_ / name))
        add(name.has_filename() ? name : name.parent_path());
    }
  }
}

/// Makes `folder` and those above it real, so that they can take more entries. Where one was a link
/// into the copy, each entry of the copy's gets a link.
void WorkingFolder::open_up(const fs::path& folder) const {
  fs::path level = root_;
  for (auto part = folder.begin();; level /= *part++) {
    const fs::path linked = fs::is_symlink(level) ? fs::canonical(level) : "";
    if (!linked.empty()) fs::remove(level);
    fs::create_directory(level);
    if (!linked.empty()) {
      for (const auto& entry : fs::directory_iterator(linked))
        fs::create_symlink(entry, level / entry.path().filename());
    }
    if (part == folder.end()) return;
  }
}

/// Adds the user's file or folder, as far as the copy lacks it. A folder that both have made is a
/// build's. The user's programs in it are of another revision, and must not stand in.
void WorkingFolder::add(const fs::path& name, bool is_among_built) const {
  const fs::path theirs = checkout_ / name;
  std::error_code in_the_way;
  if (!fs::exists(fs::symlink_status(root_ / name, in_the_way))) {
    if (in_the_way == std::errc::not_a_directory || (is_among_built && is_compiled(theirs))) return;
    open_up(name.parent_path());
    fs::create_symlink(theirs, root_ / name);
  } else if (fs::is_directory(theirs, in_the_way) && fs::is_directory(root_ / name) &&
             !fs::equivalent(theirs, root_ / name) && name.filename() != ".git") {
    for (const auto& entry : fs::directory_iterator(theirs, in_the_way))
      add(name / entry.path().filename(), true);
  }
}

void WorkingFolder::add_untracked(const fs::path& repository) const {
  const revisions::Git git{checkout_ / repository};
  for (std::string name : revisions::split(git({"ls-files", "-z", "--others", "--directory"}))) {
    if (name.ends_with('/')) name.pop_back();
    add(repository / name);
  }
  for (const auto& [path, commit] : revisions::submodules_of(git)) {
    if (fs::exists(git.folder / path / ".git")) add_untracked(repository / path);
  }
}

}  // namespace tare::programs
