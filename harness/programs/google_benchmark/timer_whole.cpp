// Whole launches: one side runs from its start to its end, with nothing preloaded, and then the
// other does.
#include "programs/google_benchmark/timer.hpp"

namespace tare::programs {
namespace {

Reading best_of(const Written& written, const Metric& metric) {
  Reading reading = written.reading();
  if (metric.is_time()) reading.value = written.of_metric.time.value().low;
  return reading;
}

}  // namespace

/// One result for each of the batch, or only that of the case which ended a process.
std::vector<Result> BenchmarkTimer::launch_whole(Requests batch, const Batch& launch,
                                                 bool head_first) {
  const auto any = [&](auto is) {
    return std::ranges::any_of(batch, [&](auto& request) { return is(habits_[request.family]); });
  };
  const bool as_written = std::ranges::any_of(batch, [&](const Request& request) {
    return request.is_timed &&
           runs_as_written(habits_[request.family], programs_[0]->traits(request.family));
  });
  const bool once = as_written || any([](const Habits& habits) {
                      return habits.is_costly || !habits.has_run_whole;
                    });
  const Child::Options options{
      .seconds =
          launch.is_long ? Manner{launch.seconds, true}.least_seconds() : tuning::whole_repetition,
      .repetitions = launch.is_long || once ? 1 : tuning::whole_repetitions,
      .warms_up = !as_written && any([](const Habits& habits) {
        return habits.paces[0] < tuning::costly_whole_launch;
      })};

  std::vector<Result> results;
  for (const Request& request : batch) results.push_back({request.index});
  for (const std::size_t side : {head_first ? 0 : 1, head_first ? 1 : 0}) {
    const auto part = side == 0 ? &Result::head : &Result::base;
    std::vector<std::size_t> families;
    for (const Request& request : batch) {
      if (const auto family = request.family_on(side)) families.push_back(*family);
    }
    if (families.empty()) continue;
    const double started = os::now();
    Child child(*programs_.at(side), families, options);
    std::optional<ProgramError> failure;
    try {
      child.finish();
    } catch (const ProgramError& error) {
      failure = error;
    }
    const double start_up = programs_.at(side)->start_up_seconds;
    const double each =
        std::max(0.0, os::now() - started - start_up) / static_cast<double>(batch.size());
    const auto written = child.results();
    std::ranges::sort(families);
    const auto lost =
        std::ranges::find_if(families, [&](auto one) { return !written.contains(one); });
    fails_at_its_end_ = fails_at_its_end_ || (failure && lost == families.end());
    if (failure && lost == families.end() && batch.size() > 1) return {};

    for (std::size_t k = 0; k != batch.size(); ++k) {
      const auto family = batch[k].family_on(side);
      Result& result = results[k];
      if (failure && (batch.size() == 1 || family == *lost)) {
        (result.*part).failure = failure;
        result.seconds += os::now() - started;
        return {result};
      }
      if (failure || !family) continue;
      const Written& own = written.at(*family);
      (result.*part).failure = own.failure();
      if (!own.failure()) (result.*part).reading = best_of(own, metric_);
      result.seconds += each;
      result.least_seconds += own.real_seconds;
      if (side == 0) habits_[batch[k].family].paces[0] = own.real_seconds;
    }
  }
  return results;
}

bool BenchmarkTimer::run_whole(std::vector<Request> requests, const Batch& launch,
                               std::mt19937_64& random) {
  while (!requests.empty()) {
    // A case may read what an earlier one wrote.
    const bool shares = launch.is_long || !requests[0].shared_file.empty() ||
                        programs_[0]->start_up_seconds > tuning::costly_whole_launch;
    const std::size_t size = shares && !fails_at_its_end_ ? families_for(0, requests).size() : 1;
    for (Result& result : launch_whole({requests.data(), size}, launch, random() % 2 == 0)) {
      const auto request = std::ranges::find(requests, result.index, &Request::index);
      const bool is_timed = request->is_timed;
      const std::size_t family = request->family;
      requests.erase(request);
      Habits& habits = habits_[family];
      if (result.head.failure || result.base.failure) {
        habits = {};
      } else if (!is_timed) {
        continue;
      } else if (!launch.is_long && !std::exchange(habits.has_run_whole, true)) {
        habits.is_costly = result.seconds > 2 * tuning::costly_whole_launch;
        if (!habits.is_costly) result.head = result.base = {};
      } else if (!habits.why_apart.empty()) {
        result.remark = note(NoteCode::runs_apart, habits.why_apart);
      }
      result.needs_machine = true;
      if (!launch.take(result)) return false;
    }
  }
  return true;
}

}  // namespace tare::programs
