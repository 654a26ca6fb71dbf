// The course of a launch, and who answers for a failure. point_visit.cpp times one point.
#include "sampling/slice_measurer.hpp"

#include "sampling/point_visit.hpp"
#include "sampling/shuffle.hpp"

namespace tare::sampling {
namespace {

using programs::ProgramError;
using programs::Result;

class SliceMeasurer final : public programs::Measurer {
 public:
  SliceMeasurer(const Plan& plan, programs::Program* base, std::function<double()> now)
      : plan_(plan), pair_(plan.program.get(), base, std::move(now)) {
    gpu_is_exclusive_ = base != nullptr &&
                        (plan.program->catalog.device.exclusive || base->catalog.device.exclusive);
    for (std::size_t point = 0; point != plan.points.size(); ++point) {
      for (const auto& [variant, index] : plan.points[point].cases)
        places_[index] = {point, variant};
    }
  }

  Notes notes() const override { return pair_.shared.notes; }

  std::unique_ptr<Measurer> for_another_job() const override {
    return std::make_unique<SliceMeasurer>(plan_, pair_.base.program(), pair_.now);
  }

  void run(const programs::Batch& batch, std::mt19937_64& random) override {
    std::map<std::size_t, Asked> together;
    std::map<std::size_t, Asked> apart;
    for (const programs::Request& request : batch.requests) {
      const auto [point, variant] = places_.at(request.index);
      const bool is_exclusive = gpu_is_exclusive_ && plan_.points[point].gpu;
      const bool is_apart = (is_exclusive || !request.shared_file.empty()) && request.base_family;
      if (is_apart && is_exclusive) add_once(pair_.shared.notes, note(NoteCode::gpu_exclusive));
      (is_apart ? apart : together)[point][variant] = &request;
    }
    std::vector<std::pair<std::size_t, Asked>> order(together.begin(), together.end());
    put_in_random_order(order, random);
    // Threaded points come last, so that their idle workers disturb no others.
    std::ranges::stable_partition(
        order, [&](const auto& entry) { return !pair_.shared.threaded.contains(entry.first); });

    bool goes_on = true;
    const auto hand_over = [&](const Result& result) { goes_on = batch.take(result) && goes_on; };
    if (!apart.empty()) {
      for (const auto& [index, result] : run_apart(apart, batch, random)) hand_over(result);
    }
    for (auto next = order.begin(); next != order.end() && goes_on; ++next) {
      PointVisit visit(pair_, next->first, plan_.points[next->first], batch.seconds, random);
      try {
        visit.measure(next->second, hand_over);
      } catch (const ProgramError& failure) {
        blame(next->first, failure, true, hand_over);
      }
    }
    pair_.head.relaunch();
    pair_.base.relaunch();
  }

 private:
  /// A GPU in exclusive-process mode admits one process at a time, and so does a scratch file. So
  /// one side times all such cases and ends, and then the other does. A coin says which is first,
  /// so that a drift between the two is as likely to favour either.
  std::map<std::size_t, Result> run_apart(const std::map<std::size_t, Asked>& points,
                                          const programs::Batch& batch, std::mt19937_64& random) {
    std::map<std::size_t, Result> joined;
    std::array runners = {&pair_.head, &pair_.base};
    put_in_random_order(runners, random);
    for (Runner* runner : runners) {
      const auto side = runner == &pair_.head ? &Result::head : &Result::base;
      const auto join = [&](const Result& result) {
        const auto [both, is_first] = joined.emplace(result.index, result);
        both->second.*side = result.*side;
        both->second.seconds += is_first ? 0 : result.seconds;
      };
      for (const auto& [number, asked] : points) {
        try {
          PointVisit(pair_, number, plan_.points[number], batch.seconds, random)
              .measure_one_side(*runner, asked, join);
        } catch (const ProgramError& failure) {
          blame(number, failure, false, join);
        }
      }
      runner->relaunch();
    }
    for (auto& [index, result] : joined) {
      if (!result.base.reading) result.head.reading.reset();
    }
    return joined;
  }

  /// Gives a result for each case that the failure costs. A variant answers for itself, and the
  /// fixture and the reference take the whole point with them.
  void blame(std::size_t number, const ProgramError& failure, bool may_try_base, const Take& take) {
    const PlannedPoint& point = plan_.points[number];
    const auto [in_base, running] = pair_.shared.activity;
    for (const auto& [variant, index] : point.cases) {
      const bool is_paired = point.base_variants.contains(variant) && plan_.cases[index].base;
      if (!plan_.cases[index].head.measured() || (in_base && !is_paired)) continue;
      const std::size_t own = in_base ? point.base_variants.at(variant) : variant;
      if (running > 0U && running != own) continue;
      const char* const culprit = !running         ? "its fixture: "
                                  : running != own ? "its reference: "
                                                   : "";
      Result result{index};
      if (in_base) {
        result.base.failure = failure;
      } else {
        result.head.failure = ProgramError(failure.code, culprit + std::string(failure.what()));
        if (is_paired && may_try_base && failure.outcome() == Outcome::skipped)
          result.base.failure = try_base(number, point.base_variants.at(variant));
      }
      take(result);
    }
    pair_.head.recover(failure);
    pair_.base.recover(failure);
  }

  /// If the base can run a case that the head skips, the change has lost it.
  std::optional<ProgramError> try_base(std::size_t number, std::size_t variant) try {
    pair_.base.open(number, plan_.points[number], 0);
    pair_.base.arm(variant).timer(1);
    return std::nullopt;
  } catch (const ProgramError& failure) {
    pair_.base.recover(failure);
    return failure;
  }

  const Plan& plan_;
  RunnerPair pair_;
  bool gpu_is_exclusive_;
  /// Each case's point and variant, by its place in the plan.
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> places_;
};

}  // namespace

std::unique_ptr<programs::Measurer> slice_measurer(const Plan& plan, programs::Program* base,
                                                   std::function<double()> now) {
  return std::make_unique<SliceMeasurer>(plan, base, std::move(now));
}

}  // namespace tare::sampling
