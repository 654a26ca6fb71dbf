#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/options.hpp"

// Turns what the user typed into files.
namespace tare::cli {

/// In the build folder, or where they were installed.
std::filesystem::path shipped_suites();

/// A shipped suite's name, or a path. Throws InputError.
std::filesystem::path locate_suite(const std::string& suite);

/// One side of a comparison: a result file, or executables.
struct Side {
  const char* role;   ///< "base" or "head".
  std::string label;  ///< As it was typed.
  std::optional<std::filesystem::path> file = {};
  std::vector<std::filesystem::path> suites = {};
  bool is_folder = false;  ///< Its suites are matched by name, and one may be absent.
  std::optional<std::filesystem::path> sources = {};  ///< The built copy of a revision.
  measure::Commit commit = {};

  /// Runs `work`, and puts this side's name before any InputError's message.
  template <class Work>
  auto blamed(const Work& work) const {
    try {
      return work();
    } catch (const InputError& error) {
      const std::string_view what = error.what();
      throw InputError(role + (" " + (what.starts_with(label) ? "" : label + ": ")) + error.what());
    }
  }
};

/// Builds it if it is a revision, in at most `build_seconds`. Throws InputError.
Side resolve_side(const char* role, const std::string& label, const Options& options,
                  const Console& console, std::optional<double> build_seconds = {});

/// Both sides of the options. A mistyped head is refused before the base is built.
std::pair<Side, Side> resolve_sides(const Options& options, const Console& console);

}  // namespace tare::cli
