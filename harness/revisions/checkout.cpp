#include "revisions/checkout.hpp"

#include <fstream>

#include "os/command.hpp"
#include "revisions/private_repository.hpp"

namespace tare::revisions {
namespace {

namespace fs = std::filesystem;
using os::shell_word;

/// The user's side of one repository that is copied: the top one, or a submodule.
struct Original {
  Git git;
  fs::path checkout;  ///< It may not exist, if only another revision has this submodule.
  /// For a submodule, the command that brings the user's own copy to the commit. Else empty.
  std::string update_command = {};

  /// How the user fetches something that `arguments` would fetch in this repository.
  std::string command(const std::string& arguments) const {
    if (!update_command.empty()) return update_command;
    return "git " + arguments;
  }
};

/// Runs `work`, and words its failure as `what` the user can fetch with `command`.
template <class Work>
void fetching(const std::string& what, const std::string& command, const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("lacks {}; run `{}` ({})", what, command, error.what()));
  }
}

bool is_lfs_pointer(const fs::path& file) {
  const std::string_view mark = "version https://git-lfs.github.com/spec/";
  std::string start(mark.size(), '\0');
  std::ifstream(file).read(start.data(), static_cast<std::streamsize>(start.size()));
  return start == mark;
}

std::vector<std::string> lfs_files(const Git& repository) {
  return split(repository({"ls-files", "-z", ":(attr:filter=lfs)"}));
}

/// Whether the user's own checkout has pointers in the place of all its LFS files.
bool leaves_lfs_out(const fs::path& checkout) {
  if (!fs::exists(checkout / ".git")) return false;
  const std::vector<std::string> names = lfs_files({checkout});
  const auto has_content = [&](const std::string& name) {
    std::error_code absent;
    return fs::file_size(checkout / name, absent) != 0 && !absent &&
           !is_lfs_pointer(checkout / name);
  };
  return !names.empty() && std::ranges::none_of(names, has_content);
}

/// Git LFS finds the user's copies of the files beside the borrowed objects.
void fill_lfs_files(const Original& original, const std::string& id, const Git& copy,
                    std::vector<Gap>& gaps) {
  std::vector<std::string> pointers = lfs_files(copy);
  const auto drop_filled = [&] {
    std::erase_if(pointers, [&](auto& name) { return !is_lfs_pointer(copy.folder / name); });
    return !pointers.empty();
  };
  if (drop_filled() && !leaves_lfs_out(original.checkout)) {
    fetching("files that are kept in Git LFS", original.command("lfs fetch origin " + id), [&] {
      copy({"lfs", "install", "--local", "--skip-repo"});
      copy({"lfs", "pull", "origin"});
    });
  }
  if (!drop_filled()) return;
  gaps.push_back({fmt::format("{} is only a Git LFS pointer; `git -C {} lfs pull` fetches it",
                              pointers[0], shell_word(original.checkout)),
                  original.checkout / pointers[0]});
}

/// The name under which `.gitmodules` lists the submodule at `path`.
std::string submodule_name(const Git& copy, const std::string& path) {
  const std::string ending = ".path\n" + path;
  for (const std::string& entry :
       split(copy.attempt({"config", "-z", "--file=.gitmodules", "--get-regexp", "^submodule[.]"})
                 .value_or(""))) {
    const std::size_t start = entry.find('.') + 1;
    if (entry.ends_with(ending)) return entry.substr(start, entry.size() - ending.size() - start);
  }
  return path;
}

/// Git keeps a submodule's repository also while a revision without it is checked out.
std::optional<Git> users_submodule(const Original& parent, const std::string& path,
                                   const std::string& name) {
  if (fs::exists(parent.checkout / path / ".git")) return Git{parent.checkout / path};
  for (const char* const which : {"--git-dir", "--git-common-dir"}) {
    const fs::path kept = parent.git.folder / parent.git({"rev-parse", which}) / "modules" / name;
    if (fs::exists(kept / "HEAD")) return repository_at(kept);
  }
  return std::nullopt;
}

