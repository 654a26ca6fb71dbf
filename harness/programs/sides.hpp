// Turns what the user typed, such as `core`, `old/build` or `git:main`, into programs that are
// ready to be measured, or into the paths of result files.
#pragma once

#include "programs/program.hpp"
#include "revisions/build.hpp"
#include "revisions/git.hpp"

namespace tare::programs {

/// Where programs are found, and how they are built and run.
struct Sources {
  std::vector<std::string> suites;  ///< Names or paths; within a folder or revision, relative ones.
  revisions::Builder builder;
  Settings settings;
};

/// The base or the head of a comparison. A run has only a head.
struct Side {
  std::string role;   ///< How errors name it, such as "base".
  std::string label;  ///< As it was typed. Empty for suites that were named directly.
  std::vector<std::filesystem::path> files = {};  ///< Result files, instead of programs.
  std::vector<std::shared_ptr<Program>> programs = {};
  bool is_folder = false;  ///< Its suites are matched by name, and one may be absent.
  std::optional<std::filesystem::path> sources = {};  ///< The built copy of a revision.
  std::filesystem::path original = {};       ///< The user's folder that `sources` stands for.
  bool has_taken = false;                    ///< Some of its paths are another revision's.
  std::set<std::string> absent_suites = {};  ///< Each --suite that meant none of its programs.
  std::optional<Commit> commit = {};         ///< That revision.
  /// Of what its programs get beside their code: arguments, input and a working tree's sources.
  std::string inputs_checksum = {};
  Notes notes = {};

  /// Runs `work`, and puts this side's name before any InputError's message.
  template <class Work>
  auto blamed(const Work& work) const {
    try {
      return work();
    } catch (const InputError& error) {
      const bool named = std::string_view(error.what()).starts_with(label);
      InputError blame(role + " " + (named ? "" : label + ": ") + error.what());
      blame.side = role;
      blame.quoted = error.quoted;
      throw InputError(blame);
    }
  }
};

/// Builds the side if it is a revision. An empty `label` stands for the suites in `sources`, of
/// which one may be the revision that has the others, or else for the shipped ones. Throws
/// InputError.
Side open_side(const std::string& role, const std::string& label, const Sources& sources);

/// The revision in a label such as `git:main`, if it names one.
std::optional<std::string> revision_in(const std::string& label);

}  // namespace tare::programs
