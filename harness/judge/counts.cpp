// Whether a case's counts, its memory or its own counters got worse or better than its base's.
#include "judge/partial_verdicts.hpp"

namespace tare::judge {
namespace {

/// Whether all of one range lies above all of the other, by more than the threshold. Two sides that
/// vary alike overlap, however much they vary.
bool lie_apart(const Range& one, const Range& other, double threshold) {
  const auto is_over = [&](double upper, double lower) {
    return upper > lower + threshold * std::abs(lower);
  };
  return is_over(one.low, other.high) || is_over(other.low, one.high);
}

class CountJudge {
 public:
  CountJudge(const Case& item, const Base& base, PartialVerdicts& parts)
      : head_(item.head), before_(*base.observation), base_(base), parts_(parts) {}

  bool needed_acceptance() const { return needed_acceptance_; }

  void judge(const CountedMetric& count, double threshold) {
    const std::string& name = count.metric.name;
    if (!head_.counts.contains(name) || !before_.counts.contains(name) ||
        !differs(count, threshold))
      return;
    const double now = head_.counts.at(name);
    const double was = before_.counts.at(name);
    const bool worse = count.is_worse(now, was);
    const bool allowed = worse && allows(count, now);
    const bool gated = count.role != CountedMetric::noted;
    // A count without a verdict depends on the CPU, and an accepted slowdown takes it along.
    if (!gated && (!worse || allowed || !base_.times_comparable)) return;
    // The note on the allocations has their bytes too.
    const bool is_said = count.of_memory && (now == 0 || was == 0) && !limit_on(name) &&
                         head_.counts.contains("allocations") &&
                         before_.counts.contains("allocations") &&
                         (head_.counts.at("allocations") == 0) == (now == 0) &&
                         (before_.counts.at("allocations") == 0) == (was == 0);
    if (is_said) return;

    Note what = note(worse ? count.worse : count.better, count.describe(head_.counts), base_.noun,
                     count.spell(was));
    if (worse && gated && !allowed && limit_on(name))
      what.message += fmt::format(", and accepted.json allows {:g}", limit_on(name).value());
    parts_.push_back({gated ? verdict(worse, allowed) : Verdict::unchanged, what});
  }

  /// The head's declaration says how a counter is judged. Another CPU or compiler may round
  /// otherwise, and so take other steps.
  void judge(const std::string& name, const CounterDetails& counter) {
    const auto earlier = before_.counter_details.find(name);
    if (counter.worse == Worse::neither || !base_.times_comparable ||
        earlier == before_.counter_details.end() || earlier->second.unit != counter.unit ||
        !lie_apart(counter.range, earlier->second.range, counter.threshold))
      return;
    const bool rose = counter.range.low > earlier->second.range.high;
    const bool worse = rose == (counter.worse == Worse::higher);
    const std::string now = fmt::format("{} is {:.6g}{}{}", name, head_.counters.at(name),
                                        counter.unit.empty() ? "" : " ", counter.unit);
    parts_.push_back({verdict(worse, worse && base_.accepts_slowdown()),
                      note(worse ? NoteCode::counter_worse : NoteCode::counter_better, now,
                           base_.noun, fmt::format("{:.6g}", before_.counters.at(name)))});
  }

 private:
  bool memory_differs(const std::string& name, double threshold) const {
    const bool is_peak = name == "peak_bytes";
    const bool varies = head_.memory_varies(threshold) || before_.memory_varies(threshold);
    const std::size_t launches = head_.time_samples.size();
    if (is_peak && varies && launches != 0 && launches < usual_launches) return false;
    const auto range_in = [&](const Observation& seen) {
      Range range = seen.range_of(name);
      // The few calls that gave the peak may have missed larger ones, which the slices saw.
      if (is_peak && varies && seen.counts.contains("allocated_bytes"))
        range.high = std::max(range.high, seen.range_of("allocated_bytes").high * head_.batch);
      return range;
    };
    // What a growing vector allocates for one call depends, up to twofold, on how many were made.
    // So does a peak on how the threads happened to overlap.
    const bool is_loose = varies || (is_peak && (head_.uses_threads || before_.uses_threads));
    return lie_apart(range_in(head_), range_in(before_),
                     is_loose ? std::max(threshold, 1.0) : threshold);
  }

  /// Each is timed only once in a launch, so all of one side's must be plainly slower.
  bool first_calls_differ(const std::string& name, double threshold) const {
    const auto is_over = [&](const Observation& slower, const Observation& faster) {
      return slower.range_of(name).low >
             std::max(plain_ratio, 1 + threshold) * faster.range_of(name).high +
                 tuning::slow_first_call * 1e9;
    };
    return head_.time_samples.size() >= plain_lead &&
           (is_over(head_, before_) || is_over(before_, head_));
  }

  bool differs(const CountedMetric& count, double threshold) const {
    const std::string& name = count.metric.name;
    if (count.of_memory) return memory_differs(name, threshold);
    if (count.role == CountedMetric::paired) return first_calls_differ(name, threshold);
    const auto [fewer, more] = std::minmax(head_.counts.at(name), before_.counts.at(name));
    const bool steady = !head_.counts_vary && !before_.counts_vary;
    return fewer != more &&
           (count.differ == nullptr || count.differ(fewer, more, steady, threshold));
  }

  std::optional<double> limit_on(const std::string& name) const {
    if (base_.accepted == nullptr || !base_.accepted->limits.contains(name)) return std::nullopt;
    return base_.accepted->limits.at(name);
  }

  /// An acceptance has its own limit on a count, or none at all if it has a ratio. One that bounds
  /// the allocations or one amount of memory lets the other amounts follow.
  bool allows(const CountedMetric& count, double value) const {
    if (const auto limit = limit_on(count.metric.name)) return !count.is_worse(value, *limit);
    return base_.accepts_slowdown() ||
           (count.of_memory &&
            (limit_on("allocations") || limit_on("allocated_bytes") || limit_on("peak_bytes")));
  }

  Verdict verdict(bool worse, bool allowed) {
    needed_acceptance_ = needed_acceptance_ || allowed;
    return !worse ? Verdict::improved : allowed ? Verdict::unchanged : Verdict::regressed;
  }

  const Observation& head_;
  const Observation& before_;
  const Base& base_;
  PartialVerdicts& parts_;
  bool needed_acceptance_ = false;
};

}  // namespace

bool judge_counts(const Case& item, const Base& base, double threshold, const Policy& policy,
                  PartialVerdicts& parts) {
  CountJudge counts(item, base, parts);
  Counts of_memory = terms_for(policy.rules, item.info).memory_thresholds;
  for (const CountedMetric& count : counted_metrics()) {
    if (count.role == CountedMetric::paired && policy.against != Against::paired) continue;
    counts.judge(count, count.of_memory
                            ? of_memory.emplace(count.metric.name, memory_threshold).first->second
                            : threshold);
  }
  for (const auto& [name, counter] : item.head.counter_details) counts.judge(name, counter);
  return counts.needed_acceptance();
}

}  // namespace tare::judge
