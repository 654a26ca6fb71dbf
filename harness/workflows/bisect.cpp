// `bisect`: compares commits with the good one, until it has found the first that is bad.
#include "formats/result_files.hpp"
#include "judge/bisection.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "workflows/measuring.hpp"
#include "workflows/storage.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

using judge::Probe;

constexpr double longest_comparison = 30;

class Search {
 public:
  Search(const BisectRequest& request, const std::vector<Commit>& commits, const Context& context)
      : request_(request), commits_(commits), context_(context) {}

  /// Judges just the change, since budgets and acceptances do not say which commit made it. Without
  /// a `threshold`, the case's own applies. Throws InputError if a side does not build, or lacks
  /// the case.
  Run compare(std::size_t base, std::size_t head, std::optional<double> threshold = {}) {
    Measuring measuring = request_.measuring;
    const auto open = [&](const char* role, std::size_t commit) {
      measuring.sources.builder.timeout = std::max(seconds_left(), 1.0);
      return open_side(role, "git:" + commits_[commit].id.substr(0, 12), measuring, context_);
    };
    const Side good = open("good", base);
    Experiment experiment = plan(open("bad", head), good, measuring);
    const CaseInfo& info = experiment.narrow_to(name_.empty() ? request_.case_name : name_);
    if (name_.empty()) name_ = info.name;
    if (info.name != name_) throw InputError("it has no case " + name_);
    if (!threshold)
      threshold =
          threshold_for(info, Basis::paired, read_policy(request_.judging, judge::Against::paired));

    measuring.max_time = std::clamp(seconds_left(), 2.0, longest_comparison);
    Run result = measure(experiment, {.against = judge::Against::paired, .threshold = threshold},
                         measuring, {.gives_up = true}, context_);
    if (!result.complete) throw os::Interrupted();
    const Case& item = result.cases.at(0);
    if (item.assessment.change) return result;
    throw InputError(item.notes().empty() ? "only one side has the case" : item.notes()[0].message);
  }

  /// The commits that may be to blame for the change between the ends.
  judge::Bracket narrow(const Change& ends) {
    // If the time is no worse, the ends differ only in their allocations.
    const bool by_time = ends.ratio.low > 1 + ends.threshold;
    // Halfway is as far as can be from both levels.
    const double cut = by_time ? std::sqrt(ends.ratio.value) : 1 + ends.threshold;
    const judge::Bracket whole{0, commits_.size() - 1};
    const auto found =
        judge::bisect(whole, [&](std::size_t commit) { return probe(commit, cut, by_time); });
    if (found.good == 0 || found.bad != found.good + 1) return found;
    // Small slowdowns that add up also pass the halfway mark somewhere, and no one commit is to
    // blame.
    const Run step = compare(found.good, found.bad, std::min(ends.threshold, cut - 1));
    return step.count(Verdict::regressed) != 0 ? found : whole;
  }

 private:
  double seconds_left() const { return deadline_ - os::now(); }

  Probe probe(std::size_t commit, double cut, bool by_time) {
    if (seconds_left() <= 0) return Probe::out_of_time;
    try {
      const Case item = compare(0, commit, cut - 1).cases[0];
      const Estimate& ratio = item.assessment.change->ratio;
      const bool bad = by_time ? ratio.low > cut : item.has_note(NoteCode::more_allocations);
      const bool good = by_time ? ratio.high <= cut : !bad;
      context_.tell(fmt::format("{:.12} {}, at {} times the good end", commits_[commit].id,
                                bad    ? "bad"
                                : good ? "good"
                                       : "undecided",
                                spelled(ratio)));
      return bad ? Probe::bad : good ? Probe::good : Probe::unknown;
    } catch (const InputError& error) {
      context_.tell(fmt::format("{:.12} skipped: {}", commits_[commit].id, error.what()));
      return Probe::unknown;
    }
  }

  const BisectRequest& request_;
  const std::vector<Commit>& commits_;
  const Context& context_;
  std::string name_;  ///< Fixed by the first comparison.
  double deadline_ = os::now() + request_.measuring.max_time.value_or(sampling::forever);
};

}  // namespace

std::vector<Commit> commits_between(const BisectRequest& request) {
  const auto find = [](const char* role, const std::string& typed) {
    const std::string revision = programs::revision_in(typed).value_or(typed);
    return Side{role, typed}.blamed([&] {
      if (revision == ".") throw InputError("bisect takes commits, and not the working tree");
      return programs::find_commit(revision);
    });
  };
  std::vector<Commit> commits = {find("good", request.base)};
  const std::string good = commits[0].id;
  const std::string bad = find("bad", request.head).id;
  if (good == bad || !programs::git({"rev-list", "--max-count=1", bad + ".." + good}).empty()) {
    throw InputError(fmt::format("{} is not an ancestor of {}", request.base, request.head));
  }
  const std::string range = good + ".." + bad;
  for (const std::string& line :
       programs::git_list({"log", "--first-parent", "--reverse", "--no-show-signature",
                           "--format=%H %s", range})) {
    commits.push_back({line.substr(0, good.size()), "", line.substr(good.size() + 1)});
  }
  return commits;
}

Bisection bisect(const BisectRequest& request, const std::vector<Commit>& commits,
                 const Context& context) {
  Search search(request, commits, context);
  const Run ends = search.compare(0, commits.size() - 1);
  Bisection result{.ends = ends.cases[0], .gate = judge::gate(ends)};
  if (result.ends.verdict() == Verdict::regressed) {
    const auto [good, bad] = search.narrow(result.ends.assessment.change.value());
    result.good = commits[good];
    result.suspects.assign(&commits[good] + 1, &commits[bad] + 1);
  }
  if (request.json) os::write_file(*request.json, formats::to_json(result));
  return result;
}

}  // namespace tare::workflows
