#include "revisions/git.hpp"

#include <fstream>
#include <sstream>

#include "os/command.hpp"

namespace tare::revisions {
namespace {

std::string output_of(os::Invocation invocation, const std::vector<std::string>& arguments) {
  invocation.words = {"git", "--no-optional-locks"};
  invocation.words.insert(invocation.words.end(), arguments.begin(), arguments.end());
  os::Finished finished = os::run_command(invocation);
  if (!finished.ok())
    throw InputError(os::with_last_words("git " + finished.failure, finished.err));
  if (finished.out.ends_with('\n')) finished.out.pop_back();
  return finished.out;
}

Commit describe_commit(const std::string& id) {
  std::istringstream lines(
      git({"log", "--max-count=1", "--no-show-signature", "--format=%ct%n%s", id, "--"}));
  std::time_t time = 0;
  std::string subject;
  std::getline(lines >> time >> std::ws, subject);
  return {id, iso_date(time), subject};
}

std::optional<std::string> id_of(const std::string& revision) {
  try {
    // In two steps, since `:/text` would take the ending for a part of its text.
    const std::string id = git({"rev-parse", "--verify", "--end-of-options", revision});
    return git({"rev-parse", "--verify", id + "^{commit}"});
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

std::string git(const std::vector<std::string>& arguments) { return output_of({}, arguments); }

std::vector<std::string> git_list(const std::vector<std::string>& arguments, char separator) {
  return split(git(arguments), separator);
}

Commit current_commit() {
  try {
    Commit commit = describe_commit(git({"rev-parse", "--verify", "HEAD"}));
    if (!git({"status", "--porcelain", "--untracked-files=no"}).empty()) commit.id += "-dirty";
    return commit;
  } catch (const InputError&) {
    return {};
  }
}

Commit find_commit(const std::string& revision) {
  git({"rev-parse", "--show-toplevel"});
  if (revision == ".") return current_commit();
  if (const auto id = id_of(revision)) return describe_commit(*id);
  if (id_of("origin/" + revision))
    throw InputError(fmt::format("does not exist, but origin/{} does", revision));
  std::string advice = advice_if_shallow();
  if (advice.empty() && !git({"remote"}).empty())
    advice = "; if a remote has it, `git fetch --all --tags` brings it";
  throw InputError("does not exist: git knows no such commit" + advice);
}

std::optional<std::string> fork_point(const std::string& revision) {
  const auto tip = id_of(revision);
  if (!tip || !id_of("HEAD")) return std::nullopt;
  const std::string name =
      git({"rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision});
  if (!name.starts_with("refs/heads/") && !name.starts_with("refs/remotes/")) return std::nullopt;
  // During a merge, the working tree already has the other side's commits.
  const std::string merging = id_of("MERGE_HEAD").value_or("HEAD");
  try {
    const std::string common = git({"merge-base", *tip, "HEAD", merging});
    return common == tip ? std::nullopt : std::optional(common);
  } catch (const InputError&) {
    const std::string advice = advice_if_shallow();
    if (advice.empty()) return std::nullopt;
    throw InputError(fmt::format(
        "has no commit in common with yours{}; or give git:{}~0 for its tip", advice, revision));
  }
}

std::string main_branch() {
  const Git here{std::filesystem::current_path()};
  if (!here.attempt({"rev-parse", "--git-dir"}))
    throw InputError("expected a base and a head, since this is no git repository (see --help)");
  std::vector<std::string> names = {"main", "master"};
  if (const auto remote = here.attempt({"symbolic-ref", "--short", "refs/remotes/origin/HEAD"}))
    names = {remote->substr(remote->find('/') + 1)};
  std::multimap<long, std::string> by_distance;
  for (const std::string& name : names) {
    for (const std::string& each : {name, "origin/" + name}) {
      if (id_of(each) && id_of("HEAD"))
        by_distance.emplace(std::stol(git({"rev-list", "--count", each + "..HEAD", "--"})), each);
    }
  }
  if (!by_distance.empty()) return by_distance.begin()->second;
  throw InputError(
      "there is no branch main or master; name yours with --base, or with base in tare.toml");
}

std::string advice_if_shallow() {
  if (git({"rev-parse", "--is-shallow-repository"}) != "true") return "";
  return "; the clone is shallow, and `git fetch --unshallow --tags origin "
         "'+refs/heads/*:refs/remotes/origin/*'` fetches the rest";
}

os::Invocation inside(const std::filesystem::path& folder, std::vector<std::string> words) {
  return {std::move(words),
          folder,
          {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
           "PWD=" + folder.string()}};
}

std::string Git::operator()(const std::vector<std::string>& arguments,
                            const std::string& input) const {
  os::Invocation invocation = inside(folder, {});
  std::ranges::copy(environment, std::back_inserter(invocation.environment));
  const os::Descriptor file = os::memory_file();
  std::ofstream(file.path()) << input;
  invocation.input = file.path();
  return output_of(invocation, arguments);
}

std::optional<std::string> Git::attempt(const std::vector<std::string>& arguments) const {
  try {
    return (*this)(arguments);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> entries;
  std::istringstream stream(text);
  for (std::string entry; std::getline(stream, entry, separator);) entries.push_back(entry);
  return entries;
}

}  // namespace tare::revisions
