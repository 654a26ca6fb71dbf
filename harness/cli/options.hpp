#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "programs/google_benchmark/program.hpp"
#include "programs/revision.hpp"
#include "sampling/plan.hpp"

namespace tare::cli {

enum class Command {
  list,
  run,
  compare,
  baseline_update,
  baseline_show,
  explain,
  report,
  history,
  bisect,
  merge,
  calibrate,
  export_file
};

struct Options {
  Command command = Command::run;
  std::string program;  ///< As it was typed, for the commands that the output suggests.
  std::vector<std::string> suites;
  std::vector<std::string> arguments;  ///< What follows `--`.
  measure::Selection selection;

  std::string base;
  std::string head;
  std::string case_name;
  std::vector<std::filesystem::path> inputs;
  results::Metric metric;

  std::string build_command = measure::default_build_command;
  std::optional<std::filesystem::path> cache;
  std::optional<std::filesystem::path> accepted;
  std::optional<std::filesystem::path> again;
  std::filesystem::path out;
  std::string image_base;
  std::size_t rounds = 10;
  bool instructions = false;
  bool no_causes = false;

  std::filesystem::path baselines = "baselines";
  std::optional<std::filesystem::path> baseline;
  std::optional<std::filesystem::path> budgets;
  std::filesystem::path results = "results";
  std::optional<std::filesystem::path> json;

  std::optional<std::uint64_t> seed;
  std::optional<double> max_time;
  double timeout = 20;

  std::optional<double> threshold;
  std::set<std::string> fail_on;
  bool gate_time = false;
  bool same_toolchain = false;
  bool require_gpu = false;
  bool verbose = false;

  std::string reason;
  std::optional<std::filesystem::path> from;
  bool adopt_budgets = false;

  measure::Settings settings() const { return {timeout, arguments, metric}; }
  std::filesystem::path budgets_file() const {
    return budgets.value_or(baselines / "budgets.json");
  }
};

/// Nothing if it only had to print the help or the version. Throws InputError for wrong usage.
std::optional<Options> parse_options(int argc, const char* const* argv, std::ostream& out);

}  // namespace tare::cli
