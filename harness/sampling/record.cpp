#include "sampling/record.hpp"

namespace tare::sampling {
namespace {

using programs::Reading;
using programs::Result;

/// A base that crashes, hangs or finds the GPU taken fails the case. If it reports an error or
/// skips the case, the head is measured alone and the case is `new`: the head may be what fixed it.
void record_failure(Case& item, Ledger& ledger, const Result& result) {
  const auto& [head, base] = std::tie(result.head.failure, result.base.failure);
  if (head) {
    item.head.outcome = head->outcome();
    item.head.notes = {{head->code, (item.base ? "head: " : "") + std::string(head->what())}};
    if (head->outcome() == Outcome::skipped && base) item.base.reset();  // Nothing was lost.
  } else if (base->code == NoteCode::error || base->outcome() == Outcome::skipped) {
    const Check check = ledger.check.has_begun() ? Check::pending : item.head.check;
    item = {item.info, {.check = check}};
    ledger = {};
    item.head.notes = {note(NoteCode::not_compared, std::string("; in the base: ") + base->what())};
  } else {
    item.head.outcome = Outcome::failed;
    item.head.notes = {{base->code, std::string("base: ") + base->what()}};
  }
}

void add_counts(Observation& into, Ledger::Values& history, const Reading& reading) {
  for (const auto& [name, range] : reading.ranges) into.extend_range(name, range);
  into.counts_vary = into.counts_vary || reading.counts_vary;
  for (const auto& [name, value] : reading.counts) {
    std::vector<double>& values = history[name];
    values.push_back(value);
    double& count = into.counts.emplace(name, value).first->second;
    into.counts_vary = into.counts_vary || (name == "allocations" && value != values.front());
    count = name == "peak_bytes" ? std::max(count, value)
            : reading.counts_are_exact
                ? count + (value - count) / static_cast<double>(values.size())
                : rounded(statistics::median(values), 10);
  }
}

void add_counters(Observation& into, Ledger::Values& history, const Reading& reading) {
  Counts all = reading.counters;
  for (const Counter& counter : reading.described_counters) {
    into.add_counter(counter);
    all[counter.name] = counter.value;
  }
  for (const auto& [name, value] : all) {
    history[name].push_back(value);
    into.counters[name] = rounded(statistics::median(history[name]), 10);
  }
  into.label = reading.label;
}

void add_times(Observation& into, const Reading& reading) {
  const auto add = [](std::vector<double>& samples, std::optional<double> value) {
    if (value) samples.push_back(rounded(*value, 5));
  };
  add(into.time_samples, reading.value);
  add(into.overhead_samples, reading.overhead);
  add(into.host.time_samples, reading.host_time);
  add(into.host.overhead_samples, reading.host_overhead);
  add(into.other_clock, reading.other_clock);
  into.thread_factor = reading.thread_factor;
  into.cores = std::max(into.cores, reading.cores);
  into.uses_threads = into.uses_threads || reading.uses_threads;

  const auto [operations, bytes, flops] = reading.workload;
  into.batch = operations;
  const double nanoseconds_of_a_call = operations * statistics::median(into.time_samples);
  if (flops > 0) into.gigaflops = rounded(flops / nanoseconds_of_a_call, 4);
  if (bytes == 0) return;
  const double rate = bytes / nanoseconds_of_a_call;
  into.bandwidth = {rounded(rate, 4), std::nullopt};
  if (reading.peak_bytes_per_second > 0)
    into.bandwidth->share_of_peak = rounded(rate * 1e9 / reading.peak_bytes_per_second, 3);
}

/// As the head's release of Google Benchmark would have reported it.
Reading converted(Reading base, const Reading& head) {
  if (const double times = conversion(base.thread_factor, head.thread_factor); times != 1) {
    base.value *= times;
    base.thread_factor = head.thread_factor;
    base.other_clock.reset();
  }
  return base;
}

/// The two medians may come from different launches, and then their ratio is not the change. So the
/// base's time is the head's over the change, and its interval is widened to hold that.
void summarise_base(Case& item, const Metric& metric) {
  Observation& base = item.base.value();
  base.summarise();
  if (!base.time || !item.head.time || item.change_samples.empty()) return;
  if (base.time->value == 0 || item.head.time->value == 0) return;
  const double change = statistics::median(item.change_samples);
  const double time =
      rounded(item.head.time->value * (metric.higher_is_better ? change : 1 / change), 5);
  base.time = {time, std::min(time, base.time->low), std::max(time, base.time->high)};
}

}  // namespace

void record(Case& item, Ledger& ledger, const Result& result, const Origin& origin,
            const Metric& metric) {
  if (!item.head.measured()) return;
  if (result.head.failure || (result.base.failure && item.base))
    return record_failure(item, ledger, result);
  if (origin.purpose == programs::Purpose::company) return;
  if (result.remark) add_once(item.head.notes, *result.remark);

  const std::optional<Reading>& head = result.head.reading;
  std::optional<Reading> base;
  std::optional<double> change;
  if (head && item.base) {
    base = converted(result.base.reading.value(), *head);
    change = rounded(result.change.value_or(metric.worsening(head->value, base->value)), 5);
  }
  if (origin.purpose == programs::Purpose::check && origin.method != Method::brief) {
    return ledger.check.add(
        origin.method,
        head ? std::optional<MethodCheck::Sample>({change ? change : head->overhead, head->value})
             : std::nullopt);
  }
  if (!head) return;
  const auto add = [&](Observation& into, std::size_t side, const Reading& reading) {
    add_times(into, reading);
    add_counts(into, ledger.counts.at(side), reading);
    add_counters(into, ledger.counters.at(side), reading);
  };
  add(item.head, 0, *head);
  if (base) {
    add(item.base.value(), 1, *base);
    ledger.lead_of_workers += base->uses_threads ? 1 : -1;
    item.base->uses_threads = ledger.lead_of_workers > 0;
  }
  if (change) item.change_samples.push_back(*change);
  if (result.window && ledger.check.add(*result.window, {change, head->value}, origin.seconds))
    settle_method(item, ledger, metric);
}

void settle_method(Case& item, Ledger& ledger, const Metric& metric) {
  if (item.head.check == Check::passed) return;
  ledger.check.weigh(item, metric);
  item.head.check = ledger.check.state();
  item.head.method = ledger.check.found();
  if (item.head.method == Method::brief) return;
  // The long samples are dropped too, since they were chosen for what they showed.
  item.change_samples.clear();
  item.head.forget_samples();
  if (item.base) item.base->forget_samples();
  ledger.counters = {};  // A counter may be a total, which grows with the loop.
}

void conclude(Case& item, Ledger& ledger, const Metric& metric, bool is_sliced,
              const std::optional<Note>& why) {
  Observation& head = item.head;
  if (head.measured() && !item.info.kernel) {
    settle_method(item, ledger, metric);
    head.summarise();
    if (item.base) summarise_base(item, metric);
    if (head.time_samples.empty() && why) head = {Outcome::skipped, {*why}};
  }
  if (!head.measured()) head.method = Method::brief;
  if (!head.measured() || (is_sliced && head.check == Check::pending)) head.check = Check::passed;
  if (head.check != Check::passed) {
    head.notes.push_back(
        note(head.check == Check::doubtful ? NoteCode::may_be_uneven : NoteCode::no_ordinary_run));
  }
  if (head.method == Method::brief || ledger.check.found() == Method::brief) return;
  head.notes.push_back(note(NoteCode::uneven, ledger.check.reason()));
  if (head.method >= Method::after_others) head.notes.push_back(note(NoteCode::after_others));
}

}  // namespace tare::sampling
