#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/duel.hpp"
#include "formats/fields.hpp"
#include "judge/bisection.hpp"
#include "judge/comparison.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "report/terminal.hpp"

namespace tare::cli {
namespace {

using judge::Probe;

constexpr double longest_comparison = 30;

std::string revision_of(const std::string& typed) {
  return typed.starts_with("git:") ? typed.substr(4) : typed;
}

/// From the good commit to the bad one, along first parents: a merge answers for its branch.
std::vector<std::string> commits_between(const Options& options) {
  const auto id_of = [](const char* role, const std::string& typed) {
    return Side{role, typed}.blamed([&] {
      if (revision_of(typed) == ".")
        throw InputError("bisect takes commits, and not the working tree");
      return measure::find_commit(revision_of(typed)).id;
    });
  };
  std::vector<std::string> ids = {id_of("good", options.base)};
  const std::string bad = id_of("bad", options.head);
  if (ids[0] == bad || !measure::git({"rev-list", "--max-count=1", bad + ".." + ids[0]}).empty()) {
    throw InputError(fmt::format("{} is not an ancestor of {}", options.base, options.head));
  }
  std::istringstream lines(
      measure::git({"rev-list", "--first-parent", "--reverse", ids[0] + ".." + bad}));
  for (std::string id; lines >> id;) ids.push_back(id);
  return ids;
}

class Search {
 public:
  Search(const Options& options, const Console& console) : options_(options), console_(console) {}

  /// Throws InputError if a side does not build, or lacks the case.
  Case compare(std::size_t base, std::size_t head, double threshold) {
    Duel duel(side("good", base), side("bad", head), options_, console_);
    const std::string found = duel.narrow_to(name.empty() ? options_.case_name : name);
    if (name.empty()) name = found;
    if (found != name) throw InputError("it has no case " + name);
    const judge::Policy policy{{}, {}, threshold};
    Run run = duel.measure(
        policy, {std::clamp(seconds_left(), 2.0, longest_comparison), std::nullopt}, false);
    if (!run.complete) throw measure::Interrupted();
    duel.judge(run, policy);
    const Case& item = run.cases.at(0);
    if (!item.change)
      throw InputError(item.notes.empty() ? "only one side has the case" : item.notes[0].message);
    return item;
  }

  /// Against the good end. `by_time` is false where the ends differ only in their allocations.
  Probe probe(std::size_t commit, double cut, bool by_time) {
    if (seconds_left() <= 0) return Probe::out_of_time;
    try {
      const Case item = compare(0, commit, cut - 1);
      const Estimate& ratio = item.change->ratio;
      Probe answer = item.has_note("more-allocations") ? Probe::bad : Probe::good;
      if (by_time)
        answer = ratio.low > cut ? Probe::bad : ratio.high <= cut ? Probe::good : Probe::unknown;
      tell(commit, fmt::format("{}, at {} times the good end",
                               answer == Probe::bad    ? "bad"
                               : answer == Probe::good ? "good"
                                                       : "undecided",
                               judge::spelled(ratio)));
      return answer;
    } catch (const InputError& error) {
      tell(commit, std::string("skipped: ") + error.what());
      return Probe::unknown;
    }
  }

  std::vector<std::string> ids;
  std::string name;  ///< Fixed by the first comparison.

 private:
  double seconds_left() const { return deadline_ - measure::now(); }

  Side side(const char* role, std::size_t commit) const {
    return resolve_side(role, "git:" + ids[commit].substr(0, 12), options_, console_,
                        std::max(seconds_left(), 1.0));
  }

  void tell(std::size_t commit, const std::string& what) const {
    console_.err << report::printable(fmt::format("{:.12} {}", ids[commit], what)) << '\n';
  }

  const Options& options_;
  const Console& console_;
  double deadline_ =
      measure::now() + options_.max_time.value_or(std::numeric_limits<double>::infinity());
};

/// The commits that may be to blame.
judge::Bracket narrow(Search& search, const Case& ends, double threshold) {
  const bool by_time = ends.change->ratio.low > 1 + threshold;
  // Halfway is as far as can be from both levels.
  const double cut = by_time ? std::sqrt(ends.change->ratio.value) : 1 + threshold;
  judge::Bracket bracket = judge::bisect({0, search.ids.size() - 1}, [&](std::size_t commit) {
    return search.probe(commit, cut, by_time);
  });
  if (bracket.good == 0 || bracket.bad != bracket.good + 1) return bracket;
  // Small slowdowns that add up also pass the halfway mark somewhere, and no one commit is to
  // blame.
  const Case step = search.compare(bracket.good, bracket.bad, std::min(threshold, cut - 1));
  return step.verdict == Verdict::regressed ? bracket : judge::Bracket{0, search.ids.size() - 1};
}

}  // namespace

ExitStatus bisect(const Options& options, const Console& console) {
  Search search(options, console);
  search.ids = commits_between(options);
  const double threshold = options.threshold.value_or(judge::paired_threshold);
  const Case ends = search.compare(0, search.ids.size() - 1, threshold);

  std::string outcome = ends.verdict == Verdict::inconclusive ? "undecided" : "no-change";
  std::string text = outcome == "undecided"
                         ? "Whether the ends differ is undecided, so no commit is blamed.\n"
                         : "That is no regression, so no commit is blamed.\n";
  std::vector<results::Json> suspects;
  if (ends.verdict == Verdict::regressed) {
    const judge::Bracket found = narrow(search, ends, threshold);
    outcome = found.bad == found.good + 1 ? "commit" : "range";
    text = outcome == "commit"
               ? "The first bad commit is\n"
               : fmt::format("It cannot be told which of {:.12}..{:.12} is to blame:\n",
                             search.ids[found.good], search.ids[found.bad]);
    for (std::size_t k = found.good + 1; k <= found.bad; ++k) {
      const measure::Commit commit = measure::find_commit(search.ids[k]);
      suspects.push_back({{"commit", commit.id}, {"subject", commit.subject}});
      text += fmt::format("  {} {}\n", commit.id, report::printable(commit.subject));
    }
  }
  console.out << report::printable(
                     fmt::format("{}: the bad end takes {} times as long as the good one{}.",
                                 search.name, judge::spelled(ends.change->ratio),
                                 ends.has_note("more-allocations") ? ", and allocates more" : ""))
              << '\n'
              << text;
  if (options.json) {
    const results::Json head = {{"format", 1},
                                {"case", search.name},
                                {"outcome", outcome},
                                {"ratio", ends.change->ratio.value}};
    results::write_file(*options.json, results::dump_with_list(head, "suspects", suspects));
  }
  return !suspects.empty() ? regression : outcome == "undecided" ? unproven : passed;
}

}  // namespace tare::cli
