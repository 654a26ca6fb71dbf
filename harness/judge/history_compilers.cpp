#include "judge/history_compilers.hpp"

#include <span>

namespace tare::judge {
namespace {

/// The costs of a series' last few runs, of which more is worse.
std::vector<double> last_costs(const Series& series, const Metric& metric) {
  const auto last = std::span(series.values).last(std::min<std::size_t>(series.values.size(), 5));
  std::vector<double> costs;
  for (const double value : last) costs.push_back(series.is_inverted(metric) ? 1 / value : value);
  return costs;
}

/// Two compilers that measured one commit run side by side.
bool took_over(const Series& later, const Series& earlier, const std::vector<Source>& runs) {
  const std::string first = commit_key(runs[later.runs.front()].commit);
  const auto is_of_it = [&](std::size_t run) { return commit_key(runs[run].commit) == first; };
  return earlier.runs.back() < later.runs.front() && earlier.basis == later.basis &&
         (first.empty() || std::ranges::none_of(earlier.runs, is_of_it));
}

std::optional<HistoryFinding> judge_against(History& history, std::size_t now, std::size_t before) {
  const Series& later = history.series[now];
  const Series& earlier = history.series[before];
  const CaseInfo& old = history.standing.cases[before].info;
  Case& item = history.standing.cases[now];
  if (!took_over(later, earlier, history.runs) || old.version != item.info.version)
    return std::nullopt;
  const std::vector<double> today = last_costs(later, history.standing.metric);
  const std::vector<double> then = last_costs(earlier, history.standing.metric);
  const double level = statistics::median(then);
  const Estimate ratio{statistics::median(today) / level, std::ranges::min(today) / level,
                       std::ranges::max(today) / level};
  const bool is_plain = today.size() > 1 && ratio.value >= plain_ratio &&
                        is_within_range(ratio.high) && ratio.low * level > std::ranges::max(then);
  if (!is_plain) return std::nullopt;

  Assessment& result = item.assessment;
  std::erase_if(result.notes, [](const Note& each) { return each.code == NoteCode::few_runs; });
  result.notes.push_back(
      note(NoteCode::since_compiler, ratio.value,
           old.machine.compiler.empty() ? "the compiler before" : old.machine.compiler));
  result.verdict = Verdict::regressed;
  result.change = {rounded(ratio, 5), later.basis, plain_ratio - 1};
  const Move move{now, rounded(ratio.value, 5), earlier.values.back(), later.values.back()};
  return HistoryFinding{earlier.runs.back(), later.runs.front(), false, {move}};
}

}  // namespace

std::vector<HistoryFinding> judge_new_compilers(History& history) {
  std::map<std::pair<MachineClass, std::pair<std::string, std::string>>, std::vector<std::size_t>>
      but_for_compiler;
  for (std::size_t k = 0; k != history.series.size(); ++k) {
    const CaseInfo& info = history.standing.cases[k].info;
    MachineClass machine = info.machine;
    machine.compiler.clear();
    if (!info.reference || info.alone) but_for_compiler[{machine, info.identity()}].push_back(k);
  }
  std::vector<HistoryFinding> findings;
  for (auto& [rest, cases] : but_for_compiler) {
    std::ranges::sort(cases, std::greater(), [&](auto k) { return history.series[k].runs.back(); });
    for (const std::size_t now : cases) {
      for (const std::size_t before : cases) {
        // A case that is in worse trouble already, or that no longer runs, stays as it is.
        if (history.standing.cases[now].verdict() <= Verdict::inconclusive) break;
        if (auto finding = judge_against(history, now, before)) findings.push_back(*finding);
      }
    }
  }
  return findings;
}

}  // namespace tare::judge
