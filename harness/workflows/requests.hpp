// The parts that the requests of several workflows share. `cli` fills them from the options.
#pragma once

#include "judge/gate.hpp"
#include "sampling/experiment.hpp"

namespace tare::workflows {

using Path = std::filesystem::path;

/// What to measure, and for how long.
struct Measuring {
  programs::Sources sources;
  Selection selection;
  std::optional<std::uint64_t> seed;
  std::optional<double> max_time;
  std::optional<double> window;
  bool full = false;  ///< Identical programs are measured like any others.
  bool instructions = false;
  std::optional<std::size_t> jobs;
};

/// Where the rules are, and the options that override them.
struct Judging {
  Path baselines = "baselines";
  std::optional<Path> baseline;
  std::optional<Path> budgets;
  std::optional<Path> accepted;
  std::optional<double> threshold;
  bool gate_time = false;
  bool same_toolchain = false;

  Path budgets_file() const { return budgets.value_or(baselines / "budgets.json"); }
  Path accepted_file() const { return accepted.value_or(baselines / "accepted.json"); }
  Path renamed_file() const { return baselines / "renamed.json"; }
};

/// What the commands on two builds share. The sides are as the user typed them.
struct TwoBuilds {
  std::string base;  ///< If it is empty, the `branch`, or else the main one.
  std::string head;
  Measuring measuring;
  Judging judging;
  std::optional<Path> json;
  std::string branch = {};
  std::optional<std::string> base_build = {};  ///< Instead of the builder's command.
};

/// How a workflow reaches the world. `cli` connects it to the terminal, and tests to fake programs.
struct Context {
  /// Gets each line of progress, and each warning.
  std::function<void(const std::string&)> tell = [](const std::string&) {};
  bool is_watched = false;  ///< Somebody sits at a terminal.
  sampling::Hooks hooks = {};
  std::function<decltype(programs::open_side)> open_side = programs::open_side;
};

}  // namespace tare::workflows
