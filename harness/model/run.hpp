// The result of a command: its cases, where they came from, and the gate that says whether it
// passed. The terminal, the JSON, the report and the exit status all show this one value.
#pragma once

#include <cstdint>

#include "model/case.hpp"

namespace tare {

/// The exit statuses.
enum class Status { passed = 0, regression = 1, bad_input = 2, unproven = 3, interrupted = 130 };

/// Whether a command passed, and why not. Only judge/gate.hpp makes one.
struct Gate {
  Status status = Status::passed;
  Notes reasons = {};  ///< All that apply. The first gave the status.

  bool passed() const { return status == Status::passed; }
  bool operator==(const Gate&) const = default;
};

/// One of several parts of the cases, counted from 1.
struct Shard {
  int index = 1;
  int count = 1;

  bool operator==(const Shard&) const = default;
};

/// A git commit.
struct Commit {
  std::string id;  ///< With `-dirty` for a working tree whose tracked files have changed.
  std::string date = {};
  std::string subject = {};
};

/// The geometric mean of a comparison's changes.
struct MeanChange {
  Estimate ratio;
  std::size_t cases = 0;

  bool operator==(const MeanChange&) const = default;
};

/// The contents of a result file. A baseline has the same shape, with less filled in.
struct Run {
  std::string date;
  std::string commit;
  std::string commit_date;
  std::string base;  ///< With `head`, the sides of a comparison as the user named them.
  std::string head;
  std::string base_commit;
  /// In a paired comparison, what was measured: by names such as "head/core".
  std::map<std::string, std::string> checksums;
  Metric metric;
  // Only Google Benchmark's files have these three, and tare's do not keep them.
  std::string host;
  std::string commit_subject;
  std::map<std::string, std::string> context;
  std::optional<Shard> shard;
  std::optional<std::uint64_t> seed;
  std::optional<double> seconds;
  bool complete = true;
  std::optional<MachineClass> machine;  ///< That of every case that names none itself.
  std::string gpu_driver;
  Notes notes;
  std::optional<MeanChange> mean_change;
  std::vector<Frame> unexecuted;  ///< The changed functions that no case executes.
  std::optional<Gate> gate;       ///< Baselines, lists and the files of release 0.2.0 have none.
  std::vector<Case> cases;

  std::size_t count(Verdict verdict) const {
    return std::ranges::count(cases, verdict, &Case::verdict);
  }
  std::size_t count(NoteCode code) const {
    return std::ranges::count_if(cases, [&](const Case& item) { return item.has_note(code); });
  }
  bool is_one_suite() const {
    return std::ranges::all_of(cases,
                               [&](auto& one) { return one.info.suite == cases[0].info.suite; });
  }
  bool operator==(const Run&) const = default;
};

}  // namespace tare
