#include "model/case.hpp"

namespace tare {

Estimate reported_interval(const std::vector<double>& samples) {
  const auto [value, low, high] = statistics::estimate_median(samples, interval_error);
  const auto [least, most] = std::ranges::minmax(samples);
  return {value, std::max(low, least), std::min(high, most)};
}

void Observation::summarise() {
  const auto sum_up = [](auto& of) {
    if (!of.time_samples.empty()) of.time = rounded(reported_interval(of.time_samples));
    if (!of.overhead_samples.empty()) of.overhead = rounded(reported_interval(of.overhead_samples));
  };
  sum_up(*this);
  sum_up(host);
}

void Observation::forget_samples() {
  time_samples = overhead_samples = host.time_samples = host.overhead_samples = other_clock = {};
}

void Observation::convert_to(double factor) {
  const double times = conversion(thread_factor, factor);
  if (times == 1) return;
  for (double& sample : time_samples) sample *= times;
  if (time) time = {time->value * times, time->low * times, time->high * times};
  other_clock.clear();
  thread_factor = factor;
}

Range Observation::range_of(const std::string& count) const {
  return ranges.contains(count) ? ranges.at(count) : Range{counts.at(count), counts.at(count)};
}

bool Observation::memory_varies(double threshold) const {
  const auto bytes = ranges.find("allocated_bytes");
  // Programs that report no peak may have no slices either, and then their ranges say little.
  return (counts_vary && !counts.contains("peak_bytes")) ||
         (bytes != ranges.end() && bytes->second.high > bytes->second.low * (1 + threshold));
}

void Observation::extend_range(const std::string& count, const Range& seen) {
  const Range all = counts.contains(count) ? range_of(count).with(seen) : seen;
  if (all.low != all.high) ranges[count] = all;
}

void Observation::add_counter(const Counter& counter) {
  const double value = counters[counter.name] = rounded(counter.value, 10);
  const CounterDetails first{counter.unit, counter.worse, counter.threshold, {value, value}};
  Range& range = counter_details.emplace(counter.name, first).first->second.range;
  range = range.with(first.range);
}

std::string numbered(const std::string& name, int occurrence) {
  return occurrence == 1 ? name : fmt::format("{}#{}", name, occurrence);
}

void number_namesakes(std::vector<Case>& cases) {
  std::map<std::string, int> occurrences;
  for (Case& item : cases) item.info.name = numbered(item.info.name, ++occurrences[item.info.name]);
}

void version_namesakes(const std::map<std::string, int*>& names) {
  for (const auto& [second, version] : names) {
    if (!second.ends_with("#2") || *version != 1) continue;
    const std::string name = second.substr(0, second.size() - 2);
    int count = 2;
    while (names.contains(numbered(name, count + 1))) ++count;
    for (int k = 1; k <= count; ++k) {
      if (names.contains(numbered(name, k))) *names.at(numbered(name, k)) = count;
    }
  }
}

void version_namesakes(std::vector<Case>& cases) {
  if (std::ranges::none_of(cases, [](auto& item) { return item.info.name.ends_with("#2"); }))
    return;
  std::map<std::string, std::map<std::string, int*>> by_suite;
  for (Case& item : cases) {
    // nvbench's are the same state on several cards.
    if (item.info.is_flat()) by_suite[item.info.suite][item.info.name] = &item.info.version;
  }
  for (const auto& [suite, names] : by_suite) version_namesakes(names);
}

Note version_note(const CaseInfo& now, const CaseInfo& before) {
  if (now.held_against != before.held_against && now.version == before.version) {
    const auto told = [](const std::string& name) { return name.empty() ? "none" : name; };
    return note(NoteCode::not_compared,
                fmt::format(": its reference was {}, and is {}", told(before.held_against),
                            told(now.held_against)));
  }
  if (now.variant.empty()) {
    return note(NoteCode::not_compared,
                fmt::format(": {} had its name and now {}, so they cannot be paired; give each a "
                            "name of its own, with its generated value",
                            counted(before.version, "case"), now.version));
  }
  return note(NoteCode::not_compared, fmt::format(": its work has changed (version {}, then {})",
                                                  now.version, before.version));
}

void set_base(Case& item, const Case& in_base) {
  const auto& [before, now] = std::tie(in_base.info.held_against, item.info.held_against);
  if (in_base.info.version == item.info.version &&
      (before == now || before.empty() || now.empty())) {
    item.base = in_base.head;
    item.base->convert_to(item.head.thread_factor);
  } else {
    item.head.notes.push_back(version_note(item.info, in_base.info));
  }
}

std::string more_repetitions(const CaseInfo& info) {
  if (info.machine == MachineClass::unknown())
    return "repeat each case more often; Catch2 must run without --benchmark-no-analysis";
  return info.machine.is_from_nvbench() ? "raise nvbench's --min-samples and --timeout"
                                        : "use --benchmark_repetitions=10";
}

Case missing_case(CaseInfo info) {
  info.alone = info.starred = info.custom_size = info.kernel = false;
  return {std::move(info), {Outcome::missing}};
}

}  // namespace tare
