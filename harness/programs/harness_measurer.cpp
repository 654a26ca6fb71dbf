#include "programs/harness_measurer.hpp"

#include <deque>

#include "os/host.hpp"

namespace tare::programs {
namespace {

using Requests = std::vector<Request>;

ProgramError error_from(const Note& why) { return {why.code, why.message}; }

/// One side's share of a run.
struct SideRun {
  SideRun(HarnessProgram* own, const Requests& requests, std::size_t side) : program(own) {
    for (const Request& request : requests) {
      const auto family = own == nullptr ? std::nullopt : request.family_on(side);
      if (family && own->found[*family].item.head.measured()) choice.parts.insert(own->part_of(*family));
    }
    if (own != nullptr) order = own->order_of(choice.parts);
  }

  void take(const Output& output) {
    share_of_core = output.share_of_core;
    seconds_in_cases = output.seconds_in_cases;
    failure = output.failure;
    try {
      Printout printout = program->read(output);
      is_explained = printout.explains_failure;
      for (Case& item : printout.cases) {
        if (item.head.outcome == Outcome::failed && is_explained)
          failed_parts.emplace(item.info.family, item.head.notes.at(0));
        printed.emplace(item.info.name, std::move(item.head));
      }
    } catch (const InputError& error) {
      if (!failure) failure = {NoteCode::error, error.what()};
    }
  }

  /// Neither a reading nor a failure, where an earlier part ended the run.
  Result::OfSide result_for(std::size_t family) const {
    if (program == nullptr) return {.failure = ProgramError(NoteCode::error, "it prints no cases")};
    const FoundCase& wanted = program->found[family];
    const auto again = printed.find(wanted.name());
    const Observation& seen = again == printed.end() ? wanted.item.head : again->second;
    if (!seen.measured() || !seen.time) {
      const Note& why = seen.notes.at(0);
      return {.failure = ProgramError(seen.measured() ? NoteCode::error : why.code, why.message)};
    }
    if (again != printed.end()) {
      Reading reading{.value = seen.time->value, .counters = seen.counters, .label = seen.label};
      reading.uses_threads = wanted.uses_threads;
      if (seen.bandwidth) reading.counters["bytes_per_second"] = seen.bandwidth->gigabytes_per_second * 1e9;
      return {reading};
    }
    if (failed_parts.contains(wanted.part())) return {.failure = error_from(failed_parts.at(wanted.part()))};
    if (failure && !failed_parts.empty()) return {};
    return {.failure = error_from(failure.value_or(
                Note{NoteCode::error, "a later run did not report it; its name must not vary"}))};
  }

  /// For `Side::progress`, after so many of its spans. A case that the other side lacks goes first.
  int progress_at(std::size_t ended, const std::set<std::string>& shared_names) const {
    if (order.empty()) return 2 * static_cast<int>(ended);
    const auto is_shared = [&](std::size_t family) { return shared_names.contains(program->found[family].name()); };
    const std::span done = std::span(order).first(std::min(ended, order.size()));
    return 2 * static_cast<int>(std::ranges::count_if(done, is_shared)) +
           (ended >= order.size() || is_shared(order[ended]) ? 1 : 0);
  }

