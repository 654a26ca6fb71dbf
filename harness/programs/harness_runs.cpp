#include "programs/harness_runs.hpp"

#include <deque>

#include "os/host.hpp"

namespace tare::programs {
namespace {

ProgramError error_from(const Note& why) { return {why.code, why.message}; }

/// For `Side::progress`, after each number of its spans. A case that has no partner on the other
/// side goes first. Empty if that cannot be told.
std::vector<int> progress_of(const SideRun& own, const SideRun& other) {
  if (own.order.empty() || other.order.empty()) return {};
  std::vector<int> progress;
  int done = 0;
  for (const std::size_t family : own.order) {
    const int is_paired = own.paired.contains(family) ? 1 : 0;
    progress.push_back(2 * done + is_paired);
    done += is_paired;
  }
  return progress;
}

double turn_for(const SideRun& head) {
  std::vector<double> spans;
  for (const FoundCase& each : head.program->found) {
    if (head.choice.parts.contains(each.part())) spans.push_back(each.seconds);
  }
  return std::clamp(statistics::median(spans) / tuning::turns_of_a_loop, tuning::shortest_turn,
                    tuning::longest_turn);
}

}  // namespace

SideRun::SideRun(HarnessProgram* own, const std::vector<Request>& requests, std::size_t side,
                 double seconds)
    : program(own), choice{.seconds = seconds} {
  if (own == nullptr) return;
  std::set<std::size_t> wanted;
  for (const Request& request : requests) {
    const auto family = request.family_on(side);
    if (!family || !own->found[*family].item.head.time) continue;
    choice.parts.insert(own->part_of(*family));
    wanted.insert(*family);
    if (request.base_family) paired.insert(*family);
  }
  order = own->order_of(choice.parts);
  // The number of a case's repetitions may vary.
  if (std::set(order.begin(), order.end()).size() != order.size()) order.clear();
  wanted_spans = order.size();
  // Others report at their end, or may have files to tidy up.
  if (!own->marks.begins && !own->marks.are_guessed && own->own_files.empty()) {
    while (wanted_spans != 0 && !wanted.contains(order[wanted_spans - 1])) --wanted_spans;
  }
  const std::set<std::size_t> reached(order.data(), order.data() + wanted_spans);
  for (std::size_t family = 0; family != own->found.size(); ++family) {
    if (order.empty() ? choice.parts.contains(own->part_of(family)) : reached.contains(family))
      expected_seconds += expected_seconds_of(family);
  }
}

void SideRun::end_if_served(HarnessProcess& process) const {
  if (wanted_spans < order.size() && process.cases_ended() >= wanted_spans) process.end();
}

double SideRun::expected_seconds_of(std::size_t family) const {
  return std::max(program->found[family].seconds,
                  program->takes_seconds ? choice.seconds : tuning::shortest_turn);
}

double SideRun::share_of(std::size_t family) const {
  return std::min(1.0, expected_seconds_of(family) / expected_seconds);
}

void SideRun::take(const Output& output) try {
  share_of_core = output.share_of_core;
  seconds_in_cases = output.seconds_in_cases;
  failure = output.failure;
  if (wanted_spans < order.size() && output.spans.size() >= wanted_spans) failure.reset();
  Printout printout = program->read(output);
  for (Case& item : printout.cases) {
    if (item.head.outcome == Outcome::failed && printout.explains_failure)
      failed_parts.emplace(item.info.family, item.head.notes.at(0));
    printed.emplace(item.info.name, std::move(item.head));
  }
} catch (const InputError& error) {
  if (!failure) failure = {NoteCode::error, error.what()};
}

Result::OfSide SideRun::result_for(std::size_t family) const {
  if (program == nullptr) return {.failure = ProgramError(NoteCode::error, "it prints no cases")};
  const FoundCase& wanted = program->found[family];
  const auto again = printed.find(wanted.name());
  const Observation& seen = again == printed.end() ? wanted.item.head : again->second;
  if (!seen.measured() || !seen.time) {
    const Note why = seen.notes.empty() ? Note{NoteCode::error, "it has no value"} : seen.notes[0];
    return {.failure = ProgramError(seen.measured() ? NoteCode::error : why.code, why.message)};
  }
  if (again != printed.end()) {
    Reading reading{.value = seen.time->value, .counters = seen.counters, .label = seen.label};
    reading.uses_threads = wanted.uses_threads;
    if (seen.bandwidth)
      reading.counters["bytes_per_second"] = seen.bandwidth->gigabytes_per_second * 1e9;
    return {reading};
  }
  if (failed_parts.contains(wanted.part()))
    return {.failure = error_from(failed_parts.at(wanted.part()))};
  if (failure && !failed_parts.empty()) return {};
  return {.failure = error_from(failure.value_or(
              Note{NoteCode::error, "a later run did not report it; its name must not vary"}))};
}

void run_apart(Runs& runs, std::mt19937_64& random) {
  const std::size_t first = random() % 2;
  for (const std::size_t side : {first, 1 - first}) {
    SideRun& own = runs.at(side);
    if (!own.has_work()) continue;
    const OwnClocks clocks(protocol::clocks::Mode::plain);
    HarnessProcess process(own.program->marks, clocks, 0);
    process.on_output = [&] { own.end_if_served(process); };
    try {
      own.program->start(process, own.choice, clocks, 0);
      HarnessProcess::run({{&process}});
      own.take(process.output);
    } catch (const ProgramError& error) {
      own.failure = {error.code, error.what()};
    }
  }
}

void run_in_turns(Runs& runs, bool is_trial, std::mt19937_64& random) {
  const SideRun& head = runs[0];
  const double turn = turn_for(head);
  const double first_case = head.program->found[head.order.empty() ? 0 : head.order[0]].seconds;
  const std::size_t first = random() % 2;
  const auto core = os::CorePin::shared();
  const OwnClocks clocks(protocol::clocks::Mode::in_turns);
  // A case that has a beginning of its own can wait for the driver before that.
  const bool waits = head.program->marks.begins && runs[1].program->marks.begins;
  clocks->core = core->core();
  clocks->turn_nanoseconds = std::llround(turn * 1e9);
  const double pause = turn * std::clamp(tuning::pauses_of_a_trial / head.expected_seconds, 1.0,
                                         tuning::longest_pause_in_turns);
  if (is_trial) {
    clocks->turns_before_pauses = std::llround(first_case / 2 / turn);
    clocks->pause_nanoseconds = std::llround(pause * 1e9);
  }
  clocks->whose_turn = static_cast<int>(first);

  std::deque<HarnessProcess> processes;
  for (std::size_t side = 0; side != 2; ++side) {
    const SideRun& own = runs.at(side);
    HarnessProcess& process = processes.emplace_back(own.program->marks, clocks, side);
    process.waits_for_driver = waits;
    process.on_output = [&, side, progress = progress_of(own, runs.at(1 - side))] {
      protocol::clocks::Side& shared = clocks->sides.at(side);
      const std::size_t ended = process.cases_ended();
      shared.progress = ended < progress.size() ? progress[ended] : static_cast<int>(ended);
      if (ended != 0) shared.turns += clocks->turns_before_pauses;
      if (own.order.empty() || ended < own.wanted_spans) return;
      shared.is_in_case = false;
      shared.is_done = true;
      clocks->give_turn(1 - static_cast<int>(side));
      own.end_if_served(process);
    };
  }
  for (const std::size_t side : {first, 1 - first}) {
    processes[side].on_output();
    runs.at(side).program->start(
        processes[side], runs.at(side).choice, clocks, side,
        [&](os::Invocation& program) { program.timeout *= is_trial ? 4 : 2; });
  }
  HarnessProcess::run({{&processes.front(), &processes.back()}});
  for (std::size_t side = 0; side != 2; ++side) {
    processes[side].output.seconds_in_cases /= 2;  // The two overlap.
    runs.at(side).take(processes[side].output);
  }
}

}  // namespace tare::programs
