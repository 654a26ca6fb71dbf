// A head that is far slower in a minority of its launches, as with a bad hash seed, has the same
// median and a higher mean. Among the launches that lie far from the median, equal programs are the
// slow one equally often, whatever the noise. So those launches get a sign test of their own.
#include "judge/partial_verdicts.hpp"

namespace tare::judge {

void judge_odd_launches(const Case& item, double worse, const Policy& policy,
                        PartialVerdicts& parts) {
  const std::vector<double>& changes = item.change_samples;
  const std::size_t launches = changes.size();
  if (launches < usual_launches || launches != item.head.time_samples.size()) return;
  if (launches < tuning::launches_for_odd_ones)
    parts.push_back({.verdict = Verdict::unchanged, .need = {Urgency::doubt, Contrasts::change}});

  const double usual = statistics::median(changes);
  std::vector<double> slow;
  std::size_t fast = 0;
  double head_total = 0;
  double base_total = 0;
  for (std::size_t k = 0; k != launches; ++k) {
    if (changes[k] > usual * plain_ratio) slow.push_back(changes[k]);
    fast += changes[k] < usual / plain_ratio ? 1 : 0;
    head_total += item.head.time_samples[k];
    base_total += item.head.time_samples[k] / changes[k];
  }
  const double lead = static_cast<double>(slow.size()) - static_cast<double>(fast);
  const double mean = head_total / base_total;
  if (lead <= tuning::least_share_of_odd_ones * static_cast<double>(launches) || mean <= worse)
    return;

  const Note what =
      note(NoteCode::odd_launches, statistics::median(slow), slow.size(), launches, mean);
  if (statistics::dissent_allowed(slow.size() + fast, odd_error(policy.tests)) >= fast)
    return parts.push_back({.verdict = Verdict::regressed, .note = what, .is_by_timing = true});
  const bool is_plain = slow.size() >= plain_lead && fast == 0;
  parts.push_back(undecided(
      what, Contrasts::change, lead > 1,
      is_plain ? std::optional(note(NoteCode::unconfirmed, mean, "slower")) : std::nullopt));
}

}  // namespace tare::judge