  HarnessProgram* program;
  Choice choice;
  std::vector<std::size_t> order;
  std::map<std::string, Observation> printed;
  std::map<std::string, Note> failed_parts;
  std::optional<Note> failure;
  bool is_explained = false;
  double share_of_core = 1;
  double seconds_in_cases = 0;
};

using Runs = std::array<SideRun, 2>;

void run_apart(Runs& runs, std::mt19937_64& random) {
  const std::size_t first = random() % 2;
  for (const std::size_t side : {first, 1 - first}) {
    SideRun& own = runs.at(side);
    if (own.choice.parts.empty()) continue;
    const OwnClocks clocks(protocol::clocks::Mode::plain);
    HarnessProcess process(own.program->marks, clocks, 0);
    try {
      own.program->start(process, own.choice, clocks, 0);
      HarnessProcess::run({{&process}});
      own.take(process.output);
    } catch (const ProgramError& error) {
      own.failure = {error.code, error.what()};
    }
  }
}

/// The pauses of a `trial` begin late, after a program has calibrated any other clock against these.
void run_in_turns(Runs& runs, bool is_trial, std::mt19937_64& random) {
  std::vector<double> spans;
  std::array<std::set<std::string>, 2> names;
  double seconds = 0;
  for (const FoundCase& each : runs[0].program->found) {
    if (!runs[0].choice.parts.contains(each.part())) continue;
    spans.push_back(each.seconds);
    seconds += each.seconds;
  }
  const double turn = std::clamp(statistics::median(spans) / tuning::turns_of_a_loop,
                                 tuning::shortest_turn, tuning::longest_turn);
  const auto core = os::CorePin::shared();
  const OwnClocks clocks(protocol::clocks::Mode::in_turns);
  // A case that has a beginning of its own lets the driver catch up before that.
  clocks->counts_stretches = runs[0].program->marks.begins && runs[1].program->marks.begins;
  clocks->core = core->core();
  clocks->turn_nanoseconds = std::llround(turn * 1e9);
  clocks->turns_before_pauses = is_trial ? std::llround(seconds / turn) : INT64_MAX;
  const std::size_t first = random() % 2;
  clocks->whose_turn = static_cast<int>(first);

  std::deque<HarnessProcess> processes;
  for (std::size_t side = 0; side != 2; ++side) {
    const SideRun& own = runs.at(side);
    for (const std::size_t family : own.order) names.at(side).insert(own.program->found[family].name());
    HarnessProcess& process = processes.emplace_back(own.program->marks, clocks, side);
    process.waits_for_driver = clocks->counts_stretches;
    process.on_output = [&, side] {
      protocol::clocks::Side& shared = clocks->sides.at(side);
      const bool knows_both = !runs[0].order.empty() && !runs[1].order.empty();
      shared.progress = knows_both ? own.progress_at(process.cases_ended(), names.at(1 - side))
                                   : static_cast<int>(process.cases_ended());
      if (is_trial && process.cases_ended() != 0) clocks->turns_before_pauses = 0;
      if (own.order.empty() || process.cases_ended() < own.order.size()) return;
      shared.is_in_case = false;
      shared.is_done = true;
      clocks->give_turn(1 - static_cast<int>(side));
    };
  }
  for (const std::size_t side : {first, 1 - first}) {
    processes[side].on_output();
    runs.at(side).program->start(processes[side], runs.at(side).choice, clocks, side,
                                 [&](os::Invocation& program) { program.timeout *= is_trial ? 4 : 2; });
  }
  HarnessProcess::run({{&processes.front(), &processes.back()}});
  for (std::size_t side = 0; side != 2; ++side) {
    processes[side].output.seconds_in_cases /= 2;  // The two overlap.
    runs.at(side).take(processes[side].output);
  }
}

/// A neighbour slows an ordinary run down by up to the share of the core that it takes.
bool agrees(double in_turns, double ordinary, double share_of_core, const Metric& metric) {
  const double ratio = metric.worsening(in_turns, ordinary);
  return ratio < tuning::most_for_pauses_hidden && ratio > share_of_core / tuning::most_for_pauses_hidden;
}

/// What all jobs have learnt about the two programs.
struct Learnt {
  std::mutex mutex;
  std::map<std::string, std::string> why_apart;  ///< By the head's part.
  std::set<std::size_t> trusted;                 ///< The families that have passed their trial.
  std::map<std::size_t, int> failed_trials;
};

class HarnessMeasurer final : public Measurer {
 public:
  HarnessMeasurer(HarnessProgram& head, HarnessProgram* base) : head_(head), base_(base) {
    if (base == nullptr) return;
    for (const HarnessProgram* program : {base, &head}) {
      for (const FoundCase& each : program->found) {
        if (!each.why_apart.empty() && each.item.head.measured())
          learnt_->why_apart[each.part()] = each.why_apart;
      }
    }
    for (const std::filesystem::path& file : head.own_files) {
      if (!base->own_files.contains(file)) continue;
      for (const FoundCase& each : head.found)
        learnt_->why_apart[each.part()] = "both use the file " + file.filename().string();
    }
  }

