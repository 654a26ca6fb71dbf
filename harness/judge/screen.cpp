// A case that executes the same instructions on the same data cannot have changed. A few launches
// only screen it for a fault in that proof.
#include "judge/partial_verdicts.hpp"

namespace tare::judge {

std::optional<Assessment> screen(const Case& item, const std::optional<Change>& change,
                                 const PartialVerdicts& parts, const Policy& policy) {
  if (item.touch < Touch::untouched || !item.base || policy.against != Against::paired)
    return std::nullopt;
  const std::vector<double>& samples = item.change_samples;
  const bool is_identical = item.touch == Touch::identical;
  if (samples.empty()) {
    return Assessment{.verdict = is_identical ? Verdict::unchanged : Verdict::inconclusive,
                      .need = {Urgency::doubt, Contrasts::overhead, true, is_identical}};
  }

  const double limit = 1 + threshold_for(item.info, Basis::paired, policy);
  const bool may_be_layout = !is_identical && (policy.is_of_time || policy.higher_is_better);
  const double widest =
      may_be_layout || is_identical ? std::max(limit, tuning::most_for_layout) : limit;
  const double ratio = change ? change->ratio.value : statistics::median(samples);
  const auto is_beyond = [&](double bound) { return ratio > bound || ratio < 1 / bound; };
  // Nothing has moved in an identical program, so there a confirmed time refutes the proof too.
  const auto refutes = [&](const PartialVerdict& part) {
    return (!part.is_by_timing || !may_be_layout) &&
           (part.verdict == Verdict::regressed || part.verdict == Verdict::improved);
  };
  if (is_beyond(widest) || std::ranges::any_of(parts, refutes)) return std::nullopt;

  Assessment result{.verdict = Verdict::unchanged,
                    .notes = item.head.notes,
                    .need = {.is_screen = true, .is_optional = is_identical}};
  std::erase_if(result.notes, [](const Note& each) { return each.is(of_open_check); });
  const auto [least, most] = std::ranges::minmax(samples);
  const double alike = may_be_layout ? std::max(limit, tuning::least_for_layout) : limit;
  const bool is_open = !may_be_layout && is_beyond(limit);
  if (least <= alike && most >= 1 / alike && !is_open) return result;
  if (samples.size() < tuning::screening_launches || is_open) {
    result.need = {Urgency::doubt, Contrasts::change, true, is_identical};
  } else {
    result.notes.push_back(note(NoteCode::layout));
  }
  return result;
}

}  // namespace tare::judge
