// The private copy of the working tree. Its repository has the user's HEAD and index, so that git
// describes it as it does the user's.
#include <ranges>

#include "os/files.hpp"
#include "revisions/checkout.hpp"
#include "revisions/private_repository.hpp"

namespace tare::revisions {
namespace {

namespace fs = std::filesystem;

struct Listing {
  WorkingCopy copy;
  std::vector<fs::path> repositories;  ///< Each comes before those within it.
};

/// Whether no folder on the way is a link, through which another file would be read or removed.
bool is_reached_directly(const fs::path& file) {
  std::error_code error;
  return fs::weakly_canonical(file.parent_path(), error) == file.parent_path();
}

/// Makes the folders above `name`, in the place of any link or file.
void make_way(const fs::path& tree, const fs::path& name) {
  fs::path folder = tree;
  fs::create_directories(folder);
  for (const fs::path& part : name.parent_path()) {
    folder /= part;
    if (fs::is_directory(fs::symlink_status(folder))) continue;
    fs::remove(folder);
    fs::create_directory(folder);
  }
}

/// Adds the repository at `within` the checkout, and those within that.
void list_files(const fs::path& checkout, const fs::path& within, const fs::path& cache,
                Listing& listing) {
  const Git repository{checkout / within};
  listing.repositories.push_back(within);
  const auto submodules = submodules_of(repository);
  for (std::string entry : split(repository({"ls-files", "-zco", "--exclude-standard"}))) {
    if (entry.ends_with('/')) entry.pop_back();  // An untracked repository.
    const fs::path path = repository.folder / entry;
    if ((os::lies_in(cache, checkout) && os::lies_in(path, cache)) || !is_reached_directly(path))
      continue;
    const fs::file_status status = fs::symlink_status(path);
    if (fs::is_regular_file(status) || fs::is_symlink(status)) {
      listing.copy.files.insert(within / entry);
    } else if (fs::exists(path / ".git")) {
      list_files(checkout, within / entry, cache, listing);
    } else if (fs::is_directory(status) && submodules.contains(entry)) {
      listing.copy.gaps.push_back(empty_submodule(repository.folder, entry));
    }
  }
}

bool are_alike(const fs::path& one, const fs::path& other) {
  const fs::file_status status = fs::symlink_status(one);
  const fs::file_status others = fs::symlink_status(other);
  if (status.type() != others.type() || status.permissions() != others.permissions()) return false;
  if (fs::is_symlink(status)) return fs::read_symlink(one) == fs::read_symlink(other);
  return os::MappedFile(os::open_to_read(one)).bytes() ==
         os::MappedFile(os::open_to_read(other)).bytes();
}

void copy_head_and_index(const Git& original, const fs::path& tree) {
  const Git copy = make_private_repository(original, tree);
  if (const auto head = original.attempt({"rev-parse", "--verify", "HEAD"}))
    copy({"update-ref", "--no-deref", "HEAD", *head});
  copy({"update-index", "-z", "--index-info"}, original({"ls-files", "--stage", "-z"}));
  // Or a build's `git submodule update` would undo what the user has checked out in them.
  for (const auto& [path, commit] : submodules_of(copy)) {
    if (fs::exists(original.folder / path / ".git")) copy.attempt({"update-index", "--", path});
  }
  copy.attempt({"update-index", "-q", "--refresh"});
  copy.attempt({"submodule", "--quiet", "init"});
}

}  // namespace

WorkingCopy copy_working_tree(const fs::path& checkout, const fs::path& tree,
                              const fs::path& cache) {
  Listing listing;
  list_files(checkout, {}, cache, listing);
  WorkingCopy& copy = listing.copy;

  const fs::path copied_before = tree.parent_path() / "files";
  if (fs::exists(copied_before)) {
    for (const std::string& name : split(os::read_file(copied_before))) {
      if (copy.files.contains(name)) continue;
      copy.changed.insert(name);
      if (is_reached_directly(tree / name)) os::remove_tree(tree / name);
    }
  }
  std::string names;
  for (const std::string& name : copy.files) names += name + '\0';
  os::write_file(copied_before, names);

  for (const std::string& name : copy.files) {
    make_way(tree, name);
    if (are_alike(checkout / name, tree / name)) continue;
    copy.changed.insert(name);
    os::remove_tree(tree / name);
    fs::copy(checkout / name, tree / name, fs::copy_options::copy_symlinks);
  }
  for (const fs::path& within : listing.repositories | std::views::reverse) {
    make_way(tree, within / ".git");
    copy_head_and_index({checkout / within}, tree / within);
  }
  for (const Gap& gap : copy.gaps) make_way(tree, gap.sign.lexically_relative(checkout));
  return copy;
}

}  // namespace tare::revisions