  std::unique_ptr<Measurer> for_another_job() const override {
    const auto is_in_base = [&](const std::filesystem::path& file) {
      return std::ranges::count(base_->own_files, file.filename(), &std::filesystem::path::filename) != 0;
    };
    if (base_ == nullptr || !learnt_->why_apart.empty() || head_.must_run_alone ||
        base_->must_run_alone || std::ranges::any_of(head_.own_files, is_in_base))
      return nullptr;
    return std::make_unique<HarnessMeasurer>(*this);
  }

  void run(const Batch& batch, std::mt19937_64& random) override {
    std::array<Requests, 2> groups;  // Those in turns, and those apart.
    for (const Request& request : batch.requests) {
      if (!request.shared_file.empty()) set_apart(request, sharing(request.shared_file));
    }
    for (const Request& request : batch.requests) {
      if (request.is_timed) groups.at(why_apart(request).empty() ? 0 : 1).push_back(request);
    }
    for (const Requests& requests : groups) {
      if (!requests.empty()) run_group(requests, batch, random);
    }
  }

 private:
  std::string why_apart(const Request& request) const {
    const std::lock_guard lock(learnt_->mutex);
    const auto known = learnt_->why_apart.find(head_.part_of(request.family));
    return known == learnt_->why_apart.end() ? "" : known->second;
  }

  void set_apart(const Request& request, const std::string& why) {
    const std::lock_guard lock(learnt_->mutex);
    learnt_->why_apart.emplace(head_.part_of(request.family), why);
  }

  Runs runs_for(const Requests& requests) const {
    Runs runs = {SideRun(&head_, requests, 0), SideRun(base_, requests, 1)};
    if (!runs[0].choice.parts.empty() && !runs[1].choice.parts.empty()) {
      runs[0].choice.samples = runs[1].choice.samples =
          std::min(head_.samples_for(runs[0].choice), base_->samples_for(runs[1].choice));
    }
    return runs;
  }

  static Result result_of(const Request& request, const Runs& runs) {
    Result result{request.index, runs[0].result_for(request.family)};
    if (request.base_family) result.base = runs[1].result_for(*request.base_family);
    if (request.base_family && !result.base.reading) result.head.reading.reset();
    return result;
  }

  void run_group(const Requests& requests, const Batch& batch, std::mt19937_64& random) {
    Runs runs = runs_for(requests);
    const bool is_apart = !why_apart(requests[0]).empty();
    std::set<std::size_t> spoilt;
    if (is_apart && !batch.has_machine) {
      for (const Request& request : requests)
        batch.take({.index = request.index, .seconds = 2 * head_.found[request.family].seconds, .needs_machine = true});
      return;
    }
    if (is_apart || runs[0].choice.parts.empty() || runs[1].choice.parts.empty()) {
      run_apart(runs, random);
    } else {
      const Requests on_trial = untrusted_among(requests);
      run_in_turns(runs, !on_trial.empty(), random);
      if (!batch.has_machine || !repeat_if_failed(requests, runs, random))
        spoilt = failing_their_trial(on_trial, runs, random);
    }

    // The time of a case that ran unasked is part of the program's start.
    double all = 0;
    const auto weight_of = [](const FoundCase& each) { return each.seconds + tuning::shortest_turn; };
    for (const FoundCase& each : head_.found) all += runs[0].choice.parts.contains(each.part()) ? weight_of(each) : 0;
    const double seconds = runs[0].seconds_in_cases + runs[1].seconds_in_cases;
    for (const Request& request : requests) {
      const FoundCase& wanted = head_.found[request.family];
      Result result = result_of(request, runs);
      if (spoilt.contains(request.family)) result.head.reading.reset();
      result.seconds = seconds * weight_of(wanted) / std::max(all, weight_of(wanted));
      const std::string why = why_apart(request);
      result.needs_machine = !why.empty();
      if (!why.empty() && request.base_family) result.remark = note(NoteCode::runs_apart, why);
      if (has_note(wanted.item.head.notes, NoteCode::few_digits)) result.remark = note(NoteCode::few_digits);
      batch.take(result);
    }
  }

