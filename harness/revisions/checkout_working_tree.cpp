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

/// Adds the repository at `within` the checkout, and those within that.
void list_files(const fs::path& checkout, const fs::path& within, const fs::path& cache,
                Listing& listing) {
  const Git repository{checkout / within};
  listing.repositories.push_back(within);
  for (const std::string& entry : split(repository({"ls-files", "-zco", "--exclude-standard"}))) {
    const fs::path path = repository.folder / entry;
    if (os::lies_in(path, cache)) continue;
    const fs::file_status status = fs::symlink_status(path);
    if (fs::is_regular_file(status) || fs::is_symlink(status)) {
      listing.copy.files.insert(within / entry);
    } else if (fs::exists(path / ".git")) {
      list_files(checkout, within / entry, cache, listing);
    } else if (fs::is_directory(status) && fs::is_empty(path)) {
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
      if (!copy.files.contains(name) && fs::remove_all(tree / name) != 0) copy.changed.insert(name);
    }
  }
  std::string names;
  for (const std::string& name : copy.files) names += name + '\0';
  os::write_file(copied_before, names);

  for (const std::string& name : copy.files) {
    if (are_alike(checkout / name, tree / name)) continue;
    copy.changed.insert(name);
    fs::create_directories((tree / name).parent_path());
    fs::remove_all(tree / name);
    fs::copy(checkout / name, tree / name, fs::copy_options::copy_symlinks);
  }
  for (const fs::path& within : listing.repositories | std::views::reverse)
    copy_head_and_index({checkout / within}, tree / within);
  for (const Gap& gap : copy.gaps)
    fs::create_directories(tree / gap.sign.parent_path().lexically_relative(checkout));
  return copy;
}

}  // namespace tare::revisions
