// One function for each command: a request goes in and a result comes out. They read and write
// files, print nothing, and throw InputError for what they cannot use.
#pragma once

#include "model/explanation.hpp"
#include "model/history.hpp"
#include "model/path_part.hpp"
#include "model/summaries.hpp"
#include "workflows/requests.hpp"

namespace tare::workflows {

struct ListRequest {
  Measuring measuring;
  Judging judging;
  std::optional<Path> json;
};
std::vector<Case> list(const ListRequest& request, const Context& context);

struct RunRequest {
  Measuring measuring;
  Judging judging;
  judge::Strictness strictness;
  std::string revision;  ///< If it is not empty, the suites are those of its build.
  Path results = "results";
  std::optional<Path> json;
  std::string driver = "tare";  ///< As it was typed, for the commands that the notes suggest.
  bool no_causes = false;
};
Run run(const RunRequest& request, const Context& context);

struct UpdateRequest {
  RunRequest run;
  std::string reason;
  std::optional<Path> from;  ///< A result file to take instead of measuring.
  bool only_new = false;     ///< Takes just the sound cases that have no entry yet.
  bool adopt_budgets = false;
};
struct Update {
  Gate gate;
  std::map<Path, std::vector<Edit>> edits = {};  ///< By the file that they were made to.
  std::size_t budgets_added = 0;
};
Update update_baseline(const UpdateRequest& request, const Context& context);

struct ShowRequest {
  Measuring measuring;
  Judging judging;
};
/// The selected entries of the baselines that this machine is judged against.
std::vector<Baseline> show_baseline(const ShowRequest& request, const Context& context);

struct RetireRequest {
  Path baseline;
  std::string since;  ///< The commit at which the baseline was up to date.
  Judging judging;
};
/// Removes the entries that a later commit has outdated, and returns them.
std::vector<Edit> retire(const RetireRequest& request);

struct CompareRequest : TwoBuilds {
  judge::Strictness strictness;
  std::optional<Path> again;
  bool no_causes = false;
  bool explain_gains = false;
};
Run compare(const CompareRequest& request, const Context& context);

struct ExplainRequest : TwoBuilds {
  std::string case_name;           ///< Or a pattern that matches one.
  bool against_reference = false;  ///< Then `base` is the one side, and there is no `head`.
  std::optional<Path> folder;      ///< For a report on the case.
  std::optional<Path> stacks;      ///< The folder for folded stacks.
};
Explanation explain(const ExplainRequest& request, const Context& context);

struct BisectRequest : TwoBuilds {
  std::string case_name;
};
/// From the good commit to the bad one, along first parents: a merge answers for its branch.
std::vector<Commit> commits_between(const BisectRequest& request);
Bisection bisect(const BisectRequest& request, const std::vector<Commit>& commits,
                 const Context& context);

struct CalibrateRequest {
  Measuring measuring;
  std::optional<double> threshold;
  std::size_t rounds = 10;
  std::optional<Path> json;
};
Calibration calibrate(const CalibrateRequest& request, const Context& context);

struct HistoryRequest {
  std::vector<Path> inputs;
  Selection selection;
  std::optional<Metric> metric;
  std::string commit_key;  ///< In the context of Google Benchmark's files, like the next.
  std::vector<std::string> class_keys;
  std::vector<PathPart> class_paths;
  std::string commit_url;
  Judging judging;
  std::optional<Path> json;
};
History history(const HistoryRequest& request, const Context& context);

struct MergeRequest {
  std::vector<Path> inputs;
  judge::Strictness strictness;
  std::optional<Path> json;
};
Run merge(const MergeRequest& request, const Context& context);

struct ReportRequest {
  Path input;
  Path folder;
  std::string image_base;
};
/// Returns the number of plots.
std::size_t write_report(const ReportRequest& request, const Context& context);
void write_report(const Run& run, const Path& folder, const Context& context);

/// Shows the cache of builds.
struct CacheRequest {
  Path folder;
  std::uintmax_t limit = revisions::Builder().cache_limit;
  bool clear = false;  ///< It first removes every build that is not being measured.
};

struct ExportRequest {
  Path input;
  std::optional<Path> out;
};
/// The text goes to `print`, unless there is an `out`.
void export_results(const ExportRequest& request, const os::Sink& print, const Context& context);

}  // namespace tare::workflows
