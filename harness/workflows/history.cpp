// `history`: reads many runs, and has the judge find their steps and drift.
#include "formats/result_files.hpp"
#include "os/files.hpp"
#include "revisions/log.hpp"
#include "workflows/history_inputs.hpp"
#include "workflows/renaming.hpp"
#include "workflows/rules.hpp"

namespace tare::workflows {
namespace {

constexpr std::size_t most_warnings = 10;

using Arrivals = std::vector<judge::RunCollection::Arrival>;

/// Adds what the repository in the working directory knows of the commits. Returns whether it knows
/// any. Dates are taken only if it knows all, since those of commits and of runs do not mix.
bool ask_git(Arrivals& arrivals) {
  std::set<std::string> ids;
  for (const auto& arrival : arrivals) ids.insert(arrival.source.commit);
  const auto known = revisions::look_up_commits(ids);
  const bool dates_all = std::ranges::all_of(arrivals, [&](const auto& arrival) {
    return arrival.has_commit_date || known.contains(arrival.source.commit);
  });
  for (auto& [source, has_commit_date, run_date] : arrivals) {
    const auto found = known.find(source.commit);
    if (found == known.end()) continue;
    source.subject = found->second.commit.subject;
    source.parent = found->second.parent;
    if (dates_all && !has_commit_date) source.date = found->second.commit.date;
  }
  return !known.empty();
}

void warn(const Gathered& gathered, const Context& context) {
  const auto& [runs, problems] = gathered;
  for (std::size_t k = 0; k != std::min(problems.size(), most_warnings); ++k)
    context.tell("tare: left out: " + problems[k]);
  const auto is_undated = [](const auto& arrival) { return arrival.source.date.empty(); };
  if (const auto count = std::ranges::count_if(runs.arrivals, is_undated)) {
    context.tell(fmt::format("tare: {} without a readable date may be out of order, such as {}",
                             counted(count, "run"),
                             std::ranges::find_if(runs.arrivals, is_undated)->source.file));
  }
}

}  // namespace

History history(const HistoryRequest& request, const Context& context) {
  const Metric metric = request.metric.value_or(Metric());
  const judge::Policy policy = read_policy(request.judging, judge::Against::history);
  Gathered gathered = gather_runs(request, policy.renames);
  const bool is_of_this_repository = ask_git(gathered.runs.arrivals);
  warn(gathered, context);
  if (gathered.runs.arrivals.empty())
    throw InputError(
        "found no run to read; in folders, only *.json files, Catch2's *.xml and Google "
        "Benchmark's *.csv count");
  metric.require_direction();

  History found = gathered.runs.judged(request.selection, policy, metric);
  found.commit_url = request.commit_url;
  if (found.commit_url.empty() && is_of_this_repository)
    found.commit_url = revisions::commit_url_of_origin();
  Run& standing = found.standing;
  if (const std::size_t count = gathered.problems.size())
    standing.notes.push_back(note(NoteCode::left_out, counted(count, "file")));
  if (metric.higher_is_better)
    standing.notes.push_back(note(NoteCode::higher_is_better, metric.name));
  suggest_renames(found, request.judging);
  standing.gate = judge::gate(standing);
  if (request.json) os::write_file(*request.json, formats::to_json(found));
  return found;
}

}  // namespace tare::workflows
