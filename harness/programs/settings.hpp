// How programs are to be run.
#pragma once

#include <map>

#include "formats/printed_lines.hpp"
#include "programs/working_folder.hpp"

namespace tare::programs {

struct Settings {
  double timeout = 20;                 ///< The seconds for which a program may stay silent.
  std::vector<std::string> arguments;  ///< What follows `--` on the command line.
  std::optional<Metric> metric;        ///< If the user chose one.
  std::filesystem::path input;         ///< The standard input of every launch, if any.
  bool whole_launches = false;         ///< Programs that run their own loops take no turns.
  bool cold = false;                   ///< A suite empties the caches before each call.
  bool fixed_layout = false;           ///< Code runs at the addresses that the linker gave it.
  std::optional<std::string> command;  ///< For the shell, in each side's folder, instead of suites.
  std::optional<std::string> prepare;  ///< For the shell, untimed, before each run of a command.
  std::optional<formats::CasePattern> cases;  ///< Finds them in what a program prints.
  bool is_one_case = false;  ///< A command is timed as a whole, whatever it prints.

  // The driver chooses these for each side.
  std::shared_ptr<const WorkingFolder> folder;  ///< Null for the driver's own.
  /// The libraries that a program would load, each with the one that it is to load instead.
  std::map<std::filesystem::path, std::filesystem::path> own_copies;
};

}  // namespace tare::programs
