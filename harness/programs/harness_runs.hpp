// One run of a harness on each side, in turns or one after the other, and what it showed.
#pragma once

#include "programs/harness.hpp"

namespace tare::programs {

/// One side's share. The head is side 0.
struct SideRun {
  /// `own` may be null. `seconds` are for each case.
  SideRun(HarnessProgram* own, const std::vector<Request>& requests, std::size_t side,
          double seconds);

  bool has_work() const { return !choice.parts.empty(); }
  /// Ends a program without a filter once it has printed all that is wanted.
  void end_if_served(HarnessProcess& process) const;
  void take(const Output& output);
  /// Neither a reading nor a failure, where an earlier part ended the run.
  Result::OfSide result_for(std::size_t family) const;
  double expected_seconds_of(std::size_t family) const;
  /// About how much of `seconds_in_cases` went to this one.
  double share_of(std::size_t family) const;

  HarnessProgram* program;
  Choice choice;
  std::vector<std::size_t> order;  ///< As `order_of` gives it.
  std::set<std::size_t> paired;    ///< The wanted families that have a partner on the other side.
  std::size_t wanted_spans = 0;    ///< Up to the last that is wanted.
  double expected_seconds = 0;     ///< Of the cases that will run.

  std::map<std::string, Observation> printed;
  std::map<std::string, Note> failed_parts;
  std::optional<Note> failure;
  double share_of_core = 1;
  double seconds_in_cases = 0;
};

using Runs = std::array<SideRun, 2>;

// These throw os::Interrupted or os::OutOfTime.
void run_apart(Runs& runs, std::mt19937_64& random);
/// A trial has pauses, from halfway through its first case. Until then each side runs undisturbed,
/// so that it can calibrate another clock against those that will stand still.
void run_in_turns(Runs& runs, bool is_trial, std::mt19937_64& random);

}  // namespace tare::programs
