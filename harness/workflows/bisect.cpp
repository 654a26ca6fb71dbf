// `bisect`: compares commits with the good one, until it has found the first that is bad.
#include "formats/result_files.hpp"
#include "judge/bisection.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "workflows/measuring.hpp"
#include "workflows/rules.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

using judge::Probe;

constexpr double longest_comparison = 30;

const char* word_for(Probe answer) {
  return answer == Probe::bad ? "bad" : answer == Probe::good ? "good" : "undecided";
}

class Search {
 public:
  Search(const BisectRequest& request, const std::vector<Commit>& commits, const Context& context)
      : request_(request), commits_(commits), context_(context) {}

  /// Judges just the change, since budgets and acceptances do not say which commit made it. Without
  /// a `threshold`, the case's own applies. Throws InputError if a side does not build, or lacks
  /// the case.
  Run compare(std::size_t base, std::size_t head, std::optional<double> threshold = {}) {
    const Experiment experiment = experiment_on(base, head);
    if (!threshold) threshold = threshold_for(experiment.cases()[0].info, Basis::paired, policy_);
    Measuring measuring = request_.measuring;
    measuring.max_time = std::clamp(seconds_left(), 2.0, longest_comparison);
    Run result = measure(experiment, {.against = judge::Against::paired, .threshold = threshold},
                         measuring, {.is_patient = false}, context_);
    if (!result.complete) throw os::Interrupted();
    const Case& item = result.cases.at(0);
    if (item.assessment.change) return result;
    throw InputError(item.notes().empty() ? "only one side has the case" : item.notes()[0].message);
  }

  /// The commits that may be to blame for the change between the ends.
  judge::Bracket narrow(const Change& ends) {
    // If the time is no worse, the ends differ only in their counts.
    by_time_ = ends.ratio.low > 1 + ends.threshold;
    // Halfway is as far as can be from both levels.
    cut_ = by_time_ ? std::sqrt(ends.ratio.value) : 1 + ends.threshold;
    least_step_ = std::min(ends.threshold, cut_ - 1);
    const judge::Bracket whole{0, commits_.size() - 1};
    // If the culprit is no slower than its parent, either an answer on the way was wrong or small
    // slowdowns added up. A second search tells which.
    for (int search = 0; search != 2; ++search) {
      if (search != 0) context_.tell("That commit is no slower than its parent; measuring again.");
      answers_ = {{whole.good, Probe::good}, {whole.bad, Probe::bad}};
      const auto found = judge::bisect(whole, [&](std::size_t commit) { return probe(commit); });
      if (found.bad != found.good + 1 || whole.bad == 1 ||
          compare(found.good, found.bad, least_step_).count(Verdict::regressed) != 0)
        return found;
    }
    return whole;
  }

 private:
  double seconds_left() const { return deadline_ - os::now(); }

  /// Throws InputError if the commit does not build.
  Side open(const char* role, std::size_t commit) {
    Measuring measuring = request_.measuring;
    measuring.sources.builder.timeout = std::max(seconds_left(), 1.0);
    measuring.sources.builder.head = commits_.back().id;
    return open_side(role, "git:" + commits_[commit].id.substr(0, 12), measuring, context_);
  }

  /// It has only the one case.
  Experiment experiment_on(std::size_t base, std::size_t head) {
    const Side good = open("good", base);
    Experiment experiment =
        plan(open("bad", head), good, request_.measuring, {.renames = policy_.renames});
    const CaseInfo& info = experiment.narrow_to(name_.empty() ? request_.case_name : name_);
    if (name_.empty()) name_ = info.name;
    if (info.name != name_) throw InputError("it has no case " + name_);
    return experiment;
  }

  /// The nearest commit on either side that has an answer, if nothing between the two touches the
  /// case, and the screen for such cases agrees.
  std::optional<std::size_t> twin_of(std::size_t commit) {
    if (request_.measuring.full) return std::nullopt;
    const auto later = answers_.upper_bound(commit);
    for (const std::size_t known : {std::prev(later)->first, later->first}) {
      Experiment experiment = experiment_on(known, commit);
      experiment.find_touched(longest_comparison, true);
      if (experiment.cases()[0].touch >= Touch::untouched &&
          is_cleared(compare(known, commit, least_step_).cases[0].verdict()))
        return known;
    }
    return std::nullopt;
  }

  Probe measure_against_good_end(std::size_t commit) {
    const Case item = compare(0, commit, cut_ - 1).cases[0];
    const Estimate& ratio = item.assessment.change->ratio;
    const auto has_risen = [](const Note& note) { return note.is(count_rose); };
    const bool bad = by_time_ ? item.verdict() == Verdict::regressed && ratio.low > cut_
                              : std::ranges::any_of(item.notes(), has_risen);
    const bool good = by_time_ ? ratio.high <= cut_ || item.verdict() == Verdict::unchanged : !bad;
    const Probe answer = bad ? Probe::bad : good ? Probe::good : Probe::unknown;
    context_.tell(fmt::format("{:.12} {}, at {} times the good end", commits_[commit].id,
                              word_for(answer), spelled(ratio)));
    return answer;
  }

  Probe probe(std::size_t commit) {
    if (seconds_left() <= 0) return Probe::out_of_time;
    try {
      if (const auto twin = twin_of(commit)) {
        context_.tell(fmt::format("{:.12} {}, as it runs the same code as {:.12}",
                                  commits_[commit].id, word_for(answers_.at(*twin)),
                                  commits_[*twin].id));
        return answers_.at(*twin);
      }
      const Probe answer = measure_against_good_end(commit);
      if (answer != Probe::unknown) answers_[commit] = answer;
      return answer;
    } catch (const InputError& error) {
      context_.tell(fmt::format("{:.12} skipped: {}", commits_[commit].id, error.what()));
      return Probe::unknown;
    }
  }

  const BisectRequest& request_;
  const std::vector<Commit>& commits_;
  const Context& context_;
  judge::Policy policy_ = read_policy(request_.judging, judge::Against::paired);
  std::string name_;  ///< Fixed by the first comparison.
  bool by_time_ = true;
  double cut_ = 1;  ///< A commit that is slower than the good end by more than this ratio is bad.
  double least_step_ = 0;  ///< The threshold for a commit against its parent or its twin.
  std::map<std::size_t, Probe> answers_;
  double deadline_ = os::now() + request_.measuring.max_time.value_or(sampling::forever);
};

}  // namespace

std::vector<Commit> commits_between(const BisectRequest& request) {
  if (request.head.empty()) throw InputError("BAD is required (see --help)");
  const auto find = [](const char* role, const std::string& typed) {
    const std::string revision = programs::revision_in(typed).value_or(typed);
    return Side{role, typed}.blamed([&] {
      if (revision == ".") throw InputError("bisect takes commits, and not the working tree");
      return revisions::find_commit(revision);
    });
  };
  std::vector<Commit> commits = {find("good", request.base)};
  const std::string good = commits[0].id;
  const std::string bad = find("bad", request.head).id;
  if (good == bad || !revisions::git({"rev-list", "--max-count=1", bad + ".." + good}).empty()) {
    throw InputError(fmt::format("{} is not an ancestor of {}{}", request.base, request.head,
                                 revisions::advice_if_shallow()));
  }
  const std::string range = good + ".." + bad;
  for (const std::string& line :
       revisions::git_list({"log", "--first-parent", "--reverse", "--no-show-signature",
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