  Requests untrusted_among(Requests requests) const {
    const std::lock_guard lock(learnt_->mutex);
    std::erase_if(requests, [&](const Request& request) {
      return !request.base_family || learnt_->trusted.contains(request.family);
    });
    return requests;
  }

  /// The two sides may need the same port, for one. So a failure counts only if it comes again with
  /// one after the other.
  bool repeat_if_failed(const Requests& requests, Runs& runs, std::mt19937_64& random) {
    const Runs unrun = runs_for(requests);
    for (const Request& request : requests) {
      const Result result = result_of(request, runs);
      const auto& failure = result.head.failure ? result.head.failure : result.base.failure;
      const auto was_measured = [&](const HarnessProgram* program, std::optional<std::size_t> family) {
        return !family || program->found[*family].item.head.time;
      };
      if (!failure || !was_measured(&head_, request.family) || !was_measured(base_, request.base_family))
        continue;
      runs = unrun;
      run_apart(runs, random);
      if (!result_of(request, runs).head.reading) return true;
      for (const Request& each : requests)
        set_apart(each, fmt::format("one failed beside the other: {}", failure->what()));
      return true;
    }
    return false;
  }

  /// Their families. The first run may have met noise, so there is another before a case fails.
  std::set<std::size_t> failing_their_trial(Requests requests, const Runs& runs, std::mt19937_64& random) {
    std::optional<Runs> ordinary;
    const auto passes_on = [&](const Request& request, std::size_t side) {
      const std::size_t family = request.family_on(side).value();
      const FoundCase& first = runs.at(side).program->found[family];
      const double value = runs.at(side).result_for(family).reading.value().value;
      const auto again = ordinary ? ordinary->at(side).result_for(family).reading : std::nullopt;
      return (first.item.head.time && agrees(value, first.item.head.time->value, first.share_of_core, head_.metric)) ||
             (again && agrees(value, again->value, ordinary->at(side).share_of_core, head_.metric));
    };
    const auto is_settled = [&](const Request& request) {
      if (!result_of(request, runs).head.reading) return true;
      if (!passes_on(request, 0) || !passes_on(request, 1)) return false;
      const std::lock_guard lock(learnt_->mutex);
      learnt_->trusted.insert(request.family);
      return true;
    };
    std::erase_if(requests, is_settled);
    if (!requests.empty()) run_apart(ordinary.emplace(runs_for(requests)), random);
    std::erase_if(requests, is_settled);

    std::set<std::size_t> failing;
    const std::lock_guard lock(learnt_->mutex);
    for (const Request& request : requests) {
      failing.insert(request.family);
      if (++learnt_->failed_trials[request.family] < tuning::most_spoilt) continue;
      learnt_->why_apart.emplace(head_.part_of(request.family),
                                 "pauses change its results, as with the time-stamp counter");
    }
    return failing;
  }

  HarnessProgram& head_;
  HarnessProgram* base_;
  std::shared_ptr<Learnt> learnt_ = std::make_shared<Learnt>();
};

}  // namespace

std::unique_ptr<Measurer> harness_measurer(HarnessProgram& head, HarnessProgram* base) {
  return std::make_unique<HarnessMeasurer>(head, base);
}

}  // namespace tare::programs
