#include <fmt/format.h>

#include "cli/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/duel.hpp"
#include "judge/calibration.hpp"
#include "judge/comparison.hpp"
#include "os/files.hpp"
#include "report/calibration.hpp"
#include "report/terminal.hpp"

namespace tare::cli {

ExitStatus calibrate(const Options& options, const Console& console) {
  Side side{"suite", "to calibrate"};
  for (const std::string& suite :
       options.suites.empty() ? std::vector<std::string>{"core"} : options.suites) {
    side.suites.push_back(locate_suite(suite));
  }
  Duel duel(side, side, options, console);
  judge::Policy policy{{}, {}, options.threshold, false, 0};
  for (const Duel::Match& match : duel.matches()) policy.suspects += match.plan.cases.size();
  // Enough for an alarm in spite of a few stray launches.
  const std::size_t launches =
      statistics::fewest_samples(judge::strict_error(policy.suspects)) + 12;
  const auto need = [&](const Case& item) {
    return item.change_samples.size() < launches ? measure::Need::change : measure::Need::nothing;
  };

  const double deadline = measure::now() + options.max_time.value_or(60);
  judge::Calibration calibration;
  bool failed = false;
  for (double took = 0; calibration.rounds < options.rounds && measure::now() + took < deadline;) {
    const Run run = duel.measure(need, {options.max_time, std::nullopt});
    if (!run.complete) return interrupted;
    took = run.seconds.value();
    calibration.add_round(run.cases, policy);
    for (const Case& item : run.cases) {
      if (item.outcome != Outcome::failed) continue;
      failed = true;
      console.err << report::printable(item.name + " failed: " + item.notes.at(0).message) << '\n';
    }
    if (failed) break;
  }
  if (calibration.trials == 0) {
    console.err << "tare: no case could be measured\n";
    return unproven;
  }
  console.out << report::calibration_table(calibration,
                                           options.threshold.value_or(judge::paired_threshold));
  if (options.json) results::write_file(*options.json, judge::to_json(calibration));
  return failed ? unproven : passed;
}

}  // namespace tare::cli
