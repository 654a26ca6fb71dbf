#include "programs/revision.hpp"

#include <set>
#include <sstream>

#include "os/command.hpp"
#include "os/files.hpp"

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t builds_kept = 40;

/// In a git hook these variables point at the user's repository, wherever a command runs.
os::Invocation inside(const fs::path& copy, std::vector<std::string> words) {
  return {std::move(words),
          copy,
          {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
           "PWD=" + copy.string()}};
}

std::string output_of(const os::Invocation& invocation) {
  os::Finished finished = os::run_command(invocation);
  if (!finished.ok())
    throw InputError(os::with_last_words("git " + finished.failure, finished.err));
  if (finished.out.ends_with('\n')) finished.out.pop_back();
  return finished.out;
}

Commit describe_commit(const std::string& id) {
  std::istringstream lines(
      git({"show", "--no-patch", "--no-show-signature", "--format=%ct%n%s", id}));
  std::time_t time = 0;
  std::string subject;
  std::getline(lines >> time >> std::ws, subject);
  return {id, iso_date(time), subject};
}

std::vector<std::string> split(const std::string& text, char separator = '\0') {
  std::vector<std::string> entries;
  std::istringstream stream(text);
  for (std::string entry; std::getline(stream, entry, separator);) entries.push_back(entry);
  return entries;
}

fs::path default_cache() {
  for (const auto& [variable, rest] :
       {std::pair("XDG_CACHE_HOME", "tare"), {"HOME", ".cache/tare"}}) {
    const char* const value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return fs::path(value) / rest;
  }
  throw InputError("there is no home folder to build revisions in; give --cache");
}

void check_out(const fs::path& repository, const std::string& id, const fs::path& tree) {
  fs::remove_all(tree);
  fs::create_directories(tree);
  output_of(inside(tree, {"git", "init", "--quiet", "--template="}));
  output_of(inside(
      tree, {"git", "-c", "protocol.version=2", "fetch", "--quiet", "--depth=1", repository, id}));
  output_of(inside(tree, {"git", "checkout", "--quiet", "--detach", id}));
  // Submodules come from the user's own copies of them, at the commits that this revision names.
  for (const std::string& entry : split(output_of(inside(tree, {"git", "ls-files", "-sz"})))) {
    const std::string name = entry.substr(entry.find('\t') + 1);
    if (entry.starts_with("160000 ") && fs::exists(repository / name / ".git")) {
      check_out(repository / name, entry.substr(7, entry.find(' ', 7) - 7), tree / name);
    }
  }
}

/// Tracked and untracked files that git does not ignore, those of submodules included.
std::set<std::string> working_files(const fs::path& repository) {
  std::set<std::string> files;
  for (const std::string& name :
       split(output_of(inside(repository, {"git", "ls-files", "-zco", "--exclude-standard"})))) {
    const fs::file_status status = fs::symlink_status(repository / name);
    if (fs::is_regular_file(status) || fs::is_symlink(status)) {
      files.insert(name);
    } else if (fs::exists(repository / name / ".git")) {
      for (const std::string& inner : working_files(repository / name))
        files.insert(fs::path(name) / inner);
    }
  }
  return files;
}

/// Files that are the same keep their dates, so that the build is incremental.
void copy_working_tree(const fs::path& repository, const fs::path& tree, const fs::path& manifest) {
  std::set<std::string> files = working_files(repository);
  const std::string cache = (tree.parent_path().parent_path() / "").string();
  std::erase_if(files, [&](const std::string& name) {
    return (repository / name).string().starts_with(cache);
  });
  if (fs::exists(manifest)) {
    for (const std::string& name : split(os::read_file(manifest))) {
      if (!files.contains(name)) fs::remove_all(tree / name);
    }
  }
  std::string listed;
  for (const std::string& name : files) listed += name + '\0';
  os::write_file(manifest, listed);

  for (const std::string& name : files) {
    const fs::path from = repository / name;
    const fs::path to = tree / name;
    if (!fs::is_symlink(from) && fs::is_regular_file(fs::symlink_status(to)) &&
        fs::status(from).permissions() == fs::status(to).permissions() &&
        os::read_file(from) == os::read_file(to)) {
      continue;
    }
    fs::create_directories(to.parent_path());
    fs::remove_all(to);
    fs::copy(from, to, fs::copy_options::copy_symlinks);
  }
}

