// tare.toml, which holds a project's options so that its commands need none.
#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <optional>

namespace tare::cli {

class ProjectFile {
 public:
  /// The nearest from the working directory up to the root of its repository. `app` has all the
  /// commands, and so tells which keys there are. Throws InputError.
  static std::optional<ProjectFile> find(const CLI::App& app);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path folder() const;

  /// The options that `command` has and was not given. Those that choose programs hold only where
  /// it builds a revision, or the working tree for want of any program.
  std::vector<std::string> options_for(const CLI::App& command) const;
  /// Likewise for the programs' own, as after `--`.
  std::vector<std::string> arguments_for(const CLI::App& command) const;

 private:
  using Values = std::map<std::string, std::vector<std::string>>;

  Values values_for(const CLI::App& command) const;

  std::filesystem::path path_;              ///< From the working directory.
  std::map<std::string, Values> sections_;  ///< By the command's name. The top has none.
};

}  // namespace tare::cli
