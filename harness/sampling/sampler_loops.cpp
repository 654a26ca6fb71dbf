// The launches of a program that runs its own loops: which cases each has, and how long they run.
#include "sampling/sampler.hpp"

namespace tare::sampling {
namespace {

using programs::LoopResult;
using programs::Reading;

/// Enough to average the interrupts. Much of the noise is from the layout, which takes launches.
constexpr double short_seconds = 3e-3;

/// In seconds for a launch. A dearer case runs for the sake of later ones only in an ordinary run.
constexpr double dearest_to_precede = 0.02;

/// Its change could come from a case that ran before it, and must not vanish when that is decided.
bool may_have_changed(const Case& item) {
  if (item.head.time_samples.size() < usual_launches) return true;
  if (item.change_samples.empty() || item.change_samples.size() > 3 * usual_launches) return false;
  const Estimate change = statistics::estimate_by_lead(item.change_samples, 5);
  return change.low > 1.03 || change.high < 1 / 1.03;
}

Counts medians(const std::vector<Reading>& readings, Counts Reading::*part) {
  std::map<std::string, std::vector<double>> values;
  for (const Reading& reading : readings) {
    for (const auto& [name, value] : reading.*part) values[name].push_back(value);
  }
  Counts result;
  for (const auto& [name, all] : values) result[name] = rounded(statistics::median(all), 10);
  return result;
}

void add_counts(Observation& into, std::vector<Reading>& readings, const Reading& reading) {
  readings.push_back(reading);
  into.label = reading.label;
  for (const auto& [name, unit] : reading.units)
    into.add_counter({name, reading.counters.at(name), unit});
  into.counters = medians(readings, &Reading::counters);
  if (const auto bytes = reading.counts.find("allocated_bytes"); bytes != reading.counts.end())
    into.extend_range(bytes->first, {bytes->second, bytes->second});
  into.counts = medians(readings, &Reading::counts);
  if (!reading.counts.contains("allocations")) return;
  const double calls = reading.counts.at("allocations");
  into.counts_vary =
      into.counts_vary || calls != std::floor(calls) || calls != into.counts.at("allocations");
}

}  // namespace

std::optional<Length> Sampler::length_for(std::size_t index) {
  if (needs_[index] == Contrasts::none) return std::nullopt;
  const Case& item = plan_.cases[index];
  LongCheck& check = states_[index].long_check;
  const bool settled = !item.head.time_samples.empty() && need_by_rule(index) == Contrasts::none;
  if (settled || item.head.time_samples.size() >= usual_launches) {
    check.weigh();
    // All cases get their first long launch together, unless theirs gave no sample.
    if (check.lacks_long() && had_ordinary_run_) return Length::long_loop;
  }
  if (settled && !check.has_doubts() && !check.lacks_short()) return std::nullopt;
  return check.length();
}

void Sampler::launch_loops(const std::function<bool()>& proceed) {
  std::map<Length, std::set<std::size_t>> wanted;
  std::set<std::size_t> alone;
  bool more_may_need_ordinary = false;
  for (std::size_t index = 0; index != plan_.cases.size(); ++index) {
    const auto length = length_for(index);
    if (!length) continue;
    const LongCheck& check = states_[index].long_check;
    check.may_follow_others() ? alone.insert(index) : wanted[*length].insert(index);
    more_may_need_ordinary |= check.is_open() && *length != Length::ordinary;
  }
  // Another ordinary run costs as much for one case as for all, so they wait to share it.
  if (more_may_need_ordinary) wanted.erase(Length::ordinary);
  if (!had_ordinary_run_ &&
      (launches_ >= launches_before_ordinary_ || !wanted.contains(Length::short_loop))) {
    had_ordinary_run_ = true;
    for (std::size_t index = 0; index != plan_.cases.size(); ++index) {
      if (is_being_checked(index)) wanted[Length::ordinary].insert(index);
    }
  }
  for (const auto& [length, cases] : wanted) {
    if (proceed()) launch_loops(length, cases, proceed);
  }
  for (const std::size_t index : alone) {
    if (proceed()) launch_loops(Length::long_loop, {index}, proceed);
  }
}

void Sampler::launch_loops(Length length, const std::set<std::size_t>& cases,
                           const std::function<bool()>& proceed) {
  const bool is_long = length != Length::short_loop;
  std::size_t with_those_before = 0;
  for (const std::size_t index : cases) {
    if (is_long || may_have_changed(plan_.cases[index])) with_those_before = index;
  }
  const double seconds = std::max(long_seconds_, length == Length::full_loop ? full_seconds : 0);
  programs::LoopLaunch launch{.seconds = is_long ? seconds : short_seconds, .is_long = is_long};
  std::map<std::size_t, const PlannedPoint*> points;
  for (const PlannedPoint& point : plan_.points) {
    const std::size_t index = point.cases.at(0);
    const Case& item = plan_.cases[index];
    const bool precedes =
        index < with_those_before && !is_for_later(point) &&
        (length == Length::ordinary || states_[index].least_seconds < dearest_to_precede);
    if (!item.head.measured() || !(cases.contains(index) || precedes)) continue;
    points[point.family] = &point;
    launch.requests.push_back({point.family,
                               item.base ? std::optional(point.base_family) : std::nullopt,
                               cases.contains(index) || length == Length::ordinary});
  }
  launch.take = [&](const LoopResult& result) {
    const PlannedPoint& point = *points.at(result.family);
    // Whole runs get the time for the launches that a verdict needs, and no more.
    const bool has_enough = plan_.program->framework->runs_whole && launches_ >= 2 * usual_launches;
    if (result.set_up_seconds > slow_set_up && !has_enough)
      set_up_seconds_ += result.set_up_seconds;
    if (result.uses_threads) shared_->threaded.insert(number_of(point));
    if (result.head.failure || result.base.failure) {
      shared_->activity = {!result.head.failure, 0};
      result.head.failure ? blame(point, *result.head.failure, !result.base.failure)
                          : blame_base(point, *result.base.failure);
    } else if (cases.contains(point.cases.at(0)) && !is_for_later(point)) {
      take_sample(point.cases.at(0), result, is_long);
    }
    return proceed();
  };
  loops_->run(launch, random_);
}

void Sampler::take_sample(std::size_t index, const LoopResult& result, bool is_long) {
  Case& item = plan_.cases[index];
  CaseState& state = states_[index];
  ++state.launches;
  state.least_seconds = std::min(state.least_seconds, result.seconds);
  if (is_long == state.long_check.trusts_long()) {
    schedule_.charge(index, result.seconds, result.seconds);
    schedule_.add_timed(index, result.seconds);
  }
  if (result.note) add_once(item.head.notes, *result.note);
  if (!result.head.reading) return;

  LongCheck::Sample sample{{}, std::max(result.head.reading->nanoseconds, 0.01)};
  std::optional<Reading> base = result.base.reading;
  if (item.base) {
    const double factor = result.head.reading->thread_factor;
    if (const double times = conversion(base->thread_factor, factor); times != 1) {
      base->value *= times;
      base->thread_factor = factor;
      base->other_clock.reset();
    }
    sample.change =
        rounded(plan_.program->metric.worsening(result.head.reading->value, base->value), 5);
  }
  if (!is_long) {
    state.long_check.add_short(sample);
  } else if (const Notes notes = state.long_check.add_long(sample); !notes.empty()) {
    // The launch that showed this is no sample either, since it was chosen for what it showed.
    std::ranges::copy(notes, std::back_inserter(item.head.notes));
    item.change_samples.clear();
    item.head.forget_samples();
    if (item.base) item.base->forget_samples();
    state.readings = {};
    return;
  }
  // A counter may be a total, which grows with the loop. So a launch that only checks the short
  // ones adds no more than its time.
  const bool only_checks = is_long && !state.long_check.trusts_long() && !state.readings[0].empty();
  if (only_checks && !plan_.program->metric.is_time()) return;
  const auto add = [&](Observation& into, std::vector<Reading>& readings, const Reading& reading) {
    into.time_samples.push_back(rounded(reading.value, 5));
    if (reading.other_clock) into.other_clock.push_back(rounded(*reading.other_clock, 5));
    into.thread_factor = reading.thread_factor;
    if (!only_checks) add_counts(into, readings, reading);
  };
  add(item.head, state.readings[0], *result.head.reading);
  if (!item.base) return;
  add(*item.base, state.readings[1], *base);
  item.change_samples.push_back(*sample.change);
}

bool Sampler::is_being_checked(std::size_t index) const {
  const Observation& head = plan_.cases[index].head;
  const CaseState& state = states_[index];
  // A case that an earlier comparison decided stays so.
  return head.measured() && state.long_check.is_open() &&
         (state.launches != 0 || head.time_samples.empty() ||
          has_note(head.notes, NoteCode::no_ordinary_run) ||
          has_note(head.notes, NoteCode::may_be_uneven));
}

void Sampler::note_open_check(std::size_t index) {
  LongCheck& check = states_[index].long_check;
  check.weigh();
  const bool is_open = is_being_checked(index);
  Observation& head = plan_.cases[index].head;
  std::erase_if(head.notes, [](const Note& each) {
    return each.code == NoteCode::no_ordinary_run || each.code == NoteCode::may_be_uneven;
  });
  if (is_open && !head.time_samples.empty())
    head.notes.push_back(
        note(check.has_doubts() ? NoteCode::may_be_uneven : NoteCode::no_ordinary_run));
}

}  // namespace tare::sampling