/// All that decides what a build gives, beside the sources.
std::string recipe(const Builder& builder, const std::string& prefix) {
  std::string text = builder.command + '\n' + prefix;
  for (const char* name : {"CC", "CXX", "CUDACXX", "CFLAGS", "CXXFLAGS", "CUDAFLAGS", "LDFLAGS"}) {
    const char* const value = std::getenv(name);
    text += '\n' + std::string(value == nullptr ? "" : value);
  }
  return text + os::run_command({{"sh", "-c", "${CXX:-c++} --version"}}).out;
}

void run_build(const std::string& revision, const fs::path& folder, const fs::path& log,
               const Builder& builder) {
  builder.tell(fmt::format("Building {} in {}", revision, folder.string()));
  os::Invocation invocation = inside(folder, {"sh", "-c", "exec 2>&1\n" + builder.command});
  invocation.timeout = builder.timeout;
  const os::Finished finished = os::run_command(invocation);
  os::write_file(log, finished.out);
  if (finished.ok()) return;
  const std::size_t error = finished.out.find("error:");
  const std::size_t line = error == std::string::npos ? 0 : finished.out.rfind('\n', error) + 1;
  const std::string cause = error == std::string::npos
                                ? finished.out + finished.err
                                : finished.out.substr(line, finished.out.find('\n', error) - line);
  throw InputError(os::with_last_words(
      fmt::format("does not build: the command {} (log: {})", finished.failure, log.string()),
      cause));
}

/// Removes the builds that were used longest ago. Only folders with tare's own mark count.
void prune(const fs::path& cache) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> builds;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(cache)) {
    const auto used = fs::last_write_time(entry.path() / "tare.used", error);
    if (!error) builds.emplace(used, entry.path());
  }
  std::size_t place = 0;
  for (const auto& [used, folder] : builds) {
    if (++place > builds_kept) fs::remove_all(folder, error);
  }
}

}  // namespace

std::string git(const std::vector<std::string>& arguments) {
  os::Invocation invocation{{"git", "--no-optional-locks"}};
  invocation.words.insert(invocation.words.end(), arguments.begin(), arguments.end());
  return output_of(invocation);
}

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
  try {
    return describe_commit(
        git({"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"}));
  } catch (const InputError&) {
    throw InputError("does not exist: git knows no such commit (a shallow clone may lack it)");
  }
}

fs::path build_revision(const std::string& revision, const Builder& builder) {
  const fs::path repository = git({"rev-parse", "--show-toplevel"});
  const std::string prefix = git({"rev-parse", "--show-prefix"});
  const bool working = revision == ".";
  const std::hash<std::string> hash;
  // Names of one length, since a path can end up in the executable and move its code.
  const std::string source = working ? fmt::format("working-tree-{:027x}", hash(repository))
                                     : find_commit(revision).id.substr(0, 40);
  const fs::path cache = builder.cache.empty() ? default_cache() : builder.cache;
  fs::create_directories(cache);
  const fs::path folder =
      fs::canonical(cache) / fmt::format("{}-{:016x}", source, hash(recipe(builder, prefix)));
  const fs::path tree = folder / "tree";
  fs::create_directories(folder);

  const os::Descriptor building = os::lock(folder);
  os::write_file(folder / "tare.used", "");
  prune(cache);

  if (working) {
    fs::create_directories(tree / prefix);
    copy_working_tree(repository, tree, folder / "files");
  } else if (!fs::exists(folder / "built")) {
    check_out(repository, find_commit(revision).id, tree);
  } else {
    return tree / prefix;
  }
  run_build(revision, tree / prefix, folder / "build.log", builder);
  os::write_file(folder / "built", "");
  return tree / prefix;
}

}  // namespace tare::programs
