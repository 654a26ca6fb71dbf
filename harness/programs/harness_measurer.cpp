#include "programs/harness_measurer.hpp"

#include "programs/harness_runs.hpp"

namespace tare::programs {
namespace {

using Requests = std::vector<Request>;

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
      return std::ranges::count(base_->own_files, file.filename(),
                                &std::filesystem::path::filename) != 0;
    };
    if (base_ == nullptr || !learnt_->why_apart.empty() || head_.must_run_alone ||
        base_->must_run_alone || std::ranges::any_of(head_.own_files, is_in_base))
      return nullptr;
    return std::make_unique<HarnessMeasurer>(*this);
  }

  void run(const Batch& batch, std::mt19937_64& random) override {
    seconds_ = batch.seconds;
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
    Runs runs = {SideRun(&head_, requests, 0, seconds_), SideRun(base_, requests, 1, seconds_)};
    if (runs[0].has_work() && runs[1].has_work()) {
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
        batch.take({.index = request.index,
                    .seconds = 2 * head_.found[request.family].seconds,
                    .needs_machine = true});
      return;
    }
    if (is_apart || !runs[0].has_work() || !runs[1].has_work()) {
      run_apart(runs, random);
    } else {
      const Requests on_trial = untrusted_among(requests);
      run_in_turns(runs, !on_trial.empty(), random);
      if (!batch.has_machine || !repeat_if_failed(requests, runs, random))
        spoilt = failing_their_trial(on_trial, runs, random);
    }

    // The time of a case that ran unasked is part of the program's start.
    const double seconds = runs[0].seconds_in_cases + runs[1].seconds_in_cases;
    for (const Request& request : requests) {
      const FoundCase& wanted = head_.found[request.family];
      Result result = result_of(request, runs);
      if (spoilt.contains(request.family)) result.head.reading.reset();
      result.seconds = seconds * runs[0].share_of(request.family);
      const std::string why = why_apart(request);
      result.needs_machine = !why.empty();
      if (!why.empty() && request.base_family) result.remark = note(NoteCode::runs_apart, why);
      if (!request.shared_file.empty())
        result.remark = note(NoteCode::runs_apart, sharing(request.shared_file));
      if (has_note(wanted.item.head.notes, NoteCode::few_digits))
        result.remark = note(NoteCode::few_digits);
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
      const auto was_measured = [&](const HarnessProgram* program,
                                    std::optional<std::size_t> family) {
        return !family || program->found[*family].item.head.time;
      };
      if (!failure || !was_measured(&head_, request.family) ||
          !was_measured(base_, request.base_family))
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

  /// Their families. Noise may have slowed the first run down, so there is another before a case
  /// fails.
  std::set<std::size_t> failing_their_trial(Requests requests, const Runs& runs,
                                            std::mt19937_64& random) {
    std::optional<Runs> ordinary;
    const auto passes_on = [&](const Request& request, std::size_t side) {
      const std::size_t family = request.family_on(side).value();
      const FoundCase& first = runs.at(side).program->found[family];
      const double value = runs.at(side).result_for(family).reading.value().value;
      const auto again = ordinary ? ordinary->at(side).result_for(family).reading : std::nullopt;
      const double ratio = head_.metric.worsening(value, first.item.head.time.value().value);
      // A neighbour slows an ordinary run down by up to the share of the core that it takes.
      const bool is_too_good =
          ratio < first.share_of_core * tuning::least_in_a_trial &&
          !(again && head_.metric.worsening(value, again->value) >
                         ordinary->at(side).share_of_core * tuning::least_in_a_trial);
      return ratio < tuning::most_in_a_trial && !is_too_good;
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
  double seconds_ = 0;  ///< For each case of the present launch.
  std::shared_ptr<Learnt> learnt_ = std::make_shared<Learnt>();
};

}  // namespace

std::unique_ptr<Measurer> harness_measurer(HarnessProgram& head, HarnessProgram* base) {
  return std::make_unique<HarnessMeasurer>(head, base);
}

}  // namespace tare::programs
