#include "revisions/private_repository.hpp"

#include <fstream>

#include "os/host.hpp"

namespace tare::revisions {
namespace {

namespace fs = std::filesystem;

using GitSettings = std::vector<std::pair<std::string, std::string>>;

GitSettings settings_for_remotes(const Git& original) {
  const char* const keys =
      R"(^(remote|credential|http|url|protocol|lfs|filter)\.|^core\.sshcommand|^submodule\..*\.url)";
  GitSettings settings;
  for (const std::string& entry :
       split(original.attempt({"config", "--local", "--includes", "-z", "--get-regexp", keys})
                 .value_or(""))) {
    const std::size_t end = entry.find('\n');
    const std::string key = entry.substr(0, end);
    if (key != "remote.origin.url" && key != "lfs.storage")
      settings.emplace_back(key, end == std::string::npos ? "true" : entry.substr(end + 1));
  }
  return settings;
}

/// A setting then puts back what this takes out of `url`.
std::string without_password(const std::string& url, GitSettings& settings) {
  if (!url.starts_with("http://") && !url.starts_with("https://")) return url;
  const std::size_t start = url.find("//") + 2;
  const std::size_t path = std::min(url.find('/', start), url.size() - 1);
  const std::size_t at = url.rfind('@', path);
  if (at == std::string::npos) return url;
  const std::string scheme = url.substr(0, start);
  settings.emplace_back("url." + url.substr(0, path + 1) + ".insteadOf",
                        scheme + url.substr(at + 1, path - at));
  return scheme + url.substr(at + 1);
}

/// They follow any that the driver's own environment has.
std::vector<std::string> as_variables(const GitSettings& settings) {
  long count = std::strtol(os::variable("GIT_CONFIG_COUNT").c_str(), nullptr, 10);
  // Git cannot ask for a password, since it does not have the terminal.
  std::vector<std::string> variables = {"GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=force"};
  for (const auto& [key, value] : settings) {
    variables.push_back(fmt::format("GIT_CONFIG_KEY_{}={}", count, key));
    variables.push_back(fmt::format("GIT_CONFIG_VALUE_{}={}", count++, value));
  }
  variables.push_back(fmt::format("GIT_CONFIG_COUNT={}", count));
  return variables;
}

}  // namespace

Git repository_at(const fs::path& git_folder) {
  const fs::path folder = git_folder.parent_path();
  return {folder, {"GIT_DIR=" + git_folder.string(), "GIT_WORK_TREE=" + folder.string()}};
}

Git make_private_repository(const Git& original, const fs::path& tree) {
  const fs::path own = tree / ".git";
  fs::create_directories(own);
  // Submodules that an earlier build has cloned by itself stay.
  for (const auto& entry : fs::directory_iterator(own)) {
    if (entry.path().filename() != "modules") fs::remove_all(entry);
  }
  Git{tree, {"GIT_DEFAULT_REF_FORMAT=files"}}(
      {"init", "--quiet",
       "--template=", "--object-format=" + original({"rev-parse", "--show-object-format"})});

  const fs::path theirs = original.folder / original({"rev-parse", "--git-common-dir"});
  std::ofstream(own / "objects/info/alternates") << (theirs / "objects").string() << '\n';
  fs::create_directories(own / "info");
  for (const char* const name : {"shallow", "info/attributes"}) {
    if (fs::exists(theirs / name)) fs::copy_file(theirs / name, own / name);
  }
  const std::string refs = original({"for-each-ref", "--format=%(objectname) %(refname)",
                                     "refs/heads", "refs/remotes", "refs/tags"});
  if (!refs.empty()) std::ofstream(own / "packed-refs") << refs << '\n';

  GitSettings settings = settings_for_remotes(original);
  // A submodule's relative address starts from that of `origin`, or else from the working tree.
  std::string url = original.attempt({"config", "remote.origin.url"}).value_or(".");
  std::error_code not_a_path;
  if (fs::exists(original.folder / url, not_a_path)) url = fs::canonical(original.folder / url);
  Git{tree}({"config", "remote.origin.url", without_password(url, settings)});
  return {tree, as_variables(settings)};
}

}  // namespace tare::revisions
