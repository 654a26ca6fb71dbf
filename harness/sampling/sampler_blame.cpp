// Which cases a refusal costs.
#include "sampling/sampler.hpp"

namespace tare::measure {

/// A variant answers for itself. The fixture and the reference take the whole point with them.
void Sampler::blame(const PlannedPoint& point, const Refusal& refusal) {
  const std::optional<std::size_t> running = at_work_->variant;
  for (const auto& [variant, index] : point.cases) {
    Case& item = plan_.cases[index];
    if (item.outcome != Outcome::measured || (running > 0U && running != variant)) continue;
    const std::string culprit = !running             ? "its fixture: "
                                : running != variant ? "its reference: "
                                                     : "";
    item.outcome = refusal.outcome;
    item.notes = {{refusal.code, (item.base ? "head: " : "") + culprit + refusal.what()}};
    needs_[index] = Need::nothing;
    if (item.base && refusal.outcome == Outcome::skipped && !runs_in_base(point, variant))
      item.base.reset();
  }
}

/// Whether something was lost, where the head skips a case.
bool Sampler::runs_in_base(const PlannedPoint& point, std::size_t variant) {
  try {
    base_.open(static_cast<std::size_t>(&point - plan_.points.data()), point.twin.family,
               point.coordinates, 0);
    base_.side(point.twin.variants.at(variant)).side(1);
    return true;
  } catch (const Refusal&) {
    base_.relaunch();
    return false;
  }
}

/// A base that crashes or hangs fails the case. One that reports an error, or skips it, only leaves
/// nothing to compare with: the head may be the mend.
void Sampler::blame_base(const PlannedPoint& point, const Refusal& refusal) {
  const std::optional<std::size_t> running = at_work_->variant;
  const bool orderly =
      refusal.code == std::string_view("error") || refusal.outcome == Outcome::skipped;
  for (const auto& [variant, twin] : point.twin.variants) {
    const std::size_t index = point.cases.at(variant);
    Case& item = plan_.cases[index];
    if (item.outcome != Outcome::measured || !item.base || (running > 0U && running != twin))
      continue;
    if (orderly) {
      static_cast<Measurements&>(item) = {};
      item.base.reset();
      item.change_samples.clear();
      item.notes = {{"not-compared", std::string("not compared; in the base: ") + refusal.what()}};
      needs_[index] = Need::overhead;
    } else {
      item.outcome = Outcome::failed;
      item.notes = {{refusal.code, std::string("base: ") + refusal.what()}};
      needs_[index] = Need::nothing;
    }
  }
}

}  // namespace tare::measure
