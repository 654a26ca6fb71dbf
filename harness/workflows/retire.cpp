// `baseline retire`. Nobody can update the baseline of a hosted runner by hand. So a change that
// was accepted, or taken into any class's baseline, outdates that case's entry in every older
// baseline.
#include "formats/baselines.hpp"
#include "formats/result_files.hpp"
#include "formats/rule_files.hpp"
#include "os/files.hpp"
#include "os/scratch.hpp"
#include "workflows/rules.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

using revisions::git_list;

/// Has `read` read a file as it was committed.
template <class Read>
auto read_at(const std::string& commit, const Path& file, const Read& read) {
  const os::ScratchFolder scratch;
  const Path copy = scratch.path() / file.filename();
  const std::string name = commit + ":./" + std::filesystem::proximate(file).string();
  os::write_file(copy, revisions::git({"cat-file", "blob", name}));
  return read(copy);
}

/// The entries that were added after `since`, even those that were deleted again.
std::vector<Acceptance> accepted_since(const std::string& since, const Path& file) {
  const auto entries_at = [&](const std::string& commit) -> std::vector<Acceptance> {
    try {
      return read_at(commit, file, formats::read_accepted);
    } catch (const InputError&) {
      // A faulty file is reported while it is current. Afterwards it has accepted nothing.
      return {};
    }
  };
  const std::vector<Acceptance> spent = entries_at(since);
  std::vector<Acceptance> added;
  for (const std::string& commit :
       git_list({"rev-list", "--first-parent", since + "..HEAD", "--", file})) {
    std::ranges::copy_if(entries_at(commit), std::back_inserter(added),
                         [&](const Acceptance& entry) {
                           return std::ranges::count(spent, entry.id, &Acceptance::id) == 0;
                         });
  }
  return added;
}

/// The cases whose entry was replaced or removed after `since`, for any machine class.
std::set<std::pair<std::string, std::string>> updated_since(const std::string& since,
                                                            const Path& folder) {
  std::set<std::pair<std::string, std::string>> updated;
  const std::string pattern = ":(glob)" + (folder / "*/*").string();
  for (const Path file : git_list({"diff", "-z", "--name-only", "--no-renames", "--relative",
                                   "--diff-filter=M", since, "HEAD", "--", pattern},
                                  '\0')) {
    if (!formats::is_baseline_name(file)) continue;
    const Run now = read_at("HEAD", file, formats::read_run);
    for (const Case& entry : read_at(since, file, formats::read_run).cases) {
      if (std::ranges::find(now.cases, entry) == now.cases.end())
        updated.insert(entry.info.identity());
    }
  }
  return updated;
}

}  // namespace

std::vector<Edit> retire(const RetireRequest& request) {
  const std::string since = programs::Side{"--since", request.since}.blamed(
      [&] { return revisions::find_commit(request.since).id; });
  const auto accepted = accepted_since(since, request.judging.accepted_file());
  const auto updated = updated_since(since, request.judging.baselines);
  Run baseline = formats::read_run(request.baseline);
  if (baseline.seed)
    throw InputError(request.baseline.string() + " is a result file, and no baseline");
  formats::baselines_in(baseline, request.baseline);  // Refuses entries that lack their figures.
  std::vector<Case> renamed = baseline.cases;
  read_renames(request.judging).apply(renamed);
  std::vector<Edit> edits;
  std::vector<Case> kept;
  for (std::size_t k = 0; k != renamed.size(); ++k) {
    const Case& entry = baseline.cases[k];
    const CaseInfo& today = renamed[k].info;
    const auto covers = [&](const Acceptance& each) { return each.scope.covers(today); };
    if (updated.contains(entry.info.identity()) || updated.contains(today.identity()) ||
        std::ranges::any_of(accepted, covers)) {
      edits.push_back({entry, std::nullopt});
    } else {
      kept.push_back(entry);
    }
  }
  baseline.cases = std::move(kept);
  if (!edits.empty()) os::write_file(request.baseline, formats::to_json(baseline));
  return edits;
}

}  // namespace tare::workflows