void fill(const Original& original, const std::string& id, const Git& copy, std::vector<Gap>& gaps);

void fill_submodule(const Original& parent, const Git& parents_copy, const std::string& path,
                    const std::string& id, const std::string& update_command,
                    std::vector<Gap>& gaps) {
  const std::string name = submodule_name(parents_copy, path);
  const fs::path tree = parents_copy.folder / path;
  const std::optional<Git> users = users_submodule(parent, path, name);
  Git copy = users ? make_private_repository(*users, tree) : Git{tree, parents_copy.environment};
  if (!users) {
    copy({"init", "--quiet",
          "--template=", "--object-format=" + parents_copy({"rev-parse", "--show-object-format"})});
  }
  parents_copy.attempt({"--literal-pathspecs", "submodule", "--quiet", "init", "--", path});
  if (!copy.attempt({"cat-file", "-e", id})) {
    fetching("the submodule " + path, update_command, [&] {
      const std::string url = parents_copy({"config", "submodule." + name + ".url"});
      Git guarded = copy;  // The address is the revision's word, so git's limits on those apply.
      guarded.environment.emplace_back("GIT_PROTOCOL_FROM_USER=0");
      guarded({"fetch", "--quiet", "--force", "--tags", "--no-auto-gc", "--", url, id});
      copy({"config", "remote.origin.url", url});
    });
  }
  fill({users.value_or(copy), parent.checkout / path, update_command}, id, copy, gaps);
}

void fill(const Original& original, const std::string& id, const Git& copy,
          std::vector<Gap>& gaps) {
  Git pointers_only = copy;  // Fetching the LFS files together is faster.
  pointers_only.environment.emplace_back("GIT_LFS_SKIP_SMUDGE=1");
  copy({"update-ref", "--no-deref", "HEAD", id});
  const auto write_files = [&] {
    pointers_only({"read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"});
  };
  if (original.git.attempt({"config", "--get-regexp", "^remote[.].*[.]promisor$"})) {
    const std::string read_all = "diff --shortstat $(git hash-object -t tree /dev/null) " + id;
    fetching("files that this partial clone has left out", original.command(read_all), write_files);
  } else {
    write_files();
  }
  fill_lfs_files(original, id, copy, gaps);

  const auto users_own = fs::exists(original.checkout / ".git")
                             ? submodules_of({original.checkout})
                             : std::map<std::string, std::string>();
  for (const auto& [path, commit] : submodules_of(copy)) {
    if (users_own.contains(path) && !fs::exists(original.checkout / path / ".git")) {
      gaps.push_back(empty_submodule(original.checkout, path));
      continue;
    }
    const std::string update = fmt::format(
        "switch --detach {} && git submodule update --init --recursive; git checkout -", id);
    fill_submodule(original, copy, path, commit, original.command(update), gaps);
  }
}

}  // namespace

Gap empty_submodule(const fs::path& checkout, const std::string& path) {
  return {fmt::format("the submodule {} is empty, as in your checkout; `git -C {} submodule update "
                      "--init --recursive -- {}` fetches it",
                      path, shell_word(checkout), shell_word(path)),
          checkout / path / ".git"};
}

std::vector<Gap> check_out(const fs::path& checkout, const std::string& id, const fs::path& tree) {
  std::vector<Gap> gaps;
  fill({{checkout}, checkout}, id, make_private_repository({checkout}, tree), gaps);
  return gaps;
}

std::map<std::string, std::string> submodules_of(const Git& repository) {
  std::map<std::string, std::string> found;
  for (const std::string& entry : split(repository({"ls-files", "--stage", "-z"}))) {
    if (entry.starts_with("160000 "))
      found[entry.substr(entry.find('\t') + 1)] = entry.substr(7, entry.find(' ', 7) - 7);
  }
  return found;
}

}  // namespace tare::revisions
