#include "report/words.hpp"

#include <fmt/ranges.h>

#include <cmath>

namespace tare::report {

std::string in_unit_of(const Metric& metric, double value) {
  if (metric.is_time()) return duration(value);
  if (metric.name == "peak_memory") return in_bytes(value);
  // Large counts stay whole, since a step in one may be exact.
  return value >= 1e4 && value < 1e9 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

std::string percent_change(double ratio) {
  if (ratio >= 2) return figure(ratio) + "x";
  const double percent = std::round((ratio - 1) * 1000) / 10;
  return percent == 0 ? "0%" : fmt::format("{:+.1f}%", percent);
}

std::string across_zero(double before, double after) {
  return (before == 0) == (after == 0) ? "" : after == 0 ? "to 0" : "from 0";
}

std::string across_zero(const Case& item) {
  return item.base ? across_zero(item.base->is_zero() ? 0 : 1, item.head.is_zero() ? 0 : 1) : "";
}

std::string change_of_case(const Case& item) {
  const std::string across = across_zero(item);
  return across.empty() ? percent_change(item.assessment.change.value().ratio.value) : across;
}

std::string abbreviated(const std::string& commit) {
  return fmt::format("{:.10}{}", commit, commit.ends_with("-dirty") ? " with changes" : "");
}

std::string short_side(const std::string& typed, const std::string& commit) {
  if (!commit.empty() && typed == "git:" + commit) return "git:" + abbreviated(commit);
  const bool said = commit.empty() || typed.find(commit.substr(0, 7)) != std::string::npos;
  return said ? typed : fmt::format("{} ({})", typed, abbreviated(commit));
}

std::vector<std::string> reach_in_words(const Run& run) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> sentences;
  std::size_t touched = 0;
  std::size_t untouched = 0;
  std::vector<const Case*> moved;
  for (const Case& item : run.cases) {
    if (item.base) ++(item.touch < Touch::untouched ? touched : untouched);
    if (item.has_note(NoteCode::layout) && item.assessment.change) moved.push_back(&item);
  }
  if (untouched != 0) {
    sentences.push_back(fmt::format(
        "The change touches {} of {}. {} got at most a brief screen (--full measures them all).",
        touched, counted(touched + untouched, "case"), touched == 0 ? "They" : "The others"));
  } else if (std::ranges::count(run.cases, Touch::touched, &Case::touch) != 0 &&
             !has_note(run.notes, NoteCode::all_touched)) {
    sentences.emplace_back("The change touches every case.");
  }
  if (!moved.empty()) {
    const auto ratio_of = [](const Case* item) {
      return item->assessment.change.value().ratio.value;
    };
    const Case* const largest =
        std::ranges::max(moved, {}, [&](auto* item) { return std::abs(std::log(ratio_of(item))); });
    sentences.push_back(
        fmt::format("{} measured differently with the same code, which only moved; the largest is "
                    "{:.200} at {}.",
                    counted(moved.size(), "untouched case"), largest->info.name,
                    percent_change(ratio_of(largest))));
  }
  if (run.unexecuted.empty()) return sentences;
  std::vector<std::string> names;
  for (const Frame& each : run.unexecuted) {
    if (names.size() != most_named) names.push_back(fmt::format("{:.200}", each.spelled()));
  }
  const std::size_t more = run.unexecuted.size() - names.size();
  sentences.push_back(
      fmt::format("No case executes {}: {}{}.", counted(run.unexecuted.size(), "changed function"),
                  fmt::join(names, ", "), more == 0 ? "" : fmt::format(" and {} more", more)));
  return sentences;
}

std::string mean_change_in_words(const MeanChange& mean) {
  const auto [value, low, high] = mean.ratio;
  return fmt::format(
      "The geometric mean of {} is {}{}.", counted(mean.cases, "change"), percent_change(value),
      low == high ? "" : " (" + range(percent_change(low), percent_change(high)) + ")");
}

std::string describe(const MachineClass& machine) {
  std::vector<std::string> traits = {machine.cpu, machine.gpu, machine.compiler, machine.flags};
  std::erase(traits, "");
  return fmt::format("{}", fmt::join(traits, "; "));
}

std::string further_reason(const Gate& gate) {
  const bool said = gate.reasons.empty() || gate.reasons[0].is(in_figures);
  return said ? "" : " (" + gate.reasons[0].message + ")";
}

}  // namespace tare::report
